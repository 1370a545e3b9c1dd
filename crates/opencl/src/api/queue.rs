//! Command queues of either kind, and the commands that only order others.

use std::sync::Arc;

use opencl_sys::*;

use super::command::enqueue;
use super::device_queue;
use crate::boundary::{
    Address, Created, In, Info, List, Object, Out, Result, ensure, release, retain,
};
use crate::objects::device::QUEUE_PROPERTIES;
use crate::objects::{Command, Context, Device, OnDeviceQueue, Queue};

pub fn create_command_queue(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: cl_command_queue_properties,
) -> Result<Arc<Queue>> {
    context.devices.ensure_has(&device)?;
    ensure(properties & !QUEUE_PROPERTIES == 0, CL_INVALID_VALUE)?;
    Ok(Arc::new(Queue::new(context, device, properties, Vec::new())))
}

pub fn create_command_queue_with_properties(
    context: Arc<Context>,
    device: Arc<Device>,
    list: In<cl_queue_properties>,
) -> Result<Created> {
    context.devices.ensure_has(&device)?;
    let (list, mut properties, mut size) = (list.properties(), 0, None);
    for (name, value) in super::pairs(&list, CL_INVALID_VALUE)? {
        match cl_uint::try_from(name) {
            Ok(CL_QUEUE_PROPERTIES) => properties = value,
            Ok(CL_QUEUE_SIZE) => size = Some(value),
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    let has = |property| properties & property != 0;
    let known = QUEUE_PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    let is_consistent = match has(CL_QUEUE_ON_DEVICE) {
        true => has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        false => !has(CL_QUEUE_ON_DEVICE_DEFAULT) && size.is_none(),
    };
    ensure(is_consistent && !has(!known), CL_INVALID_VALUE)?;
    let handle = match has(CL_QUEUE_ON_DEVICE) {
        true => device_queue::create(context, device, properties, size, list)?.publish()?,
        false => Arc::new(Queue::new(context, device, properties, list)).publish()?,
    };
    Ok(Created(handle, CL_SUCCESS))
}

pub fn retain_command_queue(queue: Address) -> Result {
    Queue::find(queue).map_or_else(|_| retain(OnDeviceQueue::find(queue)?), retain)
}

pub fn release_command_queue(queue: Address) -> Result {
    Queue::find(queue).map_or_else(|_| release(OnDeviceQueue::find(queue)?), release)
}

pub fn get_command_queue_info(queue: Address, name: cl_command_queue_info) -> Result<Info> {
    let (on_device, on_host) = (OnDeviceQueue::find(queue), Queue::find(queue));
    let (context, device, handle, properties, list) = match (&on_device, &on_host) {
        (Ok(it), _) => (&it.context, &it.device, it.handle(), it.properties, &it.property_list),
        (_, Ok(it)) => (&it.context, &it.device, it.handle(), it.properties, &it.property_list),
        (_, Err(code)) => return Err(*code),
    };
    Ok(match name {
        CL_QUEUE_CONTEXT => context.into(),
        CL_QUEUE_DEVICE => device.into(),
        CL_QUEUE_REFERENCE_COUNT => handle.references().into(),
        CL_QUEUE_PROPERTIES => properties.into(),
        CL_QUEUE_PROPERTIES_ARRAY => Info::list(list),
        CL_QUEUE_DEVICE_DEFAULT => context.default_queue(device).as_ref().into(),
        CL_QUEUE_SIZE => (on_device?.queue.bytes() as cl_uint).into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn flush(queue: Arc<Queue>) -> Result {
    queue.stream.flush();
    Ok(())
}

pub fn finish(queue: Arc<Queue>) -> Result {
    queue.finish()
}

pub fn enqueue_marker_with_wait_list(queue: Arc<Queue>) -> Result<Command> {
    Ok(Command::empty(queue, CL_COMMAND_MARKER))
}

pub fn enqueue_barrier_with_wait_list(queue: Arc<Queue>) -> Result<Command> {
    Ok(Command::empty(queue, CL_COMMAND_BARRIER))
}

pub fn enqueue_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result {
    ensure(!event.is_null(), CL_INVALID_VALUE)?;
    enqueue(Command::empty(queue, CL_COMMAND_MARKER), Vec::new(), Some(event))
}

pub fn enqueue_barrier(queue: Arc<Queue>) -> Result {
    enqueue(Command::empty(queue, CL_COMMAND_BARRIER), Vec::new(), None)
}

pub fn enqueue_wait_for_events(queue: Arc<Queue>, count: cl_uint, events: In<cl_event>) -> Result {
    let awaited = super::find_all(events.required_list(count)?)?;
    enqueue(Command::empty(queue, CL_COMMAND_BARRIER), awaited, None)
}
