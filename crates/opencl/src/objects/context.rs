//! A context: the owner of shared virtual memory, and the callback for errors.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Weak};

use lanefold_device::Allocation;
use lanefold_threads::sync::Mutex;
use opencl_sys::{CL_INVALID_CONTEXT, cl_context_properties};

use super::{Device, Devices, OnDeviceQueue};
use crate::boundary::{
    Address, Callback, Handle, Object, OnError, OnObject, Result, ensure, object,
};

#[derive(Default)]
pub struct Context {
    pub devices: Devices,
    pub properties: Vec<cl_context_properties>,
    pub destructors: Mutex<Vec<Callback<OnObject>>>,
    /// What `get_default_queue` gives to kernels, by the handle of their device.
    pub default_queues: Mutex<BTreeMap<Address, Weak<OnDeviceQueue>>>,
    on_error: Option<Callback<OnError>>,
    shared_memory: Mutex<BTreeMap<Address, Allocation>>,
    handle: Handle,
}

object!(Context, CL_INVALID_CONTEXT);

impl Context {
    pub fn new(
        devices: Devices,
        properties: Vec<cl_context_properties>,
        on_error: Option<Callback<OnError>>,
    ) -> Self {
        let mut context = Context::default();
        (context.devices, context.properties, context.on_error) = (devices, properties, on_error);
        context
    }

    /// Objects can be used together only within one context.
    #[track_caller]
    pub fn ensure_is(&self, other: &Context) -> Result {
        ensure(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }

    pub fn default_queue(&self, device: &Device) -> Option<Arc<OnDeviceQueue>> {
        self.default_queues.lock().get(&device.handle().address())?.upgrade()
    }

    /// Reports a failure that no error code can explain, and that may reach no caller at all.
    pub fn complain(&self, message: &str) {
        match self.on_error {
            Some(callback) => callback.call(message),
            None => _ = writeln!(std::io::stderr(), "lanefold: {message}"),
        }
    }

    pub fn share(&self, allocation: Allocation) -> Address {
        let start = Address::of(allocation.start());
        self.shared_memory.lock().insert(start, allocation);
        start
    }

    pub fn free_shared(&self, start: Address) {
        let allocation = self.shared_memory.lock().remove(&start);
        drop(allocation);
    }

    /// The bytes from an address to the end of the shared allocation that it lies in.
    pub fn shared_bytes_from(&self, address: Address) -> Option<usize> {
        let all = self.shared_memory.lock();
        let (start, allocation) = all.range(..=address).next_back()?;
        allocation.size().checked_sub(address.number() - start.number()).filter(|&left| left > 0)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.destructors.get_mut().iter().rev().for_each(|each| each.call(self.handle.address()));
    }
}
