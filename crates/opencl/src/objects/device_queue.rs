//! A queue on the device. It is a kind of object of its own, so that no `clEnqueue...` takes one.

use std::sync::Arc;

use opencl_sys::{CL_INVALID_COMMAND_QUEUE, cl_command_queue_properties, cl_queue_properties};

use super::{Context, Device};
use crate::boundary::{Handle, object};

pub struct OnDeviceQueue {
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    pub queue: lanefold_device::DeviceQueue,
    pub properties: cl_command_queue_properties,
    /// The properties as the host program listed them.
    pub property_list: Vec<cl_queue_properties>,
    pub handle: Handle,
}

object!(OnDeviceQueue, CL_INVALID_COMMAND_QUEUE);
