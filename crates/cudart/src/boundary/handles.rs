//! Handles. Each is a number that is looked up in a table and never used twice, so no value of one can do harm.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::Mutex;
use rustc_hash::FxHashMap;

use super::{Address, Caller};
use crate::error::{Error, Result};

/// Lower numbers are the APIs' own, such as that of the per-thread stream.
const FIRST: usize = 0x1000;
/// Programs take handles for pointers, whose low bits they may use.
const STEP: usize = 16;

static TABLE: Lazy<Mutex<FxHashMap<Address, Arc<dyn Any + Send + Sync>>>> =
    Lazy::new(Mutex::default);

/// Something that the host program can have a handle to.
pub trait Object: Any + Send + Sync + Sized {
    /// The error for a handle that is not of this kind.
    const INVALID: Error = Error::InvalidResourceHandle;

    /// What a parameter stands for.
    fn of_handle(handle: Address, _: Caller) -> Result<Arc<Self>> {
        find(handle)
    }
}

pub fn fresh() -> Address {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST);
    Address::default().plus(NEXT.fetch_add(STEP, Relaxed))
}

/// Gives the host program a handle, which keeps the object alive.
pub fn publish<T: Object>(object: impl Into<Arc<T>>) -> Address {
    publish_as(fresh(), object)
}

/// For an object that has to know its own handle.
pub fn publish_as<T: Object>(handle: Address, object: impl Into<Arc<T>>) -> Address {
    TABLE.lock().entry(handle).or_insert(object.into());
    handle
}

pub fn find<T: Object>(handle: Address) -> Result<Arc<T>> {
    let found = TABLE.lock().get(&handle).cloned();
    found.and_then(|object| object.downcast().ok()).ok_or(T::INVALID)
}

/// Makes a handle invalid. The object is never dropped under the table's lock.
pub fn withdraw<T: Object>(handle: Address) -> Result<Arc<T>> {
    let object = find(handle)?;
    TABLE.lock().remove(&handle).map(|_| object).ok_or(T::INVALID)
}

pub fn withdraw_all() {
    let objects = std::mem::take(&mut *TABLE.lock());
    drop(objects);
}
