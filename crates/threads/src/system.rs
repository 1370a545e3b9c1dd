//! What the pool needs of Linux's C library.

#![allow(unsafe_code, reason = "this is the border to the C library")]

use std::ffi::{c_int, c_void};
use std::ptr;

type SignalSet = [u64; 16];
type Handler = Option<extern "C" fn()>;

const SIG_SETMASK: c_int = 2;
/// SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS, which a thread brings on itself.
const SYNCHRONOUS_SIGNALS: [c_int; 7] = [4, 5, 6, 7, 8, 11, 31];
const FE_DFL_ENV: *const c_void = ptr::without_provenance(usize::MAX);

unsafe extern "C" {
    safe fn sigfillset(set: &mut SignalSet) -> c_int;
    safe fn sigdelset(set: &mut SignalSet, signal: c_int) -> c_int;
    safe fn pthread_sigmask(how: c_int, set: &SignalSet, old: Option<&mut SignalSet>) -> c_int;
    safe fn pthread_atfork(before: Handler, in_parent: Handler, in_child: Handler) -> c_int;
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    fn fesetenv(environment: *const c_void) -> c_int;
}

/// Threads started within `action` inherit the mask, and so leave signals to the program's own.
pub(crate) fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    let (mut blocked, mut before) = ([0; 16], [0; 16]);
    sigfillset(&mut blocked);
    for signal in SYNCHRONOUS_SIGNALS {
        sigdelset(&mut blocked, signal);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, Some(&mut before));
    let result = action();
    pthread_sigmask(SIG_SETMASK, &before, None);
    result
}

/// A new thread has the rounding mode of whichever thread started it.
pub(crate) fn reset_floating_point() {
    // SAFETY: this is the C library's name for the default environment, which Rust assumes.
    unsafe { fesetenv(FE_DFL_ENV) };
}

pub(crate) fn in_child_of_fork(handler: extern "C" fn()) {
    pthread_atfork(None, None, Some(handler));
}

/// The handler also runs when a shared library that holds this crate is unloaded.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    atexit(handler);
}
