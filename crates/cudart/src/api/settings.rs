//! The device's flags, limits and preferences.

use super::prelude::*;
use crate::objects::device::{self, LIMITS, settings};

const DEVICE_FLAGS: u32 = 0xff;
const FLAGS_ARE_VALID: u32 = 1;
const MAP_HOST: u32 = 8;
const LAST_CACHE_CONFIG: u32 = 3;
const FOUR_BYTE_BANKS: u32 = 1;
const EIGHT_BYTE_BANKS: u32 = 2;

#[entry(GetDeviceFlags)]
fn get_device_flags(flags: Out<u32>) -> Result {
    flags.fill(settings().flags | MAP_HOST)
}

#[entry(SetDeviceFlags)]
fn set_device_flags(flags: u32) -> Result {
    check_flags(flags, DEVICE_FLAGS).map(|()| settings().flags = flags)
}

#[entry(cudaInitDevice)]
fn init_device(ordinal: i32, device_flags: u32, flags: u32) -> Result {
    device::check(ordinal).and(check_flags(flags, FLAGS_ARE_VALID))?;
    if flags == FLAGS_ARE_VALID { set_device_flags(device_flags) } else { Ok(()) }
}

#[entry(DeviceGetLimit, cudaThreadGetLimit)]
fn device_get_limit(value: Out<u64>, limit: u32) -> Result {
    let (initial, _) = *LIMITS.get(limit as usize).ok_or(Error::UnsupportedLimit)?;
    value.fill(settings().limits[limit as usize].unwrap_or(initial))
}

/// CUDA may clamp a value too, and tells programs to read it back.
#[entry(DeviceSetLimit, cudaThreadSetLimit)]
fn device_set_limit(limit: u32, value: u64) -> Result {
    let (_, most) = *LIMITS.get(limit as usize).ok_or(Error::UnsupportedLimit)?;
    settings().limits[limit as usize] = Some(value.min(most));
    Ok(())
}

#[entry(DeviceGetCacheConfig)]
fn device_get_cache_config(config: Out<u32>) -> Result {
    config.fill(settings().cache_config)
}

#[entry(DeviceSetCacheConfig, cudaThreadSetCacheConfig)]
fn device_set_cache_config(config: u32) -> Result {
    check_cache_config(config).map(|()| settings().cache_config = config)
}

#[entry(DeviceGetSharedMemConfig)]
fn device_get_shared_mem_config(config: Out<u32>) -> Result {
    config.fill(if settings().has_wide_banks { EIGHT_BYTE_BANKS } else { FOUR_BYTE_BANKS })
}

#[entry(DeviceSetSharedMemConfig)]
fn device_set_shared_mem_config(config: u32) -> Result {
    check_bank_config(config).map(|()| settings().has_wide_banks = config == EIGHT_BYTE_BANKS)
}

/// No line of a CPU's cache persists.
#[entry(cudaCtxResetPersistingL2Cache)]
fn reset_persisting_cache() -> Result {
    Ok(())
}

pub(super) fn check_cache_config(config: u32) -> Result {
    ensure(config <= LAST_CACHE_CONFIG, Error::InvalidValue)
}

pub(super) fn check_bank_config(config: u32) -> Result {
    ensure(config <= EIGHT_BYTE_BANKS, Error::InvalidValue)
}
