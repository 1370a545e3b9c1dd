//! `cudaMemset` and its kin.

use super::copies_3d::{Extent, PitchedPointer};
use super::prelude::*;
use crate::objects::Fill;

#[entry(Memset, hipMemsetD8)]
fn memset(to: Address, value: u32, size: usize, stream: DefaultStream) -> Result {
    run(Fill::linear(to, value, 1, size)?, &stream)
}

#[entry(MemsetAsync, hipMemsetD8Async)]
fn memset_async(to: Address, value: u32, size: usize, stream: Arc<Stream>) -> Result {
    enqueue(Fill::linear(to, value, 1, size)?, &stream)
}

#[entry(hipMemsetD16)]
fn memset_16(to: Address, value: u16, count: usize, stream: DefaultStream) -> Result {
    run(Fill::linear(to, value.into(), 2, count)?, &stream)
}

#[entry(hipMemsetD16Async)]
fn memset_16_async(to: Address, value: u16, count: usize, stream: Arc<Stream>) -> Result {
    enqueue(Fill::linear(to, value.into(), 2, count)?, &stream)
}

#[entry(hipMemsetD32)]
fn memset_32(to: Address, value: u32, count: usize, stream: DefaultStream) -> Result {
    run(Fill::linear(to, value, 4, count)?, &stream)
}

#[entry(hipMemsetD32Async)]
fn memset_32_async(to: Address, value: u32, count: usize, stream: Arc<Stream>) -> Result {
    enqueue(Fill::linear(to, value, 4, count)?, &stream)
}

#[entry(Memset2D)]
fn memset_2d(
    to: Address,
    pitch: usize,
    value: u32,
    width: usize,
    height: usize,
    stream: DefaultStream,
) -> Result {
    memset_3d(PitchedPointer::flat(to, pitch), value, Extent { width, height, depth: 1 }, stream)
}

#[entry(Memset2DAsync)]
fn memset_2d_async(
    to: Address,
    pitch: usize,
    value: u32,
    width: usize,
    height: usize,
    stream: Arc<Stream>,
) -> Result {
    memset_3d_async(
        PitchedPointer::flat(to, pitch),
        value,
        Extent { width, height, depth: 1 },
        stream,
    )
}

#[entry(Memset3D)]
fn memset_3d(to: PitchedPointer, value: u32, extent: Extent, stream: DefaultStream) -> Result {
    run(pitched(to, value, 1, extent.region())?, &stream)
}

#[entry(Memset3DAsync)]
fn memset_3d_async(to: PitchedPointer, value: u32, extent: Extent, stream: Arc<Stream>) -> Result {
    enqueue(pitched(to, value, 1, extent.region())?, &stream)
}

/// It is `None` if there is nothing to fill.
pub(super) fn pitched(
    to: PitchedPointer,
    value: u32,
    element_bytes: usize,
    region: [usize; 3],
) -> Result<Option<Fill>> {
    let block = || to.block([0; 3], region).map_err(|_| Error::InvalidValue);
    (!region.contains(&0)).then(|| Fill::new(block()?, value, element_bytes)).transpose()
}

fn run(fill: Option<Fill>, stream: &Stream) -> Result {
    fill.map_or(Ok(()), |fill| fill.run_in(stream))
}

fn enqueue(fill: Option<Fill>, stream: &Stream) -> Result {
    fill.map_or(Ok(()), |fill| fill.enqueue(stream))
}
