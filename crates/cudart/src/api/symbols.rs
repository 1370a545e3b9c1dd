//! The variables of the device, which host code names by their shadows.

use super::copies::{enqueue, run};
use super::prelude::*;
use crate::objects::{Direction, Transfer, programs};

#[entry(GetSymbolAddress)]
fn get_symbol_address(address: Out<Address>, symbol: Address) -> Result {
    address.fill(programs::find_variable(symbol)?.0)
}

#[entry(GetSymbolSize)]
fn get_symbol_size(size: Out<usize>, symbol: Address) -> Result {
    size.fill(programs::find_variable(symbol)?.1)
}

#[entry(MemcpyToSymbol)]
fn memcpy_to_symbol(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(to_symbol(symbol, from, size, offset, way)?, &stream)
}

#[entry(MemcpyToSymbolAsync)]
fn memcpy_to_symbol_async(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(to_symbol(symbol, from, size, offset, way)?, &stream)
}

#[entry(MemcpyFromSymbol)]
fn memcpy_from_symbol(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    way: Direction,
    stream: DefaultStream,
) -> Result {
    run(from_symbol(to, symbol, size, offset, way)?, &stream)
}

#[entry(MemcpyFromSymbolAsync)]
fn memcpy_from_symbol_async(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    way: Direction,
    stream: Arc<Stream>,
) -> Result {
    enqueue(from_symbol(to, symbol, size, offset, way)?, &stream)
}

pub(super) fn to_symbol(
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    way: Direction,
) -> Result<Option<Transfer>> {
    ensure(way.to_device || !way.from_device, Error::InvalidMemcpyDirection)?;
    Transfer::linear(part_of(symbol, offset, size)?, from, size, way)
}

pub(super) fn from_symbol(
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    way: Direction,
) -> Result<Option<Transfer>> {
    ensure(way.from_device || !way.to_device, Error::InvalidMemcpyDirection)?;
    Transfer::linear(to, part_of(symbol, offset, size)?, size, way)
}

fn part_of(symbol: Address, offset: usize, size: usize) -> Result<Address> {
    let (start, whole) = programs::find_variable(symbol)?;
    ensure(offset.saturating_add(size) <= whole, Error::InvalidValue).map(|()| start.plus(offset))
}
