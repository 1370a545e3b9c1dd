//! Inputs and outputs, where `-` stands for a standard stream.

use std::fs::{self, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use lanefold_launch::Error;
use lanefold_launch::limits::{self, SOURCE_BYTES};
use tempfile::NamedTempFile;

use crate::interrupt;

/// Whether the path stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether what is written there reaches a terminal.
pub fn is_terminal(output: &Path) -> bool {
    is_stream(output) && io::stdout().is_terminal()
}

/// Reads a whole source or program from a file, or from standard input.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let (name, read) = match is_stream(path) {
        true => ("standard input".into(), limits::read_stream(io::stdin(), SOURCE_BYTES)),
        false => (path.to_string_lossy(), limits::read_file(path, SOURCE_BYTES)),
    };
    read.map_err(|cause| Error::Input(format!("cannot read {name}: {cause}")))
}

/// Writes a line to standard error. That nobody reads it is no reason to stop.
pub fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    write_all(&[(path, contents)])
}

/// Writes several files. None is replaced until all have been drafted.
pub fn write_all(files: &[(&Path, impl AsRef<[u8]>)]) -> Result<(), Error> {
    let blame = |path: &Path, cause: io::Error| {
        Error::Input(format!("cannot write {}: {cause}", path.display()))
    };
    let is_replaceable = |path: &Path| {
        !is_stream(path) && fs::metadata(path).ok().is_none_or(|existing| existing.is_file())
    };
    let (replaceable, streams): (Vec<_>, Vec<_>) =
        files.iter().partition(|(path, _)| is_replaceable(path));
    // A stream may block for ever, so it is written while an interrupt still counts.
    for (path, contents) in streams {
        send(path, contents.as_ref()).map_err(|cause| blame(path, cause))?;
    }
    let _uninterrupted = interrupt::postpone();
    let mut drafts = Vec::new();
    for (path, contents) in replaceable {
        drafts.push((path, draft(path, contents.as_ref()).map_err(|cause| blame(path, cause))?));
    }
    for (path, (draft, destination)) in drafts {
        draft.persist(destination).map_err(|cause| blame(path, cause.error))?;
    }
    Ok(())
}

/// Writes to standard output, a pipe or a device.
fn send(path: &Path, contents: &[u8]) -> io::Result<()> {
    if !is_stream(path) {
        return fs::write(path, contents);
    }
    match io::stdout().write_all(contents).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(cause),
        _ => Ok(()),
    }
}

/// Returns a finished temporary file and its destination.
fn draft(path: &Path, contents: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
    let existing = fs::metadata(path).ok();
    // Write through a symbolic link, not over it.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = existing.map_or(Permissions::from_mode(0o666), |old| old.permissions());
    let draft = tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(path.parent().unwrap_or(&path));
    // The error's own text would name the temporary file.
    let mut draft = draft.map_err(|cause| cause.kind())?;
    draft.as_file_mut().write_all(contents)?;
    Ok((draft, path))
}
