//! The boxes of bytes that reads, writes, copies and fills work on, with OpenCL's code for a bad one.

use std::sync::Arc;

use lanefold_host_api::{Block, Rect};
use opencl_sys::CL_INVALID_VALUE;

use super::Memory;
use crate::boundary::{Address, Result, ensure};

pub fn linear(offset: usize, size: usize) -> Result<Rect> {
    Rect::linear(offset, size).ok_or(CL_INVALID_VALUE)
}

pub fn pitched(origin: [usize; 3], region: [usize; 3], pitches: [usize; 2]) -> Result<Rect> {
    Rect::new(origin, region, pitches).ok_or(CL_INVALID_VALUE)
}

pub fn within(memory: &Arc<Memory>, shape: Rect) -> Result<Block> {
    ensure(shape.end() <= memory.size, CL_INVALID_VALUE)?;
    Ok(on_host(memory.start, shape)?.owned_by(memory.clone()))
}

pub fn on_host(base: Address, shape: Rect) -> Result<Block> {
    Block::new(base, shape).ok_or(CL_INVALID_VALUE)
}
