//! Memory between pages that fault, so that most out-of-bounds accesses of a kernel harm nothing else.

#![allow(unsafe_code, reason = "this is the border to the system's memory")]

use std::ops::{Deref, DerefMut, Range};
use std::{ptr, slice};

use lanefold_threads::memory::address_space_left;

/// No object lies below this address.
pub const NULL_PAGE_BYTES: u64 = 4096;
/// The address space on either side of a buffer. It takes no memory.
const GUARD_BYTES: usize = 64 << 20;
/// Under a limit on address space, a guard takes no more than this part of what is left.
const GUARD_SHARE: usize = 1024;
/// A multiple of every page size.
const PAGE_BYTES: usize = 64 << 10;
/// The bytes end as near their guard as this allows.
const ALIGNMENT: usize = crate::ALIGNMENT as usize;

/// The machine's memory.
pub(crate) fn physical_bytes() -> u64 {
    // SAFETY: it only answers questions.
    let [pages, size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    (pages as u64).saturating_mul(size as u64)
}

/// Zeroed bytes between two guard regions.
pub struct GuardedBytes {
    mapping: *mut u8,
    length: usize,
    guard: usize,
}

// SAFETY: it owns its mapping, as a `Box` does its memory.
unsafe impl Send for GuardedBytes {}

impl GuardedBytes {
    /// Fails if there is not enough memory.
    pub fn zeroed(length: usize) -> Option<GuardedBytes> {
        let pages = length.checked_next_multiple_of(PAGE_BYTES)?;
        let affordable = address_space_left().saturating_sub(pages) / GUARD_SHARE;
        let guard = affordable.clamp(PAGE_BYTES, GUARD_BYTES).next_multiple_of(PAGE_BYTES);
        let total = pages.checked_add(2 * guard)?;
        // SAFETY: the mapping is new, and the part that is opened lies within it.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let mapping = libc::mmap(ptr::null_mut(), total, libc::PROT_NONE, flags, -1, 0);
            let mapping = (mapping != libc::MAP_FAILED).then_some(mapping)?;
            let bytes = GuardedBytes { mapping: mapping.cast(), length, guard };
            let opened =
                libc::mprotect(mapping.byte_add(guard), pages, libc::PROT_READ | libc::PROT_WRITE);
            // Streaming through a large buffer is faster with fewer pages.
            libc::madvise(mapping.byte_add(guard), pages, libc::MADV_HUGEPAGE);
            (opened == 0).then_some(bytes)
        }
    }

    /// The addresses of the bytes and of both guards.
    pub fn with_guards(&self) -> Range<usize> {
        self.mapping.addr()
            ..self.mapping.addr() + self.length.next_multiple_of(PAGE_BYTES) + 2 * self.guard
    }

    fn start(&self) -> *mut u8 {
        let slack =
            self.length.next_multiple_of(PAGE_BYTES) - self.length.next_multiple_of(ALIGNMENT);
        self.mapping.wrapping_add(self.guard + slack)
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
        unsafe { libc::munmap(self.mapping.cast(), self.with_guards().len()) };
    }
}
