//! Clang as a subprocess, which reads files without our help.

use std::ffi::OsStr;

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Output, Stdio};

use lanefold_abi::limits::TOOL_BYTES;
use lanefold_llvm::clang::Translation;

use super::recoding::Recoding;
use crate::toolchain::tools;
use crate::{Error, Source};

const CRASHED: &str = "clang crashed, perhaps because the source nests too deeply";

/// Runs clang as a program, in place of the one that is built in.
pub(crate) fn run_subprocess(
    source: &Source,
    arguments: &[impl AsRef<OsStr>],
) -> Result<Translation, Error> {
    let output = run(source, arguments)?;
    let messages = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
    let messages = match explain_crash(&messages, output.status) {
        Some(cause) => format!("{}: error: {cause}", source.name),
        None if messages.is_empty() && !output.status.success() => {
            return Err(Error::Environment(format!("clang failed: {}", output.status)));
        }
        None => messages,
    };
    let bitcode = output.status.success().then_some(output.stdout);
    Ok(Translation { bitcode, messages, reads_clock: false })
}

/// Whether that has ended in a crash.
pub(crate) fn has_crashed(translation: &Translation) -> bool {
    translation.messages.ends_with(CRASHED)
}

fn run(source: &Source, arguments: &[impl AsRef<OsStr>]) -> Result<Output, Error> {
    let recoding = Recoding::of(source)?;
    let input = match source.path {
        Some(_) => Stdio::null(),
        None => {
            let text = [format!("#line 1 {:?}\n", source.name).as_bytes(), &source.bytes].concat();
            tools::spool(&text).map_err(Error::no_temporary_file)?.into()
        }
    };
    tools::CLANG.run(|clang| {
        clang.args(["-c", "-emit-llvm", "-o", "-", "-Xclang", "-disable-llvm-passes"]);
        // After a crash it would leave a copy of the source behind, and take seconds to list its stack.
        clang.arg("-fno-crash-diagnostics").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        clang.args(recoding.for_driver());
        clang.args(arguments).stdin(input).arg("--");
        clang.arg(source.path.as_deref().unwrap_or("-".as_ref()));
    })
}

/// What is said in place of clang's stack and its plea for a bug report.
fn explain_crash(messages: &str, status: ExitStatus) -> Option<String> {
    if status.success() {
        return None;
    }
    if messages.contains("LLVM ERROR: out of memory") || messages.contains("std::bad_alloc") {
        return Some(format!(
            "clang ran out of memory, of which it may have {TOOL_BYTES} bytes: the source is too long, or its macros or templates expand too far"
        ));
    }
    let has_crashed =
        status.signal() == Some(libc::SIGSEGV) || messages.contains("PLEASE submit a bug report");
    has_crashed.then(|| CRASHED.into())
}
