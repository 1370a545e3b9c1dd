//! Stream-ordered allocation, and its pools.

use super::prelude::*;
use crate::objects::memory::{self, Kind, Reservation};
use crate::objects::{Operation, Pool, capture, device};

const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;
const READ_WRITE: u32 = 3;

const FIRST_REUSE_POLICY: u32 = 1;
const LAST_REUSE_POLICY: u32 = 3;
const RELEASE_THRESHOLD: u32 = 4;
/// A pool reserves no more than it uses, so these two pairs are the same.
const RESERVED_NOW: u32 = 5;
const RESERVED_AT_MOST: u32 = 6;
const USED_NOW: u32 = 7;
const USED_AT_MOST: u32 = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PoolProperties {
    allocation_type: u32,
    handle_types: u32,
    location_type: u32,
    location: i32,
    security_attributes: Address,
    limit: usize,
    reserved: [u8; 56],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Access {
    location_type: u32,
    location: i32,
    flags: u32,
}

#[entry(MallocAsync)]
fn malloc_async(pointer: Out<Address>, size: usize, stream: Arc<Stream>) -> Result {
    malloc_from_pool_async(pointer, size, device::current_pool(), stream)
}

/// Memory that is there at once is there in the stream's order too.
#[entry(MallocFromPoolAsync)]
fn malloc_from_pool_async(
    pointer: Out<Address>,
    size: usize,
    pool: Arc<Pool>,
    stream: Arc<Stream>,
) -> Result {
    pointer.fill(Address::default())?;
    if size == 0 || !capture::is_capturing(&stream)? {
        return pointer.fill(memory::allocate(size, Kind::Pooled(pool))?);
    }
    let reservation = Reservation::new(size)?;
    let start = reservation.0;
    stream.enqueue(Operation::Allocate(reservation)).and_then(|()| pointer.fill(start))
}

#[entry(FreeAsync)]
fn free_async(pointer: Address, stream: Arc<Stream>) -> Result {
    if pointer.is_null() { Ok(()) } else { stream.enqueue(freeing(pointer)?) }
}

#[entry(MemPoolCreate)]
fn mem_pool_create(pool: Out<Address>, properties: In<PoolProperties>) -> Result {
    let properties = properties.get()?;
    properties.check()?;
    pool.fill_with(|| Ok(Pool::new(Some(properties.limit).filter(|&limit| limit > 0)).publish()))
}

/// Its allocations stay valid.
#[entry(MemPoolDestroy)]
fn mem_pool_destroy(pool: Arc<Pool>) -> Result {
    ensure(!Arc::ptr_eq(&pool, &Pool::of_device()), Error::InvalidValue)?;
    device::settings().pool.take_if(|current| Arc::ptr_eq(current, &pool));
    handles::withdraw::<Pool>(pool.handle()).map(drop)
}

#[entry(MemPoolGetAttribute)]
fn mem_pool_get_attribute(pool: Arc<Pool>, attribute: u32, value: Out<u64>) -> Result {
    let state = pool.state();
    match attribute {
        FIRST_REUSE_POLICY..=LAST_REUSE_POLICY => value
            .cast::<i32>()
            .fill((!state.forbids_reuse[(attribute - FIRST_REUSE_POLICY) as usize]).into()),
        RELEASE_THRESHOLD => value.fill(state.release_threshold),
        RESERVED_NOW | USED_NOW => value.fill(state.used_bytes as u64),
        RESERVED_AT_MOST | USED_AT_MOST => value.fill(state.most_used_bytes as u64),
        _ => Err(Error::InvalidValue),
    }
}

#[entry(MemPoolSetAttribute)]
fn mem_pool_set_attribute(pool: Arc<Pool>, attribute: u32, value: Address) -> Result {
    let mut state = pool.state();
    match attribute {
        FIRST_REUSE_POLICY..=LAST_REUSE_POLICY => {
            state.forbids_reuse[(attribute - FIRST_REUSE_POLICY) as usize] =
                value.to::<i32>().get()? == 0;
        }
        RELEASE_THRESHOLD => state.release_threshold = value.to().get()?,
        RESERVED_AT_MOST | USED_AT_MOST if value.to::<u64>().get()? == 0 => {
            state.most_used_bytes = state.used_bytes;
        }
        _ => return Err(Error::InvalidValue),
    }
    Ok(())
}

/// The one device cannot be denied its own memory.
#[entry(MemPoolSetAccess)]
fn mem_pool_set_access(_: Arc<Pool>, accesses: In<Access>, count: usize) -> Result {
    accesses.get_all(count)?.into_iter().try_for_each(|access| {
        ensure(
            access.location_type == ON_DEVICE && access.flags == READ_WRITE,
            Error::InvalidValue,
        )?;
        device::check(access.location)
    })
}

/// A pool keeps nothing that could be trimmed.
#[entry(MemPoolTrimTo)]
fn mem_pool_trim_to(_: Arc<Pool>, _size: usize) -> Result {
    Ok(())
}

#[entry(DeviceGetDefaultMemPool)]
fn device_get_default_mem_pool(pool: Out<Address>, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| pool.fill(Pool::of_device().publish()))
}

#[entry(DeviceGetMemPool)]
fn device_get_mem_pool(pool: Out<Address>, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| pool.fill(device::current_pool().publish()))
}

#[entry(DeviceSetMemPool)]
fn device_set_mem_pool(ordinal: i32, pool: Arc<Pool>) -> Result {
    device::check(ordinal).map(|()| device::settings().pool = Some(pool))
}

#[entry(DeviceGetGraphMemAttribute)]
fn device_get_graph_mem_attribute(ordinal: i32, attribute: u32, value: Out<u64>) -> Result {
    device::check(ordinal)?;
    mem_pool_get_attribute(Pool::of_graphs(), as_pool_attribute(attribute)?, value)
}

#[entry(DeviceSetGraphMemAttribute)]
fn device_set_graph_mem_attribute(ordinal: i32, attribute: u32, value: Address) -> Result {
    device::check(ordinal)?;
    mem_pool_set_attribute(Pool::of_graphs(), as_pool_attribute(attribute)?, value)
}

#[entry(DeviceGraphMemTrim)]
fn device_graph_mem_trim(ordinal: i32) -> Result {
    device::check(ordinal)
}

impl PoolProperties {
    pub fn check(&self) -> Result {
        ensure(
            self.allocation_type == PINNED && self.location_type == ON_DEVICE,
            Error::InvalidValue,
        )?;
        ensure(self.handle_types == 0, Error::NotSupported)?;
        device::check(self.location)
    }
}

pub(super) fn freeing(pointer: Address) -> Result<Operation> {
    let is_start =
        memory::find(pointer).is_some_and(|it| it.start == pointer && it.kind.is_of_device());
    ensure(is_start, Error::InvalidValue).map(|()| Operation::Free(pointer))
}

fn as_pool_attribute(of_graphs: u32) -> Result<u32> {
    let attributes = [USED_NOW, USED_AT_MOST, RESERVED_NOW, RESERVED_AT_MOST];
    attributes.get(of_graphs as usize).copied().ok_or(Error::InvalidValue)
}
