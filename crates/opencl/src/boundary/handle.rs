//! Handles, and the references that the host program holds through them.
//!
//! A handle is looked up in a table and never read, so no value of one can do harm here. The ICD
//! loader does read its first word. So it points to a slot that holds only the dispatch table, is
//! never freed, and is not used again until many others have been.

use std::any::Any;
use std::collections::{TryReserveError, VecDeque};
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

use lanefold_threads::fork::{self, Lazy};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_OUT_OF_HOST_MEMORY, cl_int, cl_uint};
use rustc_hash::FxHashMap;

use super::{Address, Result, ensure, heap};

/// What each slot holds. The loader has it set before it can call any entry point.
pub static DISPATCH_TABLE: AtomicPtr<cl_icd_dispatch> = AtomicPtr::new(std::ptr::null_mut());

/// How many slots must be free before one is used again.
const RESTING_SLOTS: usize = 4096;

/// Something that the host program can have a handle to.
pub trait Object: Any + Send + Sync + Sized {
    /// The error for a handle that is not of this kind.
    const INVALID: cl_int;

    fn handle(&self) -> &Handle;

    fn find(handle: Address) -> Result<Arc<Self>> {
        let found = read_table().entries.get(&handle.number()).and_then(|it| it.object.upgrade());
        found.and_then(|object| object.downcast().ok()).ok_or(Self::INVALID)
    }

    /// Gives the host program a reference. The first is refused while memory is short.
    fn publish(self: Arc<Self>) -> Result<Address> {
        let mut table = write_table();
        let slot = self.handle().0.get().copied().map_or_else(|| table.free_slot(), Ok)?;
        let address = *self.handle().0.get_or_init(|| slot);
        let object = Arc::downgrade(&self);
        let fresh = || Entry { object, references: 0, keeper: None };
        let entry = table.entries.entry(address.number()).or_insert_with(fresh);
        entry.references += 1;
        entry.keeper = Some(self);
        Ok(address)
    }
}

/// Implements [`Object`] for a struct with a field `handle`.
macro_rules! object {
    ($type:ty, $invalid:expr) => {
        impl $crate::boundary::Object for $type {
            const INVALID: opencl_sys::cl_int = $invalid;

            fn handle(&self) -> &$crate::boundary::Handle {
                &self.handle
            }
        }
    };
}
pub(crate) use object;

/// An object's place in the table, from when it is first published until it is dropped. So a handle
/// stays good while other objects or commands need its object.
#[derive(Default)]
pub struct Handle(OnceLock<Address>);

impl Handle {
    pub fn address(&self) -> Address {
        self.0.get().copied().unwrap_or_default()
    }

    /// Those of the host program.
    pub fn references(&self) -> cl_uint {
        read_table().entries.get(&self.address().number()).map_or(0, |entry| entry.references)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(&address) = self.0.get() {
            let mut table = write_table();
            table.entries.remove(&address.number());
            table.resting.push_back(address);
        }
    }
}

pub fn retain<T: Object>(object: Arc<T>) -> Result {
    object.publish().map(drop)
}

/// The parameter outlives the lock, so the object is never dropped under it.
pub fn release<T: Object>(object: Arc<T>) -> Result {
    let mut table = write_table();
    let entry = table.entries.get_mut(&object.handle().address().number()).ok_or(T::INVALID)?;
    ensure(entry.references > 0, T::INVALID)?;
    entry.references -= 1;
    if entry.references == 0 {
        entry.keeper = None;
    }
    Ok(())
}

static TABLE: Lazy<RwLock<Table>> = Lazy::new(|| {
    fork::hold_across(|| Box::new(write_table()));
    RwLock::default()
});

fn read_table() -> RwLockReadGuard<'static, Table> {
    TABLE.read().unwrap_or_else(PoisonError::into_inner)
}

fn write_table() -> RwLockWriteGuard<'static, Table> {
    TABLE.write().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Table {
    entries: FxHashMap<usize, Entry>,
    /// The free slots. It has room for all, so that releasing needs no memory.
    resting: VecDeque<Address>,
}

struct Entry {
    object: Weak<dyn Any + Send + Sync>,
    references: cl_uint,
    /// The object, while there are references.
    keeper: Option<Arc<dyn Any + Send + Sync>>,
}

impl Table {
    /// Also makes room for its entry.
    fn free_slot(&mut self) -> Result<Address> {
        heap::ensure_enough()?;
        self.entries.try_reserve(1).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        if self.resting.len() <= RESTING_SLOTS {
            self.add_slots().map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        }
        Ok(self.resting.pop_front().expect("some have been added"))
    }

    /// They come in batches, since single ones would pin the heap between objects that have gone.
    fn add_slots(&mut self) -> std::result::Result<(), TryReserveError> {
        let (count, mut batch) = (self.entries.len() + 2 * RESTING_SLOTS, Vec::new());
        batch.try_reserve_exact(count)?;
        self.resting.try_reserve_exact(self.entries.len() + count)?;
        batch.resize(count, DISPATCH_TABLE.load(SeqCst));
        batch.leak().iter().for_each(|slot| self.resting.push_front(Address::of(slot)));
        Ok(())
    }
}
