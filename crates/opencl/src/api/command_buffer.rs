//! `cl_khr_command_buffer`: all but the functions that record.

use std::sync::Arc;

use opencl_sys::*;

use crate::boundary::{In, Info, List, Object, Result, ensure};
use crate::objects::device::QUEUE_PROPERTIES;
use crate::objects::{Command, CommandBuffer, Queue};

/// Simultaneous use, mutable commands and device-side synchronisation, which further extensions define.
const UNSUPPORTED_FLAGS: cl_command_buffer_flags_khr = 0b111;

pub fn create_command_buffer(
    count: cl_uint,
    queues: In<cl_command_queue>,
    properties: In<cl_command_buffer_properties_khr>,
) -> Result<Arc<CommandBuffer>> {
    let (queue, properties) = (only_queue(count, queues)?, properties.properties());
    for (name, flags) in super::pairs(&properties, CL_INVALID_VALUE)? {
        let is_valid = name == CL_COMMAND_BUFFER_FLAGS_KHR && flags & !UNSUPPORTED_FLAGS == 0;
        ensure(is_valid, CL_INVALID_VALUE)?;
        ensure(flags == 0, CL_INVALID_PROPERTY)?;
    }
    Ok(Arc::new(CommandBuffer::new(queue, properties)))
}

pub fn finalize_command_buffer(buffer: Arc<CommandBuffer>) -> Result {
    buffer.finalize()
}

pub fn enqueue_command_buffer(
    count: cl_uint,
    queues: In<cl_command_queue>,
    buffer: Arc<CommandBuffer>,
) -> Result<Command> {
    let is_given = count > 0 || !queues.is_null();
    let queue = if is_given { only_queue(count, queues)? } else { buffer.queue.clone() };
    queue.context.ensure_is(&buffer.queue.context)?;
    ensure(Arc::ptr_eq(&queue.device, &buffer.queue.device), CL_INVALID_DEVICE)?;
    buffer.replay(queue)
}

pub fn get_command_buffer_info(
    buffer: Arc<CommandBuffer>,
    name: cl_command_buffer_info_khr,
) -> Result<Info> {
    Ok(match name {
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => 1u32.into(),
        CL_COMMAND_BUFFER_QUEUES_KHR => (&buffer.queue).into(),
        CL_COMMAND_BUFFER_CONTEXT_KHR => (&buffer.queue.context).into(),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => buffer.handle().references().into(),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => Info::list(&buffer.properties),
        CL_COMMAND_BUFFER_STATE_KHR => match buffer.is_recording() {
            true => CL_COMMAND_BUFFER_STATE_RECORDING_KHR.into(),
            false => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR.into(),
        },
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub(super) fn device_info(name: cl_device_info) -> Option<Info> {
    Some(Info::from(match name {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => {
            CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR
                | CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR
        }
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => QUEUE_PROPERTIES,
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => 0,
        _ => return None,
    }))
}

fn only_queue(count: cl_uint, queues: In<cl_command_queue>) -> Result<Arc<Queue>> {
    ensure(count == 1, CL_INVALID_VALUE)?;
    Queue::find(queues.address().to().read().ok_or(CL_INVALID_VALUE)?)
}
