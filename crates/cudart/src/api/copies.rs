//! Copies of consecutive bytes.

use super::prelude::*;
use crate::objects::{Direction, Transfer, device};

#[entry(Memcpy)]
fn memcpy(
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(Transfer::linear(to, from, size, way)?, &stream)
}

#[entry(MemcpyAsync)]
fn memcpy_async(
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(Transfer::linear(to, from, size, way)?, &stream)
}

#[entry(hipMemcpyWithStream)]
fn memcpy_with_stream(
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    run(Transfer::linear(to, from, size, way)?, &stream).and_then(|()| stream.synchronize())
}

/// The addresses tell which side is which.
#[entry(hipMemcpyHtoD, hipMemcpyDtoH, hipMemcpyDtoD)]
fn memcpy_any_way(to: Address, from: Address, size: usize, stream: DefaultStream) -> Result {
    memcpy(to, from, size, Direction::ANY, stream)
}

#[entry(hipMemcpyHtoDAsync, hipMemcpyDtoHAsync, hipMemcpyDtoDAsync)]
fn memcpy_any_way_async(to: Address, from: Address, size: usize, stream: Arc<Stream>) -> Result {
    memcpy_async(to, from, size, Direction::ANY, stream)
}

#[entry(MemcpyPeer)]
fn memcpy_peer(
    to: Address,
    to_device: i32,
    from: Address,
    from_device: i32,
    size: usize,
    stream: DefaultStream,
) -> Result {
    device::check(to_device).and(device::check(from_device))?;
    memcpy(to, from, size, Direction::WITHIN_DEVICE, stream)
}

#[entry(MemcpyPeerAsync)]
fn memcpy_peer_async(
    to: Address,
    to_device: i32,
    from: Address,
    from_device: i32,
    size: usize,
    stream: Arc<Stream>,
) -> Result {
    device::check(to_device).and(device::check(from_device))?;
    memcpy_async(to, from, size, Direction::WITHIN_DEVICE, stream)
}

pub(super) fn run(transfer: Option<Transfer>, stream: &Stream) -> Result {
    transfer.map_or(Ok(()), |transfer| transfer.run_in(stream))
}

pub(super) fn enqueue(transfer: Option<Transfer>, stream: &Stream) -> Result {
    transfer.map_or(Ok(()), |transfer| transfer.enqueue(stream))
}
