//! The work-group functions of one program that are in memory.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::sync::{Arc, OnceLock};

use lanefold_abi::group::GroupFunction;
use lanefold_abi::{Lds, Variant};
use lanefold_compiler::Error;
use lanefold_compiler::cpu::{self, Generator};
use lanefold_llvm::Loader;
use lanefold_threads::sync::Mutex;
use lanefold_threads::{fork, memory};
use rustc_hash::FxHashMap;

use crate::heap;

/// What loading takes beside the code and the variables.
const LOADER_BYTES: usize = 1 << 20;

/// Each has its own lock, so that compiling one holds up no launch of another. A failure is not kept,
/// since it may be for lack of memory.
#[derive(Default)]
struct Slot {
    code: OnceLock<Code>,
    compiling: Mutex<()>,
}

#[derive(Default)]
pub(crate) struct Loaded {
    loader: Mutex<Option<Loader>>,
    /// By the kernel's position in the program.
    variants: Mutex<FxHashMap<(usize, Variant), Arc<Slot>>>,
}

/// As [`cpu::Code`], but callable for as long as its [`Loaded`] lives.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    pub function: GroupFunction,
    pub frame_bytes: u64,
    pub width: u32,
    pub lds: Option<Lds>,
}

impl Loaded {
    pub fn code(
        &self,
        generator: &Generator,
        kernel: usize,
        variant: Variant,
    ) -> Result<Code, Error> {
        let slot = self.variants.lock().entry((kernel, variant.clone())).or_default().clone();
        if let Some(&code) = slot.code.get() {
            return Ok(code);
        }
        fork::postpone(|| {
            let _alone = slot.compiling.lock();
            let load = || self.load(&generator.program, generator.code(kernel, &variant)?);
            let code = slot.code.get().copied().map_or_else(load, Ok)?;
            Ok(*slot.code.get_or_init(|| code))
        })
    }

    fn load(&self, program: &cpu::Program, code: cpu::Code) -> Result<Code, Error> {
        let cpu::Code { object, symbol, frame_bytes, width, lds } = code;
        let mut loader = self.loader.lock();
        // A loader never forgets that a symbol has failed, so it is not asked for what cannot fit.
        let variables = if loader.is_none() { program.variable_bytes as usize } else { 0 };
        let needed = 2 * object.len() + variables + LOADER_BYTES;
        if memory::is_short() || memory::address_space_left() < needed {
            return Err(Error::input(format!("cannot allocate {needed} bytes to load a kernel")));
        }
        let loader = match &mut *loader {
            Some(loader) => loader,
            none => {
                let new = Loader::new()?;
                heap::symbols().into_iter().try_for_each(|(name, at)| new.define(name, at))?;
                program.variables.iter().try_for_each(|object| new.add(object))?;
                none.insert(new)
            }
        };
        loader.add(&object)?;
        let address = std::ptr::with_exposed_provenance::<()>(loader.address(&symbol)?);
        tracing::debug!("finished loading");
        // SAFETY: the symbol is a work-group function.
        let function = unsafe { std::mem::transmute::<*const (), GroupFunction>(address) };
        Ok(Code { function, frame_bytes, width, lds })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // Unloading takes locks of the unwinder that all of the process shares.
        fork::postpone(|| *self.loader.get_mut() = None);
    }
}
