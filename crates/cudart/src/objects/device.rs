//! The one device: its settings, and what concerns all of its work.

use std::sync::Arc;

use lanefold_abi::limits::{DYNAMIC_STACK_BYTES, HEAP_BYTES, PRINTED_BYTES};
use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::{Mutex, MutexGuard};

use super::{Pool, capture, memory, programs, references, timeline};
use crate::boundary::handles;
use crate::error::{self, Error, Result, ensure};

/// For each `cudaLimit`: what CUDA starts with, and the most that can be set. Kernels always get that most.
pub const LIMITS: [(u64, u64); 7] = [
    (1 << 10, DYNAMIC_STACK_BYTES),
    (1 << 20, PRINTED_BYTES),
    (8 << 20, HEAP_BYTES),
    (2, 24),
    (2048, u64::MAX),
    (64, 128),
    (0, 0),
];

static SETTINGS: Lazy<Mutex<Settings>> = Lazy::new(Mutex::default);

/// Only the pool has an effect. The others tune a GPU.
#[derive(Default)]
pub struct Settings {
    /// That of stream-ordered allocations, unless it is the device's own.
    pub pool: Option<Arc<Pool>>,
    pub flags: u32,
    pub limits: [Option<u64>; LIMITS.len()],
    pub cache_config: u32,
    pub has_wide_banks: bool,
}

pub fn settings() -> MutexGuard<'static, Settings> {
    SETTINGS.lock()
}

/// Fails unless it is this device's.
pub fn check(ordinal: i32) -> Result {
    ensure(ordinal == 0, Error::InvalidDevice)
}

pub fn current_pool() -> Arc<Pool> {
    settings().pool.clone().unwrap_or_else(Pool::of_device)
}

pub fn synchronize() -> Result {
    capture::forbid_all()?;
    timeline::wait_for(timeline::all_unfinished())
}

/// Lets all work end, and then starts afresh.
pub fn reset() -> Result {
    ensure(
        timeline::wait_for(timeline::all_unfinished()) != Err(Error::NotPermitted),
        Error::NotPermitted,
    )?;
    timeline::forget_ended();
    capture::abandon_all();
    handles::withdraw_all();
    references::unbind_all();
    memory::release_all();
    programs::unload_all();
    #[allow(unsafe_code, reason = "it frees what kernels have allocated")]
    // SAFETY: no kernel runs, and CUDA makes the program answer for its other threads.
    unsafe {
        lanefold_device::reset_heap();
    }
    *settings() = Settings::default();
    error::clear_fault();
    Ok(())
}
