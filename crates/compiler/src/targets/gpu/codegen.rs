//! Generates code, and words the code generator's complaints.

use std::collections::BTreeMap;

use lanefold_llvm::{FileKind, Function, Module};
use lanefold_passes::Diagnostic;

use super::GpuBuild;
use crate::{Emit, Error};

/// What LLVM puts in front of a message whose place it does not know.
const NO_LOCATION: &str = "<unknown>:0:0: ";

/// `object` is what the generator writes for [`Emit::Object`].
pub(crate) fn generate(
    mut module: Module,
    emit: Emit,
    object: FileKind,
    build: &mut GpuBuild,
) -> Result<Vec<u8>, Error> {
    let GpuBuild { job, machine, log, .. } = build;
    let blame = intrinsic_complaints(&module, &machine.processor());
    if !job.options.debug {
        module.strip_debug_info();
    }
    let output = emit.write(&mut module, machine, object);
    log.record(module.take_warnings().into_iter().map(Diagnostic::warning).collect())?;
    output.map_err(|error| {
        let words = error.to_string();
        let intrinsic = words.strip_prefix("Cannot select: intrinsic %");
        let complaint = intrinsic.and_then(|name| blame.get(name).cloned());
        let message = format!("cannot generate code: {}", words.replace(NO_LOCATION, ""));
        complaint.unwrap_or_else(|| Diagnostic::error(message)).into()
    })
}

/// What to say of each of the target's intrinsics, should the processor lack it. Only the code
/// generator knows that, and when it gives up, the module and its source lines are gone.
fn intrinsic_complaints(module: &Module, processor: &str) -> BTreeMap<String, Diagnostic> {
    let complaint = |function: Function| {
        let name = function.intrinsic_name()?;
        let message = format!("{processor} has no instruction for '{name}'");
        Some((name, Diagnostic::error(message).at(function.users().pop()?)))
    };
    module.functions().into_iter().filter_map(complaint).collect()
}
