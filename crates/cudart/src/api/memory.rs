//! Allocating device and managed memory, and asking about pointers.

use super::copies_3d::{Extent, PitchedPointer};
use super::prelude::*;
use crate::objects::memory::{self, ALIGNMENT, Kind};
use crate::objects::{capture, device, programs};

const ATTACH_GLOBAL: u32 = 1;
const ATTACH_HOST: u32 = 2;
const ATTACH_SINGLE: u32 = 4;
const CPU_DEVICE: i32 = -1;
/// What `cudaPointerAttributes` gives as the device of pageable memory.
const NO_DEVICE: i32 = -2;

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
enum MemoryType {
    Unregistered,
    Host,
    Device,
    Managed,
}

#[repr(C)]
struct PointerAttributes {
    memory_type: MemoryType,
    device: i32,
    on_device: Address,
    on_host: Address,
}

#[repr(C)]
struct HipPointerAttributes {
    common: PointerAttributes,
    is_managed: i32,
    flags: u32,
}

#[entry(Malloc)]
fn malloc(pointer: Out<Address>, size: usize) -> Result {
    allocate(pointer, size, Kind::Device)
}

/// All memory is coherent, which is what the flags ask for.
#[entry(hipExtMallocWithFlags)]
fn malloc_with_flags(pointer: Out<Address>, size: usize, flags: u32) -> Result {
    check_flags(flags, 3).and_then(|()| malloc(pointer, size))
}

#[entry(MallocPitch)]
fn malloc_pitch(pointer: Out<Address>, pitch: Out<usize>, width: usize, height: usize) -> Result {
    let (row, size) = pitched_size(Extent { width, height, depth: 1 })?;
    pitch.fill(row).and_then(|()| malloc(pointer, size))
}

#[entry(Malloc3D)]
fn malloc_3d(result: Out<PitchedPointer>, extent: Extent) -> Result {
    let (pitch, size) = pitched_size(extent)?;
    capture::forbid_unsafe_call()?;
    result.fill_with(|| {
        let start = memory::allocate(size, Kind::Device)?;
        Ok(PitchedPointer { start, pitch, width: extent.width, height: extent.height })
    })
}

#[entry(MallocManaged)]
fn malloc_managed(pointer: Out<Address>, size: usize, flags: u32) -> Result {
    ensure(matches!(flags, ATTACH_GLOBAL | ATTACH_HOST), Error::InvalidValue)?;
    allocate(pointer, size, Kind::Managed)
}

/// HIP frees pinned memory this way too.
#[entry(Free)]
fn free(pointer: Address, dialect: Dialect) -> Result {
    let takes_pinned = dialect == Dialect::Hip;
    memory::free(pointer, |kind| {
        kind.is_of_device() || takes_pinned && matches!(kind, Kind::Pinned(_))
    })
}

#[entry(MemGetInfo)]
fn mem_get_info(available: Out<usize>, total: Out<usize>) -> Result {
    available.set(memory::available_bytes());
    total.set(memory::total_bytes());
    Ok(())
}

#[entry(cudaPointerGetAttributes)]
fn pointer_get_attributes(result: Out<PointerAttributes>, pointer: Address) -> Result {
    result.fill(attributes_of(pointer)?.common)
}

#[entry(hipPointerGetAttributes)]
fn hip_pointer_get_attributes(result: Out<HipPointerAttributes>, pointer: Address) -> Result {
    result.fill(attributes_of(pointer)?)
}

#[entry(hipMemGetAddressRange)]
fn mem_get_address_range(start: Out<Address>, size: Out<usize>, pointer: Address) -> Result {
    let region = programs::find_memory(pointer)?.ok_or(Error::SymbolNotFound)?;
    start.set(region.start);
    size.set(region.size);
    Ok(())
}

/// This and the next two say where pages should be, and there is only one place.
#[entry(MemAdvise)]
fn mem_advise(pointer: Address, size: usize, advice: u32, ordinal: i32) -> Result {
    ensure(matches!(advice, 1..=6 | 100 | 101), Error::InvalidValue)?;
    let names_device = matches!(advice, 3 | 5 | 6);
    check_pages(pointer, size, if names_device { ordinal } else { CPU_DEVICE })
}

#[entry(MemPrefetchAsync)]
fn mem_prefetch_async(pointer: Address, size: usize, ordinal: i32, _: Arc<Stream>) -> Result {
    check_pages(pointer, size, ordinal)
}

#[entry(StreamAttachMemAsync)]
fn stream_attach_mem_async(_: Arc<Stream>, pointer: Address, size: usize, flags: u32) -> Result {
    ensure(matches!(flags, ATTACH_GLOBAL | ATTACH_HOST | ATTACH_SINGLE), Error::InvalidValue)?;
    check_pages(pointer, size, CPU_DEVICE)
}

/// Leaves null if it fails, since some programs look only at that.
pub(super) fn allocate(pointer: Out<Address>, size: usize, kind: Kind) -> Result {
    pointer.fill(Address::default())?;
    capture::forbid_unsafe_call()?;
    pointer.fill(memory::allocate(size, kind)?)
}

/// The bytes of a row, and of all.
fn pitched_size(Extent { width, height, depth }: Extent) -> Result<(usize, usize)> {
    let pitch = width.checked_next_multiple_of(ALIGNMENT);
    let size = pitch.and_then(|pitch| pitch.checked_mul(height)?.checked_mul(depth));
    pitch.zip(size).ok_or(Error::MemoryAllocation)
}

fn attributes_of(pointer: Address) -> Result<HipPointerAttributes> {
    let kind = programs::find_memory(pointer)?.map(|region| region.kind.clone());
    let (memory_type, device, on_device, on_host) = match &kind {
        None => (MemoryType::Unregistered, NO_DEVICE, Address::default(), pointer),
        Some(kind) if kind.is_managed() => (MemoryType::Managed, 0, pointer, pointer),
        Some(kind) if kind.is_visible() => (MemoryType::Host, 0, pointer, pointer),
        Some(_) => (MemoryType::Device, 0, pointer, Address::default()),
    };
    Ok(HipPointerAttributes {
        common: PointerAttributes { memory_type, device, on_device, on_host },
        is_managed: (memory_type == MemoryType::Managed).into(),
        flags: kind.and_then(|kind| kind.host_flags()).unwrap_or(0),
    })
}

fn check_pages(pointer: Address, size: usize, ordinal: i32) -> Result {
    if ordinal != CPU_DEVICE {
        device::check(ordinal)?;
    }
    let room = programs::find_memory(pointer)?.map(|it| it.end().number() - pointer.number());
    ensure(!pointer.is_null() && room.is_none_or(|room| size <= room), Error::InvalidValue)
}
