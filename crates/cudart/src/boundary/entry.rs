//! What the shims of [`entry`](macro@super::entry) are made of. No panic gets past one.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use lanefold_host_api::heap;
use lanefold_threads::fork::Lazy;

use super::{Address, Dialect, In, Object, Out};
use crate::error::{self, Error, Result};

/// What the name that was called tells.
#[derive(Clone, Copy)]
pub struct Caller {
    pub dialect: Dialect,
    /// Whether the null stream is the thread's own.
    pub is_per_thread: bool,
}

/// The parameter of an entry point.
pub trait FromC: Sized {
    /// Its type in C, or `()` if it is implied.
    type C;

    /// # Safety
    /// `value` must be an argument of the entry point that is running.
    unsafe fn from_c(value: Self::C, caller: Caller) -> Result<Self>;
}

/// Implements [`FromC`] for types that are the same in C.
macro_rules! by_value {
    ($($type:ty),*) => {$(
        #[allow(unsafe_code, reason = "the trait's method is unsafe, and this one relies on nothing")]
        impl $crate::boundary::FromC for $type {
            type C = Self;

            unsafe fn from_c(value: Self, _: $crate::boundary::Caller) -> $crate::error::Result<Self> {
                Ok(value)
            }
        }
    )*};
}
pub(crate) use by_value;

by_value!(u8, u16, i32, u32, u64, usize, Address);

impl<T> FromC for In<T> {
    type C = Self;

    unsafe fn from_c(value: Self, _: Caller) -> Result<Self> {
        Ok(value)
    }
}

impl<T> FromC for Out<T> {
    type C = Self;

    unsafe fn from_c(value: Self, _: Caller) -> Result<Self> {
        Ok(value)
    }
}

impl<T: Object> FromC for Arc<T> {
    type C = Address;

    unsafe fn from_c(handle: Address, caller: Caller) -> Result<Self> {
        T::of_handle(handle, caller)
    }
}

impl FromC for Dialect {
    type C = ();

    unsafe fn from_c(_: (), caller: Caller) -> Result<Self> {
        Ok(caller.dialect)
    }
}

/// The result of an entry point.
pub trait Reply: Sized {
    /// Its type in C.
    type C;

    /// Makes the call, which fails if an argument is bad.
    fn of(despite_fault: bool, call: impl FnOnce() -> Result<Self>) -> Self::C;
}

impl Reply for Result {
    type C = i32;

    fn of(despite_fault: bool, call: impl FnOnce() -> Result<Self>) -> i32 {
        let permitted = if despite_fault { Ok(()) } else { error::check_fault() };
        let outcome = permitted.and_then(|()| guarded(call)?);
        error::remember(outcome);
        error::code_of(outcome)
    }
}

/// A code that is the answer, and no failure of the call.
impl Reply for i32 {
    type C = i32;

    fn of(_: bool, call: impl FnOnce() -> Result<Self>) -> i32 {
        guarded(call).unwrap_or_else(|error| error as i32)
    }
}

impl Reply for &'static CStr {
    type C = *const c_char;

    fn of(_: bool, call: impl FnOnce() -> Result<Self>) -> *const c_char {
        guarded(call).unwrap_or_default().as_ptr()
    }
}

impl Reply for Address {
    type C = Address;

    fn of(_: bool, call: impl FnOnce() -> Result<Self>) -> Address {
        guarded(call).unwrap_or_default()
    }
}

impl Reply for () {
    type C = ();

    fn of(_: bool, call: impl FnOnce() -> Result<Self>) {
        error::remember(guarded(call));
    }
}

/// Readies the library and the thread for a call, and stops its panics.
pub fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    static START: Lazy<()> = Lazy::new(|| {
        lanefold_device::start_logging();
        heap::fill_reserve();
    });
    heap::recover();
    heap::admit_thread();
    *START;
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(Error::Unknown))
}
