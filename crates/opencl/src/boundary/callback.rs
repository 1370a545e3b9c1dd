//! The host program's functions, each bound to the data that it wants back.
//!
//! They are safe to call for the reason that its pointers are safe to read: only an entry point's
//! shim can make one. No lock of ours may be held meanwhile, since they may call the driver.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use opencl_sys::{CL_INVALID_VALUE, cl_int, cl_uint};

use super::{Address, Result, ensure};

type Raw = *mut c_void;

/// A parameter that takes a function, or null.
pub struct Function<F>(pub(super) Option<F>);

/// Is called when an object has been built or is being destroyed.
pub type OnObject = unsafe extern "C" fn(Raw, Raw);
/// Is called with an event's status.
pub type OnStatus = unsafe extern "C" fn(Raw, cl_int, Raw);
/// Is called with an error in a context.
pub type OnError = unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw);
/// Frees shared virtual memory.
pub type OnFree = unsafe extern "C" fn(Raw, cl_uint, *mut Raw, Raw);
/// Runs as a command.
pub type NativeKernel = unsafe extern "C" fn(Raw);

#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: F,
    data: Address,
}

impl<F> Function<F> {
    pub fn required(self, data: Address) -> Result<Callback<F>> {
        self.0.map(|function| Callback { function, data }).ok_or(CL_INVALID_VALUE)
    }

    /// Data is an error without a function.
    pub fn optional(self, data: Address) -> Result<Option<Callback<F>>> {
        ensure(self.0.is_some() || data.is_null(), CL_INVALID_VALUE)?;
        Ok(self.required(data).ok())
    }
}

impl Callback<OnObject> {
    pub fn call(self, object: Address) {
        // SAFETY: see the module's comment.
        unsafe { (self.function)(object.pointer(), self.data.pointer()) }
    }
}

impl Callback<OnStatus> {
    pub fn call(self, event: Address, status: cl_int) {
        // SAFETY: see the module's comment.
        unsafe { (self.function)(event.pointer(), status, self.data.pointer()) }
    }
}

impl Callback<OnError> {
    pub fn call(self, message: &str) {
        let message = CString::new(message.replace('\0', "")).unwrap_or_default();
        // SAFETY: see the module's comment.
        unsafe { (self.function)(message.as_ptr(), ptr::null(), 0, self.data.pointer()) }
    }
}

impl Callback<OnFree> {
    pub fn call(self, queue: Address, addresses: &[Address]) {
        let mut list: Vec<_> = addresses.iter().map(|address| address.pointer()).collect();
        let (count, data) = (list.len() as cl_uint, self.data.pointer());
        // SAFETY: see the module's comment.
        unsafe { (self.function)(queue.pointer(), count, list.as_mut_ptr(), data) }
    }
}

impl Callback<NativeKernel> {
    pub fn call(self) {
        // SAFETY: see the module's comment.
        unsafe { (self.function)(self.data.pointer()) }
    }
}
