//! Events.

use super::prelude::*;
use crate::objects::{Event, Operation};

const FLAGS: u32 = 7;
/// Those that choose a fence, where all memory is coherent.
const HIP_FLAGS: u32 = 0xe000_0000;
const DISABLE_TIMING: u32 = 2;
/// With it, a capture makes a node and not an edge.
const EXTERNAL: u32 = 1;

#[entry(EventCreate)]
fn event_create(event: Out<Address>, dialect: Dialect) -> Result {
    event_create_with_flags(event, 0, dialect)
}

#[entry(EventCreateWithFlags)]
fn event_create_with_flags(event: Out<Address>, flags: u32, dialect: Dialect) -> Result {
    check_flags(flags, if dialect == Dialect::Hip { FLAGS | HIP_FLAGS } else { FLAGS })?;
    event.fill_with(|| Ok(handles::publish(Event::new(flags & DISABLE_TIMING == 0))))
}

#[entry(EventDestroy)]
fn event_destroy(event: Address) -> Result {
    handles::withdraw::<Event>(event).map(drop)
}

#[entry(EventRecord)]
fn event_record(event: Arc<Event>, stream: Arc<Stream>) -> Result {
    event.record(&stream)
}

#[entry(EventRecordWithFlags)]
fn event_record_with_flags(event: Arc<Event>, stream: Arc<Stream>, flags: u32) -> Result {
    check_flags(flags, EXTERNAL)?;
    if flags == EXTERNAL { stream.enqueue(Operation::Record(event)) } else { event.record(&stream) }
}

#[entry(StreamWaitEvent)]
fn stream_wait_event(stream: Arc<Stream>, event: Arc<Event>, flags: u32) -> Result {
    check_flags(flags, EXTERNAL)?;
    if flags == EXTERNAL { stream.enqueue(Operation::Wait(event)) } else { event.hold_up(&stream) }
}

#[entry(EventQuery)]
fn event_query(event: Arc<Event>) -> Result {
    event.query()
}

#[entry(EventSynchronize, despite_fault)]
fn event_synchronize(event: Arc<Event>) -> Result {
    event.synchronize()
}

#[entry(EventElapsedTime)]
fn event_elapsed_time(milliseconds: Out<f32>, start: Arc<Event>, end: Arc<Event>) -> Result {
    let nanoseconds = -(start.time()? as f64) + end.time()? as f64;
    milliseconds.fill((nanoseconds / 1e6) as f32)
}
