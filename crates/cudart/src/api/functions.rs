//! The attributes of kernels, and their occupancy.

use super::prelude::*;
use super::settings::{check_bank_config, check_cache_config};
use crate::objects::attributes::{self, SHARED_BYTES};
use crate::objects::programs::find_function;

const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
const PREFERRED_CARVEOUT: u32 = 9;
const NO_CARVEOUT: i32 = -1;
/// So few that they never limit occupancy, in a program that works that out for itself.
const REGISTERS: u32 = 32;

#[derive(Default)]
#[repr(C)]
struct FunctionAttributes {
    shared_bytes: usize,
    constant_bytes: usize,
    local_bytes: usize,
    threads: u32,
    registers: u32,
    ptx_version: u32,
    binary_version: u32,
    caches_in_l1: u32,
    dynamic_shared_bytes: u32,
    carveout: i32,
    reserved: [u32; 22],
}

#[entry(FuncGetAttributes)]
fn func_get_attributes(result: Out<FunctionAttributes>, stub: Address) -> Result {
    let kernel = find_function(stub)?.kernel()?;
    let generation = attributes::generation(kernel.dialect);
    result.fill(FunctionAttributes {
        shared_bytes: kernel.static_shared_bytes(),
        threads: kernel.threads(),
        registers: REGISTERS,
        ptx_version: generation,
        binary_version: generation,
        dynamic_shared_bytes: kernel.dynamic_shared_bytes() as u32,
        carveout: kernel.settings.carveout.unwrap_or(NO_CARVEOUT),
        ..FunctionAttributes::default()
    })
}

#[entry(FuncSetAttribute)]
fn func_set_attribute(stub: Address, attribute: u32, value: i32) -> Result {
    find_function(stub)?.with_kernel(|kernel| {
        let room = SHARED_BYTES.saturating_sub(kernel.static_shared_bytes());
        match attribute {
            MAX_DYNAMIC_SHARED_BYTES if (0..=room as i32).contains(&value) => {
                kernel.settings.dynamic_shared_bytes = Some(value as usize);
            }
            PREFERRED_CARVEOUT if (NO_CARVEOUT..=100).contains(&value) => {
                kernel.settings.carveout = Some(value)
            }
            _ => return Err(Error::InvalidValue),
        }
        Ok(())
    })
}

/// This and the next are preferences, which a device may ignore.
#[entry(FuncSetCacheConfig)]
fn func_set_cache_config(stub: Address, config: u32) -> Result {
    find_function(stub).and(check_cache_config(config))
}

#[entry(FuncSetSharedMemConfig)]
fn func_set_shared_mem_config(stub: Address, config: u32) -> Result {
    find_function(stub).and(check_bank_config(config))
}

#[entry(OccupancyMaxActiveBlocksPerMultiprocessor)]
fn occupancy(blocks: Out<u32>, stub: Address, threads: i32, shared_bytes: usize) -> Result {
    blocks.fill(find_function(stub)?.kernel()?.occupancy(threads.max(0) as u32, shared_bytes)?)
}

#[entry(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)]
fn occupancy_with_flags(
    blocks: Out<u32>,
    stub: Address,
    threads: i32,
    shared_bytes: usize,
    flags: u32,
) -> Result {
    check_flags(flags, 1).and_then(|()| occupancy(blocks, stub, threads, shared_bytes))
}

#[entry(OccupancyAvailableDynamicSMemPerBlock)]
fn available_dynamic_shared(bytes: Out<usize>, stub: Address, blocks: i32, threads: i32) -> Result {
    let kernel = find_function(stub)?.kernel()?;
    let most = kernel.occupancy(threads.max(0) as u32, 0)?;
    ensure((1..=most as i32).contains(&blocks), Error::InvalidValue)?;
    let share = (SHARED_BYTES / blocks as usize).saturating_sub(kernel.static_shared_bytes());
    bytes.fill(share.min(kernel.dynamic_shared_bytes()))
}
