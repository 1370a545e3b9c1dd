//! The work-group functions of one program that are in memory.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::sync::{Arc, OnceLock};

use lanefold_compiler::Error;
use lanefold_compiler::cpu::{self, Generator};
use lanefold_cpu::abi::GroupFunction;
use lanefold_cpu::{Lds, Variant};
use lanefold_llvm::Loader;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// Each has its own lock, so that compiling one holds up no launch of another.
type Slot = Arc<OnceLock<Result<Code, Error>>>;

#[derive(Default)]
pub(crate) struct Loaded {
    loader: OnceLock<Result<Loader, Error>>,
    /// By the kernel's position in the program.
    variants: Mutex<FxHashMap<(usize, Variant), Slot>>,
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
        slot.get_or_init(|| self.load(&generator.program, generator.code(kernel, &variant)?))
            .clone()
    }

    fn load(&self, program: &cpu::Program, code: cpu::Code) -> Result<Code, Error> {
        let start = || {
            let loader = Loader::new()?;
            program.variables.iter().try_for_each(|object| loader.add(object))?;
            Ok(loader)
        };
        let loader = self.loader.get_or_init(start).as_ref().map_err(Error::clone)?;
        let cpu::Code { object, symbol, frame_bytes, width, lds } = code;
        loader.add(&object)?;
        let address = std::ptr::with_exposed_provenance::<()>(loader.address(&symbol)?);
        tracing::debug!("finished loading");
        // SAFETY: the symbol is a work-group function.
        let function = unsafe { std::mem::transmute::<*const (), GroupFunction>(address) };
        Ok(Code { function, frame_bytes, width, lds })
    }
}
