//! Copies to and from the first slice of an array. Positions along x count bytes.

#![allow(clippy::too_many_arguments, reason = "the API has them")]

use lanefold_host_api::Block;

use super::copies::{enqueue, run};
use super::copies_3d::PitchedPointer;
use super::prelude::*;
use crate::objects::array::Array;
use crate::objects::{Direction, Transfer};

/// The corner of a rectangle.
enum Corner {
    InArray(Arc<Array>, usize, usize),
    /// With its pitch.
    InMemory(Address, usize),
}

use Corner::{InArray, InMemory};

#[entry(Memcpy2DToArray)]
fn memcpy_2d_to_array(
    to: Arc<Array>,
    x: usize,
    y: usize,
    from: Address,
    pitch: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(rectangles(InArray(to, x, y), InMemory(from, pitch), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy2DToArrayAsync)]
fn memcpy_2d_to_array_async(
    to: Arc<Array>,
    x: usize,
    y: usize,
    from: Address,
    pitch: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(rectangles(InArray(to, x, y), InMemory(from, pitch), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy2DFromArray)]
fn memcpy_2d_from_array(
    to: Address,
    pitch: usize,
    from: Arc<Array>,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(rectangles(InMemory(to, pitch), InArray(from, x, y), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy2DFromArrayAsync)]
fn memcpy_2d_from_array_async(
    to: Address,
    pitch: usize,
    from: Arc<Array>,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(rectangles(InMemory(to, pitch), InArray(from, x, y), [width, height, 1], way)?, &stream)
}

#[entry(Memcpy2DArrayToArray)]
fn memcpy_2d_array_to_array(
    to: Arc<Array>,
    to_x: usize,
    to_y: usize,
    from: Arc<Array>,
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(rectangles(InArray(to, to_x, to_y), InArray(from, x, y), [width, height, 1], way)?, &stream)
}

#[entry(MemcpyToArray)]
fn memcpy_to_array(
    to: Arc<Array>,
    x: usize,
    y: usize,
    from: Address,
    size: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(Transfer::linear(to.run(x, y, size)?, from, size, way)?, &stream)
}

#[entry(MemcpyToArrayAsync)]
fn memcpy_to_array_async(
    to: Arc<Array>,
    x: usize,
    y: usize,
    from: Address,
    size: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(Transfer::linear(to.run(x, y, size)?, from, size, way)?, &stream)
}

#[entry(MemcpyFromArray)]
fn memcpy_from_array(
    to: Address,
    from: Arc<Array>,
    x: usize,
    y: usize,
    size: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(Transfer::linear(to, from.run(x, y, size)?, size, way)?, &stream)
}

#[entry(MemcpyFromArrayAsync)]
fn memcpy_from_array_async(
    to: Address,
    from: Arc<Array>,
    x: usize,
    y: usize,
    size: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(Transfer::linear(to, from.run(x, y, size)?, size, way)?, &stream)
}

#[entry(MemcpyArrayToArray)]
fn memcpy_array_to_array(
    to: Arc<Array>,
    to_x: usize,
    to_y: usize,
    from: Arc<Array>,
    x: usize,
    y: usize,
    size: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(Transfer::linear(to.run(to_x, to_y, size)?, from.run(x, y, size)?, size, way)?, &stream)
}

fn rectangles(
    to: Corner,
    from: Corner,
    region: [usize; 3],
    way: Direction,
) -> Result<Option<Transfer>> {
    (!region.contains(&0))
        .then(|| Transfer::directed(to.block(region)?, from.block(region)?, way))
        .transpose()
}

impl Corner {
    fn block(self, region: [usize; 3]) -> Result<Block> {
        match self {
            InArray(array, x, y) => array.block([x, y, 0], region),
            InMemory(start, pitch) => PitchedPointer::flat(start, pitch).block([0; 3], region),
        }
    }
}
