//! The border to the host program.

#![allow(unsafe_code, reason = "this is the border to the C APIs")]

mod callback;
mod entry;
pub mod handles;

pub use callback::{HostFunction, StreamCallback};
pub(crate) use entry::by_value;
pub use entry::{Caller, FromC, Reply, guarded};
pub use handles::Object;
pub use lanefold_compiler::Dialect;
pub use lanefold_cudart_macros::entry;
pub use lanefold_host_api::{Address, In, Out};

use crate::error::{Error, Result, ensure};

/// For an input that may not be null.
pub trait RequiredInput<T> {
    fn get(self) -> Result<T>;

    /// The first `count` values. It may be null if those are none.
    fn get_all(self, count: usize) -> Result<Vec<T>>;
}

impl<T: Copy> RequiredInput<T> for In<T> {
    fn get(self) -> Result<T> {
        self.read().ok_or(Error::InvalidValue)
    }

    fn get_all(self, count: usize) -> Result<Vec<T>> {
        if count == 0 { Ok(Vec::new()) } else { self.list(count).ok_or(Error::InvalidValue) }
    }
}

/// For an output that may not be null.
pub trait RequiredOutput<T>: Sized {
    /// Makes the value only if there is a place for it.
    fn fill_with(self, make: impl FnOnce() -> Result<T>) -> Result;

    fn fill(self, value: T) -> Result {
        self.fill_with(|| Ok(value))
    }
}

impl<T> RequiredOutput<T> for Out<T> {
    fn fill_with(self, make: impl FnOnce() -> Result<T>) -> Result {
        ensure(!self.is_null(), Error::InvalidValue)?;
        make().map(|value| self.set(value))
    }
}
