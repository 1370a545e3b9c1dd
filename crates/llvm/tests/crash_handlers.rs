//! The handlers that guard a compilation, beside those of the host.

#![allow(unsafe_code, reason = "it handles a signal")]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{mem, ptr};

use lanefold_llvm::{Error, with_deep_stack};

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

static CALLS: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];
static BEFORE_SECOND: OnceLock<Handler> = OnceLock::new();

extern "C" fn first(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    CALLS[0].fetch_add(1, Relaxed);
}

extern "C" fn second(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    if CALLS[1].fetch_add(1, Relaxed) < 10 {
        BEFORE_SECOND.wait()(signal, info, context);
    }
}

/// Returns the address of the one that it replaces.
fn install(handler: Handler) -> usize {
    // SAFETY: the structures are plain data.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = mem::zeroed();
        (new.sa_sigaction, new.sa_flags) = (handler as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGTRAP, &new, ptr::from_mut(&mut old));
        old.sa_sigaction
    }
}

/// It is alone in its process, since handlers belong to all of it.
#[test]
fn a_handler_that_is_installed_during_a_compilation_may_chain() {
    install(first);
    let replaced = with_deep_stack(|| Ok::<_, Error>(install(second))).unwrap();
    // SAFETY: it was installed with `SA_SIGINFO`.
    BEFORE_SECOND.get_or_init(|| unsafe { mem::transmute::<usize, Handler>(replaced) });
    with_deep_stack(|| Ok::<_, Error>(())).unwrap();
    // SAFETY: the signal is handled.
    unsafe { libc::raise(libc::SIGTRAP) };
    assert_eq!(CALLS.each_ref().map(|calls| calls.load(Relaxed)), [1, 1]);
}
