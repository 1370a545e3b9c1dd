//! Streams, and the host's functions in them.

use super::launch::AttributeValue;
use super::prelude::*;
use crate::boundary::{HostFunction, StreamCallback};
use crate::objects::{HostCall, Operation};

const NON_BLOCKING: u32 = 1;
const LEAST_PRIORITY: i32 = 0;
const GREATEST_PRIORITY: i32 = -1;

const ACCESS_POLICY_WINDOW: u32 = 1;
const SYNCHRONIZATION_POLICY: u32 = 3;
const PRIORITY: u32 = 8;

#[entry(StreamCreate)]
fn stream_create(stream: Out<Address>) -> Result {
    stream_create_with_flags(stream, 0)
}

#[entry(StreamCreateWithFlags)]
fn stream_create_with_flags(stream: Out<Address>, flags: u32) -> Result {
    stream_create_with_priority(stream, flags, LEAST_PRIORITY)
}

#[entry(StreamCreateWithPriority)]
fn stream_create_with_priority(stream: Out<Address>, flags: u32, priority: i32) -> Result {
    check_flags(flags, NON_BLOCKING)?;
    let priority = priority.clamp(GREATEST_PRIORITY, LEAST_PRIORITY);
    stream.fill_with(|| Ok(Stream::publish(flags != NON_BLOCKING, priority)))
}

/// Its work goes on.
#[entry(StreamDestroy)]
fn stream_destroy(stream: Address) -> Result {
    handles::withdraw::<Stream>(stream).map(drop)
}

#[entry(DeviceGetStreamPriorityRange)]
fn device_get_stream_priority_range(least: Out<i32>, greatest: Out<i32>) -> Result {
    least.set(LEAST_PRIORITY);
    greatest.set(GREATEST_PRIORITY);
    Ok(())
}

#[entry(StreamGetFlags)]
fn stream_get_flags(stream: Arc<Stream>, flags: Out<u32>) -> Result {
    flags.fill(if stream.is_blocking() { 0 } else { NON_BLOCKING })
}

#[entry(StreamGetPriority)]
fn stream_get_priority(stream: Arc<Stream>, priority: Out<i32>) -> Result {
    priority.fill(stream.priority)
}

#[entry(StreamGetId)]
fn stream_get_id(stream: Arc<Stream>, id: Out<u64>) -> Result {
    id.fill(stream.id())
}

#[entry(StreamGetDevice)]
fn stream_get_device(_: Arc<Stream>, ordinal: Out<i32>) -> Result {
    ordinal.fill(0)
}

#[entry(StreamGetAttribute)]
fn stream_get_attribute(stream: Arc<Stream>, attribute: u32, value: Out<AttributeValue>) -> Result {
    check_attribute(attribute)?;
    value.fill(stream.hints.lock().get(&attribute).copied().unwrap_or([0; 64]))?;
    if attribute == PRIORITY { value.cast().fill(stream.priority) } else { Ok(()) }
}

#[entry(StreamSetAttribute)]
fn stream_set_attribute(stream: Arc<Stream>, attribute: u32, value: In<AttributeValue>) -> Result {
    check_attribute(attribute)?;
    ensure(attribute != PRIORITY, Error::InvalidValue)?;
    stream.hints.lock().insert(attribute, value.get()?);
    Ok(())
}

#[entry(StreamQuery)]
fn stream_query(stream: Arc<Stream>) -> Result {
    stream.query()
}

#[entry(StreamSynchronize, despite_fault)]
fn stream_synchronize(stream: Arc<Stream>) -> Result {
    stream.synchronize()
}

#[entry(StreamAddCallback)]
fn stream_add_callback(
    stream: Arc<Stream>,
    callback: StreamCallback,
    data: Address,
    flags: u32,
) -> Result {
    ensure(!callback.is_null() && flags == 0, Error::InvalidValue)?;
    stream.add_callback(callback, data)
}

#[entry(LaunchHostFunc)]
fn launch_host_func(stream: Arc<Stream>, function: HostFunction, data: Address) -> Result {
    stream.enqueue(calling(HostCall { function, data })?)
}

pub(super) fn calling(call: HostCall) -> Result<Operation> {
    ensure(!call.function.is_null(), Error::InvalidValue).map(|()| Operation::Call(call))
}

fn check_attribute(attribute: u32) -> Result {
    let is_known = matches!(attribute, ACCESS_POLICY_WINDOW | SYNCHRONIZATION_POLICY | PRIORITY);
    ensure(is_known, Error::InvalidValue)
}
