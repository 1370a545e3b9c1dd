//! Generates SPIR-V, and checks what the generator made.

use std::io::{self, Seek, Write};
use std::process::Command;

use lanefold_llvm::{FileKind, Module};
use lanefold_passes::Diagnostic;

use super::{retarget, words};
use crate::installation::{SPIRV_VALIDATOR_VARIABLE, spirv_validator};
use crate::{Emit, Error, undefined};

/// Whatever the form of the output, the binary is made first, since only it shows some faults.
pub(super) fn generate(module: &Module, emit: Emit) -> Result<Vec<u8>, Error> {
    let binary = run_generator(module, FileKind::Object)?;
    // The generator turns the built-ins that it knows into instructions, and imports all else.
    let imports = words::imports(&binary);
    undefined::check(module, |name| {
        name.starts_with("__spirv_BuiltIn") || !imports.iter().any(|it| it == name)
    })?;
    validate(&binary)?;
    match emit {
        Emit::Object => Ok(binary),
        Emit::Assembly => run_generator(module, FileKind::Assembly),
        Emit::Ir => Ok(without_lines(module)?.to_string().into_bytes()),
        Emit::Bitcode => Ok(without_lines(module)?.to_bitcode()),
    }
}

/// A copy, with the version that it needs. The generator has no debug information for OpenCL.
fn without_lines(module: &Module) -> Result<Module, Error> {
    let mut copy = Module::parse(&module.to_bitcode(), "kernels")?;
    copy.strip_debug_info();
    retarget::machine_for(&copy)?.adopt(&copy);
    Ok(copy)
}

fn run_generator(module: &Module, kind: FileKind) -> Result<Vec<u8>, Error> {
    retarget::machine_for(module)?.emit(&mut without_lines(module)?, kind).map_err(|error| {
        let words = error.to_string();
        let name = words.split_once("(in function: ").and_then(|(_, rest)| rest.split_once(')'));
        let function = name.and_then(|(name, _)| module.function(name));
        let error = Diagnostic::error(format!("cannot generate SPIR-V: {}", words.trim()));
        function.into_iter().fold(error, Diagnostic::within).into()
    })
}

/// Asks Khronos's validator, where it is installed.
fn validate(binary: &[u8]) -> Result<(), Error> {
    let (named, program) = (std::env::var_os(SPIRV_VALIDATOR_VARIABLE), spirv_validator());
    let run = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(binary)?;
        file.rewind()?;
        Command::new(&program).arg("-").stdin(file).output()
    };
    match run() {
        Ok(verdict) if verdict.status.success() => Ok(()),
        Ok(verdict) => Err(Error::input(format!(
            "LLVM cannot generate valid SPIR-V for this program. The validator says: {}",
            String::from_utf8_lossy(&verdict.stderr).trim().trim_start_matches("error: ")
        ))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && named.is_none() => Ok(()),
        Err(cause) => {
            Err(Error::Environment(format!("cannot run {} ({cause})", program.display())))
        }
    }
}
