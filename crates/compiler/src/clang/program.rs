//! Clang as a program of its own, which reads files without our help.

use std::ffi::{OsStr, OsString};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output, Stdio};

use lanefold_launch::limits::TOOL_BYTES;
use lanefold_llvm::clang::Translation;
use tempfile::NamedTempFile;

use crate::{Error, Source, tools};

const BEFORE_UTF16_PATH: &[u8] = b"byte order mark detected in '";
const AFTER_UTF16_PATH: &[u8] = b"', but encoding is not supported";

/// Runs clang as a program, in place of the one that is built in. It stops at a file in UTF-16, and
/// is then run again with a copy in UTF-8 that stands in for that file.
pub(crate) fn by_program(source: &Source, arguments: &[String]) -> Result<Translation, Error> {
    let mut copies = Vec::from_iter(Recoded::of(source)?);
    let output = loop {
        let output = run(source, arguments, &copies)?;
        let is_new = |path: &&Path| copies.iter().all(|copy| copy.original != *path);
        let header = refused_for_its_encoding(&output.stderr).filter(is_new);
        match header.and_then(|path| Source::read(path).ok()).as_ref().map(Recoded::of) {
            Some(Ok(Some(copy))) => copies.push(copy),
            Some(Err(error)) => return Err(error),
            _ => break output,
        }
    };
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

fn run(source: &Source, arguments: &[String], copies: &[Recoded]) -> Result<Output, Error> {
    let input = match source.path {
        Some(_) => Stdio::null(),
        None => spool(source).map_err(no_temporary_file)?,
    };
    tools::CLANG.run(|clang| {
        clang.args(["-c", "-emit-llvm", "-o", "-", "-Xclang", "-disable-llvm-passes"]);
        // After a crash it would leave a copy of the source behind, and take seconds to list its stack.
        clang.arg("-fno-crash-diagnostics").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        for copy in copies {
            clang.args(["-Xclang", "-remap-file", "-Xclang"]).arg(copy.mapping());
        }
        clang.args(arguments).stdin(input).arg("--");
        clang.arg(source.path.as_deref().unwrap_or("-".as_ref()));
    })
}

/// Puts a source that has no file where clang can read it, under its own name.
fn spool(source: &Source) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    writeln!(file, "#line 1 {:?}", source.name)?;
    file.write_all(&source.bytes)?;
    file.rewind()?;
    Ok(file.into())
}

/// A copy in UTF-8 of a file in UTF-16.
struct Recoded {
    original: PathBuf,
    copy: NamedTempFile,
}

impl Recoded {
    fn of(source: &Source) -> Result<Option<Recoded>, Error> {
        let Some(original) = source.path.clone().filter(|_| source.is_recoded) else {
            return Ok(None);
        };
        let mut copy = NamedTempFile::new().map_err(no_temporary_file)?;
        copy.write_all(&source.bytes).map_err(no_temporary_file)?;
        Ok(Some(Recoded { original, copy }))
    }

    fn mapping(&self) -> OsString {
        [self.original.as_os_str(), self.copy.path().as_os_str()].join(OsStr::new(";"))
    }
}

fn refused_for_its_encoding(messages: &[u8]) -> Option<&Path> {
    let find = |text: &[u8], part: &[u8]| text.windows(part.len()).position(|each| each == part);
    let rest = &messages[find(messages, BEFORE_UTF16_PATH)? + BEFORE_UTF16_PATH.len()..];
    Some(OsStr::from_bytes(&rest[..find(rest, AFTER_UTF16_PATH)?]).as_ref())
}

/// What is said in place of clang's stack and its plea for a bug report.
fn explain_crash(messages: &str, status: ExitStatus) -> Option<String> {
    const SIGSEGV: i32 = 11;
    if status.success() {
        return None;
    }
    if messages.contains("LLVM ERROR: out of memory") || messages.contains("std::bad_alloc") {
        return Some(format!(
            "clang ran out of memory, of which it may have {TOOL_BYTES} bytes: the source is too long, or its macros or templates expand too far"
        ));
    }
    let has_crashed =
        status.signal() == Some(SIGSEGV) || messages.contains("PLEASE submit a bug report");
    has_crashed.then(|| "clang crashed, perhaps because the source nests too deeply".into())
}

fn no_temporary_file(cause: io::Error) -> Error {
    Error::Environment(format!("cannot write a temporary file: {cause}"))
}
