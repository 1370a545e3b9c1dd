//! A queue that kernels enqueue to.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Copies are the same queue. It holds nothing itself: each
/// launch by the host finds it empty, and has its whole size.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DeviceQueue {
    /// What a kernel holds as a `queue_t`. It is never 0.
    pub(crate) handle: u64,
    bytes: usize,
}

impl DeviceQueue {
    /// The size of a queue that is given none.
    pub const PREFERRED_BYTES: usize = 32 << 20;
    /// The size that a queue may grow to, if kernels keep trying to enqueue to it.
    pub const MAX_BYTES: usize = 256 << 20;

    /// A queue whose waiting commands may take this many bytes.
    pub fn new(bytes: usize) -> DeviceQueue {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        DeviceQueue { handle: NEXT.fetch_add(1, Relaxed), bytes }
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        self.bytes
    }
}

impl Default for DeviceQueue {
    fn default() -> DeviceQueue {
        DeviceQueue::new(DeviceQueue::PREFERRED_BYTES)
    }
}
