//! Turns the signal from a kernel's stray access into a message.

#![allow(unsafe_code, reason = "this is the border to the system's signals")]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::{mem, ptr};

use lanefold_runtime::Signature;

use crate::arguments::Given;

/// What to say of a fault in each range of addresses. The first that fits is said.
type Messages = Vec<(Range<usize>, String)>;

static MESSAGES: AtomicPtr<Messages> = AtomicPtr::new(ptr::null_mut());
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// From now on, a fault in a kernel is taken to be in this one, and ends the process with status 1.
/// `note` ends the message.
pub fn watch(kernel: &Signature, given: &[Given], note: &str) {
    let message =
        |place: String| format!("error: kernel '{}' accessed memory {place}{note}\n", kernel.name);
    let mut messages = Messages::new();
    for (index, bytes) in
        given.iter().enumerate().filter_map(|(index, given)| Some((index, &given.buffer()?.bytes)))
    {
        let (all, start) = (bytes.with_fences(), bytes.as_ptr().addr());
        let buffer =
            format!("the buffer '{}', which has {} bytes", kernel.label(index), bytes.len());
        messages.push((all.start..start, message(format!("before the start of {buffer}"))));
        messages.push((start..all.end, message(format!("past the end of {buffer}"))));
    }
    messages.push((0..usize::MAX, message("outside its buffers and arrays".into())));
    // An earlier list is leaked, since a handler may be reading it.
    MESSAGES.store(Box::into_raw(Box::new(messages)), Ordering::Release);
    // SAFETY: the handler calls only what is allowed in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = (on_fault as *const ()).addr();
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the system passes valid information, and the messages are never freed.
    unsafe {
        let (address, messages) = ((*info).si_addr().addr(), &*MESSAGES.load(Ordering::Acquire));
        let fitting =
            messages.iter().find(|(range, _)| range.contains(&address)).or(messages.last());
        if let Some((_, message)) = fitting.filter(|_| lanefold_runtime::is_in_kernel()) {
            // Other threads may fault too, and one message is enough.
            if IS_REPORTED.swap(true, Ordering::Relaxed) {
                loop {
                    libc::pause();
                }
            }
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
        // The fault is not the kernel's. It recurs on return, and then takes its usual course.
        libc::signal(signal, libc::SIG_DFL);
    }
}
