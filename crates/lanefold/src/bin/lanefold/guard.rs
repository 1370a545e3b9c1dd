//! Turns a kernel's stray access into a message. Each buffer lies between pages that fault, so most
//! such accesses are caught before they harm anything.

#![allow(unsafe_code, reason = "this is the border to the system's memory and signals")]

use std::ffi::{c_int, c_void};
use std::ops::{Deref, DerefMut, Range};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::{mem, ptr, slice};

use lanefold_runtime::Signature;

use crate::arguments::Given;

/// The address space on either side of a buffer. It takes no memory.
const FENCE_BYTES: usize = 64 << 20;
/// A multiple of every page size.
const PAGE_BYTES: usize = 64 << 10;
/// A buffer ends as near its fence as starting on a cache line allows.
const ALIGNMENT: usize = 64;

/// Zeroed bytes between two fences.
pub struct GuardedBytes {
    mapping: *mut u8,
    length: usize,
}

impl GuardedBytes {
    pub fn zeroed(length: usize) -> Option<GuardedBytes> {
        let pages = length.checked_next_multiple_of(PAGE_BYTES)?;
        let total = pages.checked_add(2 * FENCE_BYTES)?;
        // SAFETY: the mapping is new, and the part that is opened lies within it.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let mapping = libc::mmap(ptr::null_mut(), total, libc::PROT_NONE, flags, -1, 0);
            let bytes = (mapping != libc::MAP_FAILED)
                .then(|| GuardedBytes { mapping: mapping.cast(), length })?;
            let opened = libc::mprotect(
                mapping.byte_add(FENCE_BYTES),
                pages,
                libc::PROT_READ | libc::PROT_WRITE,
            );
            // Streaming through a large buffer is faster with fewer pages.
            libc::madvise(mapping.byte_add(FENCE_BYTES), pages, libc::MADV_HUGEPAGE);
            (opened == 0).then_some(bytes)
        }
    }

    fn with_fences(&self) -> Range<usize> {
        self.mapping.addr()
            ..self.mapping.addr() + self.length.next_multiple_of(PAGE_BYTES) + 2 * FENCE_BYTES
    }

    fn start(&self) -> *mut u8 {
        let slack =
            self.length.next_multiple_of(PAGE_BYTES) - self.length.next_multiple_of(ALIGNMENT);
        self.mapping.wrapping_add(FENCE_BYTES + slack)
    }
}

impl Deref for GuardedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the range lies within the part that was opened.
        unsafe { slice::from_raw_parts(self.start(), self.length) }
    }
}

impl DerefMut for GuardedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.start(), self.length) }
    }
}

impl Drop for GuardedBytes {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours.
        unsafe { libc::munmap(self.mapping.cast(), self.with_fences().len()) };
    }
}

/// What to say of a fault in each range of addresses. The first that fits is said.
type Messages = Vec<(Range<usize>, String)>;

static MESSAGES: AtomicPtr<Messages> = AtomicPtr::new(ptr::null_mut());
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

/// From now on, a fault in a kernel is taken to be in this one, and ends the process with status 1.
pub fn watch(kernel: &Signature, given: &[Given]) {
    let message =
        |place: String| format!("error: kernel '{}' accessed memory {place}\n", kernel.name);
    let mut messages = Messages::new();
    for (index, bytes) in
        given.iter().enumerate().filter_map(|(index, given)| Some((index, &given.buffer()?.bytes)))
    {
        let (all, start) = (bytes.with_fences(), bytes.start().addr());
        let buffer =
            format!("the buffer '{}', which has {} bytes", kernel.label(index), bytes.len());
        messages.push((all.start..start, message(format!("before the start of {buffer}"))));
        messages.push((start..all.end, message(format!("past the end of {buffer}"))));
    }
    messages.push((0..usize::MAX, message("outside its buffers, or overflowed its stack".into())));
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
