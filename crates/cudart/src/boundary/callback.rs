//! The host program's functions. Only a shim makes one, so each is null or has the type that the API demands.

use super::{Address, by_value};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct HostFunction(Option<unsafe extern "C" fn(Address)>);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct StreamCallback(Option<unsafe extern "C" fn(Address, i32, Address)>);

by_value!(HostFunction, StreamCallback);

impl HostFunction {
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    pub fn call(self, data: Address) {
        // SAFETY: see the module's comment.
        self.0.into_iter().for_each(|function| unsafe { function(data) });
    }
}

impl StreamCallback {
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    pub fn call(self, stream: Address, status: i32, data: Address) {
        // SAFETY: see the module's comment.
        self.0.into_iter().for_each(|function| unsafe { function(stream, status, data) });
    }
}
