//! A memory pool. It keeps accounts, and no memory of its own.

use std::sync::Arc;

use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::{Mutex, MutexGuard};

use crate::boundary::{Address, Object, handles};
use crate::error::{Error, Result, ensure};

static DEFAULT: Lazy<Arc<Pool>> = Lazy::new(|| Pool::new(None));
static OF_GRAPHS: Lazy<Arc<Pool>> = Lazy::new(|| Pool::new(None));

pub struct Pool {
    handle: Address,
    limit: Option<usize>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub used_bytes: usize,
    pub most_used_bytes: usize,
    /// This and the next say when a GPU would keep memory, and are only reported.
    pub release_threshold: u64,
    pub forbids_reuse: [bool; 3],
}

impl Object for Pool {
    const INVALID: Error = Error::InvalidValue;
}

impl Pool {
    pub fn new(limit: Option<usize>) -> Arc<Pool> {
        Arc::new(Pool { handle: handles::fresh(), limit, state: Mutex::default() })
    }

    pub fn of_device() -> Arc<Pool> {
        DEFAULT.clone()
    }

    pub fn of_graphs() -> Arc<Pool> {
        OF_GRAPHS.clone()
    }

    /// Gives the same handle each time.
    pub fn publish(self: Arc<Pool>) -> Address {
        handles::publish_as::<Pool>(self.handle, self)
    }

    pub fn handle(&self) -> Address {
        self.handle
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(super) fn take(&self, size: usize) -> Result {
        let mut state = self.state();
        let used = state.used_bytes + size;
        ensure(self.limit.is_none_or(|limit| used <= limit), Error::MemoryAllocation)?;
        (state.used_bytes, state.most_used_bytes) = (used, state.most_used_bytes.max(used));
        Ok(())
    }

    pub(super) fn give_back(&self, size: usize) {
        self.state().used_bytes -= size;
    }
}
