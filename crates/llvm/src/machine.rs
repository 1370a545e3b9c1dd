//! LLVM's code generator for one processor.

use std::ptr;

use llvm_sys::target::*;
use llvm_sys::target_machine::*;

use crate::ffi::*;
use crate::{Error, Module};

/// A target triple, processor and feature set that code can be generated for.
pub struct Machine {
    pub(crate) raw: LLVMTargetMachineRef,
}

// SAFETY: it belongs to no context or thread, and is not `Sync`.
unsafe impl Send for Machine {}

/// What the code generator writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FileKind {
    /// Assembly text.
    Assembly,
    /// A relocatable object file.
    Object,
}

impl Machine {
    /// A generator of position-independent code, at an optimisation level from 0 to 3. The caller
    /// must know that the processor exists: LLVM only prints a complaint.
    pub fn new(triple: &str, processor: &str, features: &str, level: u8) -> Result<Machine, Error> {
        initialize();
        let [triple, processor, features] = [triple, processor, features].map(c_string);
        let (mut target, mut message) = (ptr::null_mut(), ptr::null_mut());
        if ffi!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message)) != 0 {
            return Err(Error::Refused(take_message(message)));
        }
        let level = match level {
            0 => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            1 => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            2 => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            _ => LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
        };
        let [name, cpu, features] = [&triple, &processor, &features].map(|text| text.as_ptr());
        let (pic, model) = (LLVMRelocMode::LLVMRelocPIC, LLVMCodeModel::LLVMCodeModelDefault);
        let raw = ffi!(LLVMCreateTargetMachine(target, name, cpu, features, level, pic, model));
        if raw.is_null() {
            return Err(Error::Refused(format!("LLVM cannot generate code for {triple:?}")));
        }
        Ok(Machine { raw })
    }

    /// A generator for the oldest processor of the host's kind, which is much quicker to make than [`Machine::host`].
    pub(crate) fn baseline() -> Result<Machine, Error> {
        Machine::new(&take_message(ffi!(LLVMGetDefaultTargetTriple())), "", "", 0)
    }

    /// The generator for the processor that this program runs on.
    pub fn host(level: u8) -> Result<Machine, Error> {
        let triple = take_message(ffi!(LLVMGetDefaultTargetTriple()));
        let processor = take_message(ffi!(LLVMGetHostCPUName()));
        // The code generator likes its bit-field instructions, which stall code that uses AVX.
        let features = take_message(ffi!(LLVMGetHostCPUFeatures())).replace("+sse4a", "-sse4a");
        Machine::new(&triple, &processor, &features, level)
    }

    /// The target triple.
    pub fn triple(&self) -> String {
        take_message(ffi!(LLVMGetTargetMachineTriple(self.raw)))
    }

    /// The processor's name.
    pub fn processor(&self) -> String {
        take_message(ffi!(LLVMGetTargetMachineCPU(self.raw)))
    }

    /// The features, such as `+avx2,-avx512f`.
    pub fn features(&self) -> String {
        take_message(ffi!(LLVMGetTargetMachineFeatureString(self.raw)))
    }

    /// Whether its level is above 0.
    pub fn optimizes(&self) -> bool {
        ffi!(lf_machine_optimizes(self.raw))
    }

    /// Gives a module this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        module.set_triple(&self.triple());
        // SAFETY: the module copies the layout, which is ours to free.
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.raw);
            LLVMSetModuleDataLayout(module.raw, layout);
            LLVMDisposeTargetData(layout);
        }
    }

    /// Generates code. The generator lowers the module as it goes, so this works once.
    pub fn emit(&self, module: &mut Module, kind: FileKind) -> Result<Vec<u8>, Error> {
        let mut output = Vec::new();
        let assembly = kind == FileKind::Assembly;
        ffi!(LLVMSetTargetMachineAsmVerbosity(self.raw, assembly.into()));
        module.attempt(|module, message| {
            ffi!(lf_emit(module.raw, self.raw, assembly, Sink::new(&mut output), message))
        })?;
        Ok(output)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the machine is ours.
        unsafe { LLVMDisposeTargetMachine(self.raw) };
    }
}
