//! Copies of rectangles and boxes.

#![allow(clippy::too_many_arguments, reason = "the API has them")]

use lanefold_host_api::{Block, Rect};

use super::copies::{enqueue, run};
use super::prelude::*;
use crate::boundary::by_value;
use crate::objects::array::Array;
use crate::objects::{Direction, Transfer, device};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extent {
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PitchedPointer {
    pub start: Address,
    pub pitch: usize,
    pub width: usize,
    /// The rows from one slice to the next.
    pub height: usize,
}

by_value!(Extent, PitchedPointer);

/// `cudaMemcpy3DParms`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parameters {
    source: Side,
    target: Side,
    extent: Extent,
    kind: u32,
}

/// It has an array or a pointer.
#[derive(Clone, Copy)]
#[repr(C)]
struct Side {
    array: Address,
    position: [usize; 3],
    pointer: PitchedPointer,
}

/// `cudaMemcpy3DPeerParms`, in which each side has a device.
#[derive(Clone, Copy)]
#[repr(C)]
struct PeerParameters {
    source: Side,
    source_device: i32,
    target: Side,
    target_device: i32,
    extent: Extent,
}

#[entry(Memcpy2D)]
fn memcpy_2d(
    to: Address,
    to_pitch: usize,
    from: Address,
    from_pitch: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(rectangles((to, to_pitch), (from, from_pitch), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy2DAsync)]
fn memcpy_2d_async(
    to: Address,
    to_pitch: usize,
    from: Address,
    from_pitch: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(rectangles((to, to_pitch), (from, from_pitch), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy3D)]
fn memcpy_3d(parameters: In<Parameters>, stream: DefaultStream) -> Result {
    run(parameters.get()?.transfer()?, &stream)
}

#[entry(Memcpy3DAsync)]
fn memcpy_3d_async(parameters: In<Parameters>, stream: Arc<Stream>) -> Result {
    enqueue(parameters.get()?.transfer()?, &stream)
}

#[entry(Memcpy3DPeer)]
fn memcpy_3d_peer(parameters: In<PeerParameters>, stream: DefaultStream) -> Result {
    run(parameters.get()?.transfer()?, &stream)
}

#[entry(Memcpy3DPeerAsync)]
fn memcpy_3d_peer_async(parameters: In<PeerParameters>, stream: Arc<Stream>) -> Result {
    enqueue(parameters.get()?.transfer()?, &stream)
}

impl Extent {
    pub fn region(self) -> [usize; 3] {
        [self.width, self.height, self.depth]
    }
}

impl PitchedPointer {
    /// For memory that has only one slice.
    pub fn flat(start: Address, pitch: usize) -> PitchedPointer {
        PitchedPointer { start, pitch, width: pitch, height: 0 }
    }

    /// A box within it, whose rows are counted in bytes.
    pub fn block(self, origin: [usize; 3], region: [usize; 3]) -> Result<Block> {
        let ends = |at: usize| origin[at].saturating_add(region[at]);
        // A pitch that is never used may be anything.
        let (has_slices, has_rows) = (ends(2) > 1, ends(1) > 1 || ends(2) > 1);
        ensure(!has_rows || ends(0) <= self.pitch, Error::InvalidPitchValue)?;
        ensure(!has_slices || ends(1) <= self.height, Error::InvalidValue)?;
        let row_pitch = self.pitch.max(region[0]);
        let slice_pitch = if has_slices { row_pitch.saturating_mul(self.height) } else { 0 };
        let shape = Rect::new(origin, region, [row_pitch, slice_pitch]);
        shape.and_then(|shape| Block::new(self.start, shape)).ok_or(Error::InvalidValue)
    }
}

impl Parameters {
    /// It is `None` if there is nothing to copy.
    pub fn transfer(self) -> Result<Option<Transfer>> {
        let (way, mut region) = (Direction::of(self.kind)?, self.extent.region());
        // With an array on either side, the width counts its texels.
        let texel_bytes = match (self.source.texel_bytes()?, self.target.texel_bytes()?) {
            (Some(one), Some(other)) if one != other => return Err(Error::InvalidValue),
            (one, other) => one.or(other).unwrap_or(1),
        };
        region[0] = region[0].saturating_mul(texel_bytes);
        let directed =
            || Transfer::directed(self.target.block(region)?, self.source.block(region)?, way);
        (!region.contains(&0)).then(directed).transpose()
    }
}

impl PeerParameters {
    fn transfer(self) -> Result<Option<Transfer>> {
        const DEVICE_TO_DEVICE: u32 = 3;
        let PeerParameters { source, source_device, target, target_device, extent } = self;
        device::check(source_device).and(device::check(target_device))?;
        Parameters { source, target, extent, kind: DEVICE_TO_DEVICE }.transfer()
    }
}

impl Side {
    fn array(self) -> Result<Option<Arc<Array>>> {
        (!self.array.is_null()).then(|| handles::find(self.array)).transpose()
    }

    fn texel_bytes(self) -> Result<Option<usize>> {
        Ok(self.array()?.map(|array| array.texel.bytes()))
    }

    fn block(self, region: [usize; 3]) -> Result<Block> {
        let Some(array) = self.array()? else { return self.pointer.block(self.position, region) };
        ensure(self.pointer.start.is_null(), Error::InvalidValue)?;
        let [x, y, z] = self.position;
        array.block([x.saturating_mul(array.texel.bytes()), y, z], region)
    }
}

/// Each side is a start and a pitch.
fn rectangles(
    to: (Address, usize),
    from: (Address, usize),
    region: [usize; 3],
    way: Direction,
) -> Result<Option<Transfer>> {
    let block = |(start, pitch)| PitchedPointer::flat(start, pitch).block([0; 3], region);
    (!region.contains(&0)).then(|| Transfer::directed(block(to)?, block(from)?, way)).transpose()
}
