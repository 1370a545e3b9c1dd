//! Runs LLVM's passes: a given list, or the default pipeline with a pass of the caller's inside it.

use std::panic::{self, AssertUnwindSafe};
use std::{ptr, thread};

use llvm_sys::prelude::*;

use crate::ffi::*;
use crate::{Error, Function, Global, Machine, Module, Value};

struct Hook<'a> {
    module: &'a Module,
    edit: &'a mut dyn FnMut(Function) -> bool,
    /// A panic must not unwind through LLVM, so it waits here.
    outcome: &'a mut thread::Result<()>,
}

impl Module {
    /// Runs LLVM's passes, given in the syntax of `opt -passes`.
    pub fn run_passes(&mut self, pipeline: &str, machine: Option<&Machine>) -> Result<(), Error> {
        self.run_passes_in(None, pipeline, machine)
    }

    /// As [`Module::run_passes`]. If a function is named, the passes are function passes for it alone.
    pub fn run_passes_in(
        &mut self,
        function: Option<&str>,
        pipeline: &str,
        machine: Option<&Machine>,
    ) -> Result<(), Error> {
        let only =
            function.map_or(ptr::null_mut(), |name| self.function(name).expect("it exists").raw);
        let machine = machine.map_or(ptr::null_mut(), |machine| machine.raw);
        let pipeline = c_string(pipeline);
        self.attempt(|module, message| {
            ffi!(lf_run_passes(module.raw, only, pipeline.as_ptr(), machine, message))
        })
    }

    /// Optimises as clang does at a level from 0 to 3.
    ///
    /// Above level 0, `edit` gets each definition after calls have been inlined into it and before
    /// it is simplified. It may change that function's body but not its calls of other definitions,
    /// and returns whether it did.
    pub fn optimize(
        &mut self,
        machine: &Machine,
        level: u8,
        mut edit: impl FnMut(Function) -> bool,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        let result = self.attempt(|module, message| {
            let mut hook = Hook { module, edit: &mut edit, outcome: &mut outcome };
            let state = ptr::from_mut(&mut hook).cast();
            // SAFETY: the hook outlives the call. LLVM frees values between two edits, but the
            // handles that an edit gets cannot outlive it.
            unsafe { lf_optimize(module.raw, machine.raw, level.into(), state, run_hook, message) }
        });
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        result
    }
}

extern "C" fn run_hook(state: Opaque, function: LLVMValueRef) -> bool {
    // SAFETY: this is the address that `optimize` passed, and nothing else uses it meanwhile.
    let hook = unsafe { &mut *state.cast::<Hook>() };
    if hook.outcome.is_err() {
        return false;
    }
    let function = Function(Global(Value::new(hook.module, function)));
    panic::catch_unwind(AssertUnwindSafe(|| (hook.edit)(function))).unwrap_or_else(|payload| {
        *hook.outcome = Err(payload);
        true
    })
}
