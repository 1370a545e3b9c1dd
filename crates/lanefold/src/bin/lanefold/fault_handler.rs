//! Turns the signal from a kernel's out-of-bounds access, or from its overflow of the stack, into a message.
//!
//! The handler runs on the spare stack that Rust gives to every thread of a program.

#![allow(unsafe_code, reason = "this is the border to the system's signals")]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::FromRawFd;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::{mem, ptr};

use lanefold_abi::{NULL_PAGE_BYTES, Signature};
use lanefold_device::Error;
use lanefold_threads::STACK_BYTES;

use crate::arguments::{Buffer, Given};

/// A fault this near the stack pointer is one of the stack. Large frames are probed page by page.
const STACK_REACH: usize = 64 << 10;

/// What to say of each kind of fault. A handler cannot allocate, so it is all written beforehand.
struct Messages {
    by_address: Vec<(Range<usize>, String)>,
    elsewhere: String,
    overflow: String,
    trap: String,
    abort: String,
    before_printed: String,
}

static MESSAGES: AtomicPtr<Messages> = AtomicPtr::new(ptr::null_mut());
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// From now on, a fault in a kernel is taken to be in this one, and ends the process with status 1.
/// `note` ends the message of an out-of-bounds access.
pub fn install(kernel: &Signature, given: &[Given], note: &str) {
    // An earlier list is leaked, since a handler may be reading it.
    MESSAGES.store(Box::into_raw(Box::new(Messages::of(kernel, given, note))), Ordering::Release);
    lanefold_cli_support::interrupt::before_ending(|| {
        show_printed("the kernel was interrupted, and had printed:\n")
    });
    // SAFETY: the handler calls only what is allowed in one, and the structures are plain data.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = (on_fault as *const ()).addr();
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGABRT] {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // This thread runs groups too, and with no limit its endless recursion would take all memory.
        let mut stack: libc::rlimit = mem::zeroed();
        if libc::getrlimit(libc::RLIMIT_STACK, &mut stack) == 0
            && stack.rlim_cur == libc::RLIM_INFINITY
        {
            stack.rlim_cur = STACK_BYTES as u64;
            libc::setrlimit(libc::RLIMIT_STACK, &stack);
        }
    }
}

impl Messages {
    fn of(kernel: &Signature, given: &[Given], note: &str) -> Messages {
        let message = |action: &str| format!("error: kernel '{}' {action}\n", kernel.name);
        let out_of_bounds = |place: &str| message(&format!("accessed memory {place}{note}"));
        let mut by_address =
            vec![(0..NULL_PAGE_BYTES as usize, out_of_bounds("through a null pointer"))];
        for (index, given) in given.iter().enumerate() {
            let Some(Buffer { bytes, .. }) = given.buffer() else { continue };
            let (all, start) = (bytes.with_guards(), bytes.as_ptr().addr());
            let buffer =
                format!("the buffer '{}', which has {} bytes", kernel.label(index), bytes.len());
            by_address
                .push((all.start..start, out_of_bounds(&format!("before the start of {buffer}"))));
            by_address.push((start..all.end, out_of_bounds(&format!("past the end of {buffer}"))));
        }
        Messages {
            by_address,
            elsewhere: out_of_bounds("outside its buffers and arrays"),
            overflow: message(
                "overflowed the stack: its recursion is too deep, or the arrays in it are too large",
            ),
            trap: message("executed a trap, or code that is marked as unreachable"),
            abort: message(&format!(
                "was aborted by the C library, as after an out-of-bounds write beside a block from malloc{note}"
            )),
            before_printed: format!("  note: {}\n", Error::PRINTED),
        }
    }

    fn choose(&self, signal: c_int, address: Option<usize>, stack_pointer: usize) -> &str {
        match address {
            _ if matches!(signal, libc::SIGILL | libc::SIGTRAP) => &self.trap,
            _ if signal == libc::SIGABRT => &self.abort,
            Some(address) if address.abs_diff(stack_pointer) < STACK_REACH => &self.overflow,
            _ => {
                let has_it = |range: &Range<_>| address.is_some_and(|it| range.contains(&it));
                let fitting = self.by_address.iter().find(|(range, _)| has_it(range));
                fitting.map_or(&self.elsewhere, |(_, message)| message)
            }
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes valid information, and the messages are never freed.
    unsafe {
        if !lanefold_device::is_in_kernel() {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            return;
        }
        // Other threads may fault too, and one message is enough.
        if IS_REPORTED.swap(true, Ordering::Relaxed) {
            loop {
                libc::pause();
            }
        }
        // Of an address that the processor does not accept at all, nothing is known.
        let address = ((*info).si_code != libc::SI_KERNEL).then(|| (*info).si_addr().addr());
        let messages = &*MESSAGES.load(Ordering::Acquire);
        let message = messages.choose(signal, address, stack_pointer(&*context.cast()));
        write_to_stderr(message.as_bytes());
        show_printed(&messages.before_printed);
        lanefold_cli_support::interrupt::exit_at_once(1);
    }
}

fn show_printed(heading: &str) {
    let mut last = None;
    lanefold_device::salvage_printed(|text| {
        let Some(&end) = text.last() else { return };
        if last.replace(end).is_none() {
            write_to_stderr(heading.as_bytes());
        }
        write_to_stderr(text);
    });
    if last.is_some_and(|byte| byte != b'\n') {
        write_to_stderr(b"\n");
    }
}

/// Writes to standard error without its lock, which a handler must not wait for.
fn write_to_stderr(text: &[u8]) {
    // SAFETY: the descriptor is only borrowed, and never closed.
    let file = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    _ = (&*file).write_all(text);
}

#[cfg(target_arch = "x86_64")]
fn stack_pointer(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize
}

#[cfg(target_arch = "aarch64")]
fn stack_pointer(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.sp as usize
}

/// An overflow then counts as an out-of-bounds access.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn stack_pointer(_: &libc::ucontext_t) -> usize {
    usize::MAX
}
