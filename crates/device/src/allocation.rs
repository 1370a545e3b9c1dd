//! Device memory.

#![allow(unsafe_code, reason = "this is the border to the system's memory")]

use std::alloc::{self, Layout};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ALIGNMENT: usize = lanefold_abi::ALIGNMENT as usize;
/// Kernels written for GPUs often go a little out of bounds at either end of a buffer, where it does no harm.
const MARGIN: usize = 4 * ALIGNMENT;
/// From this size on, memory is mapped in huge pages, which spares faults and TLB misses.
const HUGE_PAGE: usize = 2 << 20;
/// Large buffers start at different multiples of this. Equal indices of buffers that all started on
/// a huge page would compete for one set of each cache.
const STAGGER: usize = 4096 + 5 * ALIGNMENT;
const STAGGERED_STARTS: usize = 13;

/// Bytes of no particular value.
pub struct Allocation {
    start: *mut u8,
    size: usize,
    source: Source,
}

enum Source {
    Heap(*mut u8, Layout),
    Mapping(*mut u8, usize),
}

// SAFETY: it owns its memory, as a `Box` does, and only hands out the address.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// Fails if there is not enough memory.
    pub fn new(size: usize) -> Option<Allocation> {
        Allocation::aligned(size, ALIGNMENT)
    }

    /// The same, at a multiple of a power of two.
    pub fn aligned(size: usize, alignment: usize) -> Option<Allocation> {
        let alignment = alignment.max(ALIGNMENT);
        let (start, source) = match size < HUGE_PAGE {
            true => from_heap(size, alignment)?,
            false => from_system(size, alignment)?,
        };
        Some(Allocation { start, size, source })
    }

    /// The first byte.
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.size
    }
}

fn from_heap(size: usize, alignment: usize) -> Option<(*mut u8, Source)> {
    let before = MARGIN.max(alignment);
    let layout = Layout::from_size_align(before + size + MARGIN, alignment).ok()?;
    // SAFETY: the margins keep the size above zero.
    let base = unsafe { alloc::alloc_zeroed(layout) };
    (!base.is_null()).then(|| (base.wrapping_add(before), Source::Heap(base, layout)))
}

fn from_system(size: usize, alignment: usize) -> Option<(*mut u8, Source)> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let stagger = COUNT.fetch_add(1, Relaxed) % STAGGERED_STARTS * STAGGER;
    let before = (MARGIN + stagger).next_multiple_of(alignment);
    let (used, slack) = (size.checked_add(before + MARGIN)?, HUGE_PAGE.max(alignment));
    let length = used.checked_add(slack)?;
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and the advice concerns a part of it.
    unsafe {
        let base = libc::mmap(ptr::null_mut(), length, access, flags, -1, 0);
        if base == libc::MAP_FAILED {
            return None;
        }
        let first_page = base.map_addr(|address| address.next_multiple_of(slack));
        libc::madvise(first_page, used, libc::MADV_HUGEPAGE);
        Some((first_page.byte_add(before).cast(), Source::Mapping(base.cast(), length)))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and came from there.
        unsafe {
            match self.source {
                Source::Heap(base, layout) => alloc::dealloc(base, layout),
                Source::Mapping(base, length) => _ = libc::munmap(base.cast(), length),
            }
        }
    }
}
