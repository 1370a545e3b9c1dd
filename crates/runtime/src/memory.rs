//! Memory that any OpenCL type may lie in.

#![allow(
    unsafe_code,
    reason = "the standard collections cannot allocate zeroed, aligned and fallibly"
)]

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use lanefold_compiler::Error;
use lanefold_cpu::abi::ALIGNMENT;

const ALIGNMENT_BYTES: usize = ALIGNMENT as usize;

/// Bytes that start as zeros. The system provides pages only as they are touched.
pub struct AlignedBytes {
    /// Aligned by hand, since the allocator would clear an aligned block byte by byte.
    allocation: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its bytes, as a `Vec` does.
unsafe impl Send for AlignedBytes {}
// SAFETY: as above.
unsafe impl Sync for AlignedBytes {}

impl AlignedBytes {
    /// Allocates, or says that there is not enough memory.
    pub fn zeroed(length: usize) -> Result<AlignedBytes, Error> {
        let refusal = || Error::input(format!("cannot allocate {length} bytes"));
        let layout =
            Layout::array::<u8>(length.saturating_add(ALIGNMENT_BYTES)).map_err(|_| refusal())?;
        // SAFETY: the size is not zero.
        let allocation =
            NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(refusal)?;
        Ok(AlignedBytes { allocation, layout })
    }

    fn bytes(&self) -> *mut [u8] {
        let start =
            self.allocation.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT_BYTES));
        std::ptr::slice_from_raw_parts_mut(start, self.layout.size() - ALIGNMENT_BYTES)
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the range lies within the allocation, which was zeroed.
        unsafe { &*self.bytes() }
    }
}

impl DerefMut for AlignedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { &mut *self.bytes() }
    }
}

impl Drop for AlignedBytes {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) };
    }
}
