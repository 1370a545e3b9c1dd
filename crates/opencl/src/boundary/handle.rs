//! Handles, and the references that the host program holds through them.
//!
//! A handle is looked up in a table and never read, so no value of one can do harm here. The ICD
//! loader does read its first word. So it points to a slot that holds only the dispatch table, is
//! never freed, and is not used again until many others have been.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use opencl_sys::{cl_int, cl_uint};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{Address, Result, ensure};
use crate::dispatch;

/// How many slots must be free before one is used again.
const RESTING_SLOTS: usize = 4096;

/// Something that the host program can have a handle to.
pub trait Object: Any + Send + Sync + Sized {
    /// The error for a handle that is not of this kind.
    const INVALID: cl_int;

    fn handle(&self) -> &Handle;

    fn find(handle: Address) -> Result<Arc<Self>> {
        let found = TABLE.read().entries.get(&handle.number()).and_then(|it| it.object.upgrade());
        found.and_then(|object| object.downcast().ok()).ok_or(Self::INVALID)
    }

    /// Gives the host program a reference.
    fn publish(self: Arc<Self>) -> Address {
        let mut table = TABLE.write();
        let address = *self.handle().0.get_or_init(|| table.free_slot());
        let object = Arc::downgrade(&self);
        let fresh = || Entry { object, references: 0, keeper: None };
        let entry = table.entries.entry(address.number()).or_insert_with(fresh);
        entry.references += 1;
        entry.keeper = Some(self);
        address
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
        TABLE.read().entries.get(&self.address().number()).map_or(0, |entry| entry.references)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(&address) = self.0.get() {
            let mut table = TABLE.write();
            table.entries.remove(&address.number());
            table.resting.push_back(address);
        }
    }
}

pub fn retain<T: Object>(object: Arc<T>) -> Result {
    object.publish();
    Ok(())
}

/// The parameter outlives the lock, so the object is never dropped under it.
pub fn release<T: Object>(object: Arc<T>) -> Result {
    let mut table = TABLE.write();
    let entry = table.entries.get_mut(&object.handle().address().number()).ok_or(T::INVALID)?;
    ensure(entry.references > 0, T::INVALID)?;
    entry.references -= 1;
    if entry.references == 0 {
        entry.keeper = None;
    }
    Ok(())
}

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(RwLock::default);

#[derive(Default)]
struct Table {
    entries: FxHashMap<usize, Entry>,
    resting: VecDeque<Address>,
}

struct Entry {
    object: Weak<dyn Any + Send + Sync>,
    references: cl_uint,
    /// The object, while there are references.
    keeper: Option<Arc<dyn Any + Send + Sync>>,
}

impl Table {
    fn free_slot(&mut self) -> Address {
        let rested = (self.resting.len() > RESTING_SLOTS).then(|| self.resting.pop_front());
        rested.flatten().unwrap_or_else(|| Address::of(Box::leak(Box::new(dispatch::table()))))
    }
}
