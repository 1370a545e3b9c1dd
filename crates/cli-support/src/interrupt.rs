//! Lets a signal end the program without leaving a temporary file or half an output behind.
//!
//! All temporary files lie in one folder. A handler can do little, so it wakes a thread that removes the
//! folder and then lets the signal take its course.

#![allow(unsafe_code, reason = "this is the border to the system's signals")]

use std::ffi::{CString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, io, mem, ptr, thread};

use signal_hook::iterator::Signals;
use signal_hook::low_level::register;

const ENDING_SIGNALS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// The folder. Whoever holds the lock is not interrupted.
static SCRATCH: Mutex<Option<PathBuf>> = Mutex::new(None);
/// The same, for a handler.
static SCRATCH_NAME: OnceLock<CString> = OnceLock::new();
static LAST_WORDS: OnceLock<fn()> = OnceLock::new();

/// Removes the folder when it is dropped.
pub struct CleanupGuard(());

/// Call it once, before any temporary file is made. Where something cannot be set up, the program
/// runs without it.
pub fn install_cleanup() -> CleanupGuard {
    if let Ok(folder) = tempfile::Builder::new().prefix("lanefold-").tempdir() {
        let folder = folder.keep();
        _ = tempfile::env::override_temp_dir(&folder);
        SCRATCH_NAME
            .get_or_init(|| CString::new(folder.as_os_str().as_bytes()).unwrap_or_default());
        *postpone() = Some(folder);
    }
    _ = listen();
    CleanupGuard(())
}

/// Has a function called from the handler of a signal that will end the program. Only the first call counts.
pub fn before_ending(last_words: fn()) {
    LAST_WORDS.get_or_init(|| last_words);
}

/// Ends the program from a signal's handler, at a time when there is no temporary file.
pub fn exit_at_once(status: c_int) -> ! {
    // SAFETY: the name is a C string, and both calls are allowed in a handler.
    unsafe {
        SCRATCH_NAME.get().inspect(|name| _ = libc::rmdir(name.as_ptr()));
        libc::_exit(status)
    }
}

/// No signal ends the program while the result lives.
pub(crate) fn postpone() -> MutexGuard<'static, Option<PathBuf>> {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        remove(&mut postpone());
    }
}

/// The folder is renamed first, so that nobody can add to it meanwhile.
fn remove(scratch: &mut Option<PathBuf>) {
    let Some(folder) = scratch.take().filter(|folder| fs::remove_dir(folder).is_err()) else {
        return;
    };
    let hidden = folder.with_extension("gone");
    _ = fs::remove_dir_all(if fs::rename(&folder, &hidden).is_ok() { hidden } else { folder });
}

fn listen() -> io::Result<()> {
    if !is_ignored(libc::SIGXFSZ) {
        // SAFETY: the action does nothing. A file that outgrows its limit is then an error like a full disk.
        unsafe { register(libc::SIGXFSZ, || {}) }?;
    }
    let mut signals = Signals::new(&[] as &[c_int])?;
    let handle = signals.handle();
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            let mut scratch = postpone();
            remove(&mut scratch);
            // SAFETY: this only ends the process, as the signal would have.
            unsafe {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                // The first process of a container outlives a signal that it does not handle.
                libc::_exit(128 + signal);
            }
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(wait)?;
    for signal in ENDING_SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)) {
        // SAFETY: last words are written for a handler. They come before the action that wakes the thread.
        unsafe { register(signal, || LAST_WORDS.get().iter().for_each(|say| say())) }?;
        handle.add_signal(signal)?;
    }
    Ok(())
}

/// Such a signal, as under `nohup`, stays so.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: the structure is plain data, and is only written.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
