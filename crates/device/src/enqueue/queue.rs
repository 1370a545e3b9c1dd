//! A queue on the device.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A queue that kernels can enqueue to. Copies are the same queue. It holds nothing itself: each
/// launch by the host finds it empty, and has its whole size.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Queue {
    /// What a kernel holds as a `queue_t`. It is never 0.
    pub(crate) handle: u64,
    bytes: usize,
}

impl Queue {
    /// The size of a queue that is given none.
    pub const PREFERRED_BYTES: usize = 32 << 20;
    /// The size that a queue may grow to, if kernels keep trying to enqueue to it.
    pub const MAX_BYTES: usize = 256 << 20;

    /// A queue whose waiting commands may take this many bytes.
    pub fn new(bytes: usize) -> Queue {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Queue { handle: NEXT.fetch_add(1, Relaxed), bytes }
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        self.bytes
    }
}

impl Default for Queue {
    fn default() -> Queue {
        Queue::new(Queue::PREFERRED_BYTES)
    }
}
