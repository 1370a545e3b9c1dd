//! A kernel as the host program knows it, and the resources that a GPU would give its blocks.

use std::sync::Arc;

use lanefold_abi::Signature;
use lanefold_threads::sync::Mutex;

use super::attributes::{self, BLOCK_THREADS, RESIDENT_BLOCKS, RESIDENT_THREADS, SHARED_BYTES};
use super::programs::{Loaded, Program};
use crate::boundary::Dialect;
use crate::error::{Error, Result, ensure};

/// What has been registered for a stub.
pub struct Function {
    pub(super) program: Arc<Program>,
    name: String,
    /// From its first use until the device is reset.
    kernel: Mutex<Option<Kernel>>,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// The most that a launch may ask for, if the program has said.
    pub dynamic_shared_bytes: Option<usize>,
    /// It is a hint for a GPU, and only reported.
    pub carveout: Option<i32>,
}

/// A function on the device, with its settings at the time.
#[derive(Clone)]
pub struct Kernel {
    pub(super) program: Arc<Loaded>,
    pub(super) position: usize,
    pub dialect: Dialect,
    pub settings: Settings,
}

impl Function {
    pub(super) fn new(program: Arc<Program>, name: String) -> Function {
        Function { program, name, kernel: Mutex::default() }
    }

    pub fn kernel(&self) -> Result<Kernel> {
        self.with_kernel(|kernel| Ok(kernel.clone()))
    }

    /// Changes to its settings last.
    pub fn with_kernel<T>(&self, work: impl FnOnce(&mut Kernel) -> Result<T>) -> Result<T> {
        match &mut *self.kernel.lock() {
            Some(kernel) => work(kernel),
            none => {
                let (program, dialect) = (self.program.load()?, self.program.dialect);
                let position =
                    *program.kernels.get(&self.name).ok_or(Error::InvalidDeviceFunction)?;
                work(none.insert(Kernel {
                    program,
                    position,
                    dialect,
                    settings: Settings::default(),
                }))
            }
        }
    }

    pub(super) fn reset(&self) {
        *self.kernel.lock() = None;
    }
}

impl Kernel {
    pub fn signature(&self) -> &Signature {
        &self.program.module.kernels()[self.position]
    }

    pub fn static_shared_bytes(&self) -> usize {
        self.signature().static_local_bytes as usize
    }

    /// The most that a launch may ask for.
    pub fn dynamic_shared_bytes(&self) -> usize {
        let by_default = attributes::default_shared_bytes(self.dialect);
        let left = by_default.saturating_sub(self.static_shared_bytes());
        self.settings.dynamic_shared_bytes.unwrap_or(left)
    }

    /// The most in a block.
    pub fn threads(&self) -> u32 {
        self.signature().max_group_items.min(BLOCK_THREADS.into()) as u32
    }

    /// The blocks that one multiprocessor holds at a time.
    pub fn occupancy(&self, threads: u32, dynamic_shared_bytes: usize) -> Result<u32> {
        ensure(threads > 0, Error::InvalidValue)?;
        if threads > self.threads() || dynamic_shared_bytes > self.dynamic_shared_bytes() {
            return Ok(0);
        }
        let by_threads =
            RESIDENT_THREADS / threads.next_multiple_of(attributes::warp_size(self.dialect));
        let by_memory = SHARED_BYTES / (self.static_shared_bytes() + dynamic_shared_bytes).max(1);
        Ok(RESIDENT_BLOCKS.min(by_threads).min(by_memory as u32).max(1))
    }
}
