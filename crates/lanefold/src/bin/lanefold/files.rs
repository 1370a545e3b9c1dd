//! Inputs and outputs, where `-` stands for a standard stream.

use std::fs::{self, Permissions};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use lanefold::Program;

use crate::failure::Failure;

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn is_terminal(output: &Path) -> bool {
    is_stream(output) && io::stdout().is_terminal()
}

pub fn add_source(program: Program, path: &Path) -> Result<Program, Failure> {
    if !is_stream(path) {
        return Ok(program.file(path)?);
    }
    let mut contents = Vec::new();
    io::stdin()
        .read_to_end(&mut contents)
        .map_err(|cause| Failure::input(format!("cannot read standard input: {cause}")))?;
    Ok(program.source("<stdin>", contents))
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let outcome = if is_stream(path) {
        io::stdout().write_all(contents).and_then(|()| io::stdout().flush())
    } else if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        // A device or pipe, which must not be replaced.
        fs::write(path, contents)
    } else {
        replace(path, contents)
    };
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot write {}: {cause}", path.display())))
        }
        _ => Ok(()),
    }
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // Write through a symbolic link, not over it.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions =
        fs::metadata(&path).map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let folder = path.parent().unwrap_or(&path);
    // The error's own text would name the temporary file.
    let draft = tempfile::Builder::new().permissions(permissions).tempfile_in(folder);
    let mut draft = draft.map_err(|cause| cause.kind())?;
    draft.as_file_mut().write_all(contents)?;
    draft.persist(&path)?;
    Ok(())
}
