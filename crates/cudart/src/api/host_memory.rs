//! Pinned and registered memory. Kernels reach all of the host's memory, so no page is locked.

use super::memory::allocate;
use super::prelude::*;
use crate::objects::memory::{self, Kind};

const ALLOCATION_FLAGS: u32 = 7;
/// Those that choose a NUMA node and the kind of coherence.
const HIP_ALLOCATION_FLAGS: u32 = 0xe000_0000;
const REGISTRATION_FLAGS: u32 = 15;

#[entry(MallocHost, hipMemAllocHost)]
fn malloc_host(pointer: Out<Address>, size: usize) -> Result {
    allocate(pointer, size, Kind::Pinned(0))
}

#[entry(HostAlloc, hipHostMalloc)]
fn host_alloc(pointer: Out<Address>, size: usize, flags: u32, dialect: Dialect) -> Result {
    let own = if dialect == Dialect::Hip { HIP_ALLOCATION_FLAGS } else { 0 };
    check_flags(flags, ALLOCATION_FLAGS | own)?;
    allocate(pointer, size, Kind::Pinned(flags))
}

#[entry(FreeHost, hipHostFree)]
fn free_host(pointer: Address) -> Result {
    memory::free(pointer, |kind| matches!(kind, Kind::Pinned(_)))
}

#[entry(HostRegister)]
fn host_register(pointer: Address, size: usize, flags: u32) -> Result {
    check_flags(flags, REGISTRATION_FLAGS)?;
    memory::adopt(pointer, size, Kind::Registered(flags))
}

#[entry(HostUnregister)]
fn host_unregister(pointer: Address) -> Result {
    let is_registered = |kind: &Kind| matches!(kind, Kind::Registered(_));
    let is_known = memory::find(pointer).is_some_and(|region| is_registered(&region.kind));
    ensure(is_known, Error::HostMemoryNotRegistered)?;
    memory::free(pointer, is_registered)
}

#[entry(HostGetDevicePointer)]
fn host_get_device_pointer(result: Out<Address>, pointer: Address, flags: u32) -> Result {
    check_flags(flags, 0)?;
    ensure(memory::find(pointer).is_some_and(|it| it.kind.is_visible()), Error::InvalidValue)?;
    result.fill(pointer)
}

#[entry(HostGetFlags)]
fn host_get_flags(flags: Out<u32>, pointer: Address) -> Result {
    flags
        .fill(memory::find(pointer).and_then(|it| it.kind.host_flags()).ok_or(Error::InvalidValue)?)
}
