//! Inputs and outputs, where `-` stands for a standard stream.

use std::fs::{self, Permissions};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use lanefold_abi::Error;
use lanefold_abi::limits::{self, SOURCE_BYTES};
use tempfile::NamedTempFile;

use crate::interrupt;

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// Whether the path stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether the path is that of a regular file or of none yet, and not of a stream, pipe or device.
pub fn is_replaceable(path: &Path) -> bool {
    // `/dev/stdout` may lead to a file that no longer has a name.
    let is_named_file = |existing: fs::Metadata| existing.is_file() && path.canonicalize().is_ok();
    !is_stream(path) && fs::metadata(path).ok().is_none_or(is_named_file)
}

/// Whether two paths lead to one regular file, which need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| {
        let path = follow_links(Some(path).filter(|path| is_replaceable(path))?).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    place(one).is_some_and(|one| Some(one) == place(other))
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
pub fn report(message: impl std::fmt::Display) {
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
    let path = follow_links(path)?;
    let existing = fs::metadata(&path).ok().map(|old| old.permissions());
    let draft = tempfile::Builder::new()
        .permissions(existing.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(path.parent().unwrap_or(&path));
    // The error's own text would name the temporary file.
    let mut draft = draft.map_err(|cause| cause.kind())?;
    draft.as_file_mut().write_all(contents)?;
    // The umask is only for new files. A file system with no modes may refuse this.
    if let Some(permissions) = existing {
        _ = draft.as_file().set_permissions(permissions);
    }
    Ok((draft, path))
}

/// The absolute path that a write reaches through symbolic links, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}
