//! Generates code, and links it into a code object.

use std::collections::BTreeMap;
use std::io::Write;

use lanefold_llvm::{FileKind, Function, Machine, Module};
use lanefold_passes::Diagnostic;

use crate::{Emit, Error, Log, Options, tools};

/// What LLVM puts in front of a message whose place it does not know.
const NO_LOCATION: &str = "<unknown>:0:0: ";

pub(super) fn generate(
    mut module: Module,
    machine: &Machine,
    emit: Emit,
    options: &Options,
    log: &mut Log,
) -> Result<Vec<u8>, Error> {
    let blame = intrinsic_complaints(&module, &machine.processor());
    if !options.debug {
        module.strip_debug_info();
    }
    let output = match emit {
        Emit::Ir => Ok(module.to_string().into_bytes()),
        Emit::Bitcode => Ok(module.to_bitcode()),
        Emit::Assembly => machine.emit(&mut module, FileKind::Assembly),
        Emit::Object => machine.emit(&mut module, FileKind::Object),
    };
    log.record(module.take_warnings().into_iter().map(Diagnostic::warning).collect())?;
    let output = output.map_err(|error| {
        let words = error.to_string();
        let intrinsic = words.strip_prefix("Cannot select: intrinsic %");
        let complaint = intrinsic.and_then(|name| blame.get(name).cloned());
        let words = words.replace(NO_LOCATION, "");
        complaint.unwrap_or_else(|| Diagnostic::error(format!("cannot generate code: {words}")))
    })?;
    if emit == Emit::Object { link(&output) } else { Ok(output) }
}

/// What to say of each of the target's intrinsics, should the processor lack it. Only the code
/// generator knows that, and when it gives up, the module and its source lines are gone.
fn intrinsic_complaints(module: &Module, processor: &str) -> BTreeMap<String, Diagnostic> {
    let complaint = |function: Function| {
        let name = function.intrinsic_name().filter(|name| name.starts_with("llvm.amdgcn."))?;
        let message = format!("{processor} has no instruction for '{name}'");
        Some((name, Diagnostic::error(message).at(function.users().pop()?)))
    };
    module.functions().into_iter().filter_map(complaint).collect()
}

fn link(object: &[u8]) -> Result<Vec<u8>, Error> {
    let file = tempfile::NamedTempFile::new()
        .and_then(|mut file| file.write_all(object).map(|()| file))
        .map_err(|cause| Error::Environment(format!("cannot write a temporary file: {cause}")))?;
    let ended = tools::LLD.run(|lld| {
        lld.args(["--no-undefined", "-shared", "--threads=1", "-o", "-"]).arg(file.path());
    })?;
    if ended.status.success() {
        return Ok(ended.stdout);
    }
    let words = String::from_utf8_lossy(&ended.stderr);
    Err(Error::input(format!("cannot link the code object ({}): {}", ended.status, words.trim())))
}
