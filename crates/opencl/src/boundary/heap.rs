//! The refusals that a shortage of memory leads to.

use lanefold_host_api::heap::has_room_for_copies;
pub use lanefold_host_api::heap::{admit_thread, fill_reserve, recover};
use lanefold_threads::memory::is_short;
use opencl_sys::CL_OUT_OF_HOST_MEMORY;

use super::{Result, ensure};

/// To be asked before something new is kept.
#[track_caller]
pub fn ensure_enough() -> Result {
    ensure(!is_short(), CL_OUT_OF_HOST_MEMORY)
}

/// To be asked before the work on a source or binary.
#[track_caller]
pub fn ensure_room_for_copies(bytes: usize) -> Result {
    ensure(has_room_for_copies(bytes), CL_OUT_OF_HOST_MEMORY)
}
