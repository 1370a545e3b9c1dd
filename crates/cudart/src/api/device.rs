//! Finding the device, asking what it is, and waiting for it.

use std::ffi::c_char;

use super::prelude::*;
use crate::objects::{attributes, device, memory};

const PCI_BUS_ID: &str = "0000:00:00.0";

#[entry(DriverGetVersion, RuntimeGetVersion, despite_fault)]
fn get_version(version: Out<i32>, dialect: Dialect) -> Result {
    version.fill(if dialect == Dialect::Hip { 60_400_000 } else { 12_090 })
}

#[entry(hipInit)]
fn init(flags: u32) -> Result {
    check_flags(flags, 0)
}

#[entry(GetDeviceCount, despite_fault)]
fn get_device_count(count: Out<i32>) -> Result {
    count.fill(1)
}

#[entry(GetDevice, despite_fault)]
fn get_device(ordinal: Out<i32>) -> Result {
    ordinal.fill(0)
}

#[entry(SetDevice, despite_fault)]
fn set_device(ordinal: i32) -> Result {
    device::check(ordinal)
}

#[entry(cudaSetValidDevices)]
fn set_valid_devices(ordinals: In<i32>, count: i32) -> Result {
    let count = usize::try_from(count).map_err(|_| Error::InvalidValue)?;
    ordinals.get_all(count)?.into_iter().try_for_each(device::check)
}

#[entry(hipDeviceGet, despite_fault)]
fn device_get(result: Out<i32>, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| result.fill(ordinal))
}

#[entry(ChooseDevice, despite_fault)]
fn choose_device(ordinal: Out<i32>, wishes: Address) -> Result {
    ensure(!wishes.is_null(), Error::InvalidValue).and_then(|()| ordinal.fill(0))
}

#[entry(DeviceGetAttribute, despite_fault)]
fn device_get_attribute(value: Out<u32>, attribute: u32, ordinal: i32, dialect: Dialect) -> Result {
    device::check(ordinal)?;
    value.fill(attributes::value_of(attribute, dialect).ok_or(Error::InvalidValue)?)
}

#[entry(hipDeviceComputeCapability, despite_fault)]
fn device_compute_capability(major: Out<u32>, minor: Out<u32>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    let generation = attributes::generation(Dialect::Hip);
    major.fill(generation / 10).and(minor.fill(generation % 10))
}

/// This and the next serve `cudaGetDeviceProperties` too, which the header defines.
#[entry(hipDeviceGetName, despite_fault)]
fn device_get_name(name: Out<u8>, room: i32, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| write_text(name, room, &attributes::name()))
}

#[entry(hipDeviceTotalMem, despite_fault)]
fn device_total_mem(bytes: Out<usize>, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| bytes.fill(memory::total_bytes()))
}

#[entry(DeviceGetPCIBusId, despite_fault)]
fn device_get_pci_bus_id(id: Out<u8>, room: i32, ordinal: i32) -> Result {
    device::check(ordinal).and_then(|()| write_text(id, room, PCI_BUS_ID))
}

#[entry(DeviceGetByPCIBusId, despite_fault)]
fn device_get_by_pci_bus_id(ordinal: Out<i32>, id: In<c_char>) -> Result {
    ensure(id.text().ok_or(Error::InvalidValue)? == PCI_BUS_ID, Error::InvalidDevice)?;
    ordinal.fill(0)
}

#[entry(DeviceSynchronize, cudaThreadSynchronize, despite_fault)]
fn device_synchronize() -> Result {
    device::synchronize()
}

#[entry(DeviceReset, cudaThreadExit, despite_fault)]
fn device_reset() -> Result {
    device::reset()
}

/// No device is its own peer.
#[entry(DeviceCanAccessPeer)]
fn device_can_access_peer(can: Out<i32>, ordinal: i32, peer: i32) -> Result {
    device::check(ordinal).and(device::check(peer)).and_then(|()| can.fill(0))
}

#[entry(DeviceEnablePeerAccess)]
fn device_enable_peer_access(_peer: i32, _flags: u32) -> Result {
    Err(Error::InvalidDevice)
}

#[entry(DeviceDisablePeerAccess)]
fn device_disable_peer_access(peer: i32) -> Result {
    device::check(peer).and(Err(Error::PeerAccessNotEnabled))
}

#[entry(DeviceGetP2PAttribute)]
fn device_get_p2p_attribute(
    _value: Out<i32>,
    _attribute: u32,
    _ordinal: i32,
    _peer: i32,
) -> Result {
    Err(Error::InvalidDevice)
}

/// As on a GPU that no profiler watches, they have nothing to do.
#[entry(ProfilerStart, ProfilerStop)]
fn mark_for_profiler() -> Result {
    Ok(())
}

/// As much as there is room for, and a NUL.
fn write_text(target: Out<u8>, room: i32, text: &str) -> Result {
    ensure(room > 0 && !target.is_null(), Error::InvalidValue)?;
    target.set_all(text.bytes().take(room as usize - 1).chain([0]));
    Ok(())
}
