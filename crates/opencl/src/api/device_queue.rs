//! Queues on the device.

use std::sync::Arc;

use lanefold_device::{Argument, MAX_EVENTS};
use opencl_sys::*;

use crate::boundary::{Address, Handle, Info, Object, Result, ensure};
use crate::objects::device::QUEUE_PROPERTIES;
use crate::objects::{Context, Device, OnDeviceQueue, Setting};

const PREFERRED_BYTES: usize = lanefold_device::DeviceQueue::PREFERRED_BYTES;
const MAX_BYTES: usize = lanefold_device::DeviceQueue::MAX_BYTES;
/// There is no limit, but programs size arrays by this answer.
const MAX_QUEUES: cl_uint = 256;

/// Asking for the default queue again gives the one that exists.
pub(super) fn create(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: cl_command_queue_properties,
    bytes: Option<u64>,
    property_list: Vec<cl_queue_properties>,
) -> Result<Arc<OnDeviceQueue>> {
    let bytes = bytes.map_or(PREFERRED_BYTES, |bytes| bytes as usize);
    ensure(bytes <= MAX_BYTES, CL_INVALID_VALUE)?;
    let (queue, handle) = (lanefold_device::DeviceQueue::new(bytes), Handle::default());
    let new = Arc::new(OnDeviceQueue {
        context: context.clone(),
        device,
        queue,
        properties,
        property_list,
        handle,
    });
    if properties & CL_QUEUE_ON_DEVICE_DEFAULT == 0 {
        return Ok(new);
    }
    let mut defaults = context.default_queues.lock();
    let default = defaults.entry(new.device.handle().address()).or_default();
    let chosen = default.upgrade().unwrap_or(new);
    *default = Arc::downgrade(&chosen);
    Ok(chosen)
}

pub fn set_default_device_command_queue(
    context: Arc<Context>,
    device: Arc<Device>,
    queue: Arc<OnDeviceQueue>,
) -> Result {
    context.devices.ensure_has(&device)?;
    let fits = Arc::ptr_eq(&queue.context, &context) && Arc::ptr_eq(&queue.device, &device);
    ensure(fits, CL_INVALID_COMMAND_QUEUE)?;
    context.default_queues.lock().insert(device.handle().address(), Arc::downgrade(&queue));
    Ok(())
}

/// The argument for a `queue_t`.
pub(super) fn setting(context: &Arc<Context>, handle: Option<Address>) -> Result<Setting> {
    let queue = handle.and_then(|handle| OnDeviceQueue::find(handle).ok());
    let queue = queue.filter(|queue| Arc::ptr_eq(&queue.context, context));
    Ok(Setting::Plain(Argument::Queue(queue.ok_or(CL_INVALID_DEVICE_QUEUE)?.queue)))
}

pub(super) fn device_info(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            (CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT).into()
        }
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => QUEUE_PROPERTIES.into(),
        CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE => (PREFERRED_BYTES as cl_uint).into(),
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE => (MAX_BYTES as cl_uint).into(),
        CL_DEVICE_MAX_ON_DEVICE_QUEUES => MAX_QUEUES.into(),
        CL_DEVICE_MAX_ON_DEVICE_EVENTS => (MAX_EVENTS as cl_uint).into(),
        _ => return None,
    })
}
