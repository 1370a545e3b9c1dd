//! Lets a signal end the program without leaving a temporary file or half an output behind.
//!
//! All temporary files lie in one folder. A handler can do little, so it wakes a thread that removes the
//! folder and then lets the signal take its course.

#![allow(unsafe_code, reason = "this is the border to the system's signals")]

use std::ffi::{CString, c_int};
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fs, mem, ptr, thread};

const ENDING_SIGNALS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// The folder. Whoever holds the lock is not interrupted.
static SCRATCH: Mutex<Option<PathBuf>> = Mutex::new(None);
/// The same, for a handler.
static SCRATCH_NAME: OnceLock<CString> = OnceLock::new();
/// The pipe through which the handler wakes the thread.
static BELL: AtomicI32 = AtomicI32::new(-1);

static LAST_WORDS: OnceLock<fn()> = OnceLock::new();

/// Removes the folder when it is dropped.
pub struct Tidiness(());

/// Call it once, before any temporary file is made. Where something cannot be set up, the program
/// runs without it.
pub fn stay_tidy() -> Tidiness {
    if let Ok(folder) = tempfile::Builder::new().prefix("lanefold-").tempdir() {
        let folder = folder.keep();
        _ = tempfile::env::override_temp_dir(&folder);
        SCRATCH_NAME
            .get_or_init(|| CString::new(folder.as_os_str().as_bytes()).unwrap_or_default());
        *postpone() = Some(folder);
    }
    // A file that outgrows its limit is then an error like a full disk.
    catch(libc::SIGXFSZ, do_nothing);
    if listen().is_ok() {
        ENDING_SIGNALS.into_iter().for_each(|signal| catch(signal, ring));
    }
    Tidiness(())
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

impl Drop for Tidiness {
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
    let (mut reader, writer) = io::pipe()?;
    BELL.store(writer.into_raw_fd(), Relaxed);
    let wait = move || {
        let mut signal = [0];
        if reader.read_exact(&mut signal).is_ok() {
            let mut scratch = postpone();
            remove(&mut scratch);
            // SAFETY: this only ends the process, as the signal would have.
            unsafe {
                libc::signal(signal[0].into(), libc::SIG_DFL);
                libc::raise(signal[0].into());
                // The first process of a container outlives a signal that it does not handle.
                libc::_exit(128 + c_int::from(signal[0]));
            }
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(wait).map(drop)
}

/// A signal that is ignored, as under `nohup`, stays so.
fn catch(signal: c_int, handler: extern "C" fn(c_int)) {
    // SAFETY: the structure is plain data, and the handlers call only what is allowed in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            (action.sa_sigaction, action.sa_flags) = (handler as usize, libc::SA_RESTART);
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn ring(signal: c_int) {
    // SAFETY: the byte is ours, the pipe is never closed, and `errno` is this thread's.
    unsafe {
        // The code that was interrupted may be about to read it.
        let errno = *libc::__errno_location();
        LAST_WORDS.get().inspect(|say| say());
        libc::write(BELL.load(Relaxed), [signal as u8].as_ptr().cast(), 1);
        *libc::__errno_location() = errno;
    }
}

extern "C" fn do_nothing(_: c_int) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_that_fails_leaves_errno_alone() {
        assert!(fs::metadata("").is_err());
        // Nobody listens, so the write fails.
        ring(libc::SIGINT);
        assert_eq!(io::Error::last_os_error().raw_os_error(), Some(libc::ENOENT));
    }
}
