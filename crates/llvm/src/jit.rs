//! Loads object files into this process.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr;

use llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::orc2::lljit::*;
use llvm_sys::orc2::{
    LLVMJITEvaluatedSymbol, LLVMJITSymbolFlags, LLVMJITSymbolGenericFlags, LLVMOrcAbsoluteSymbols,
    LLVMOrcCSymbolMapPair, LLVMOrcCreateDynamicLibrarySearchGeneratorForPath,
    LLVMOrcJITDylibAddGenerator, LLVMOrcJITDylibDefine,
    LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine,
};

use crate::ffi::*;
use crate::{Error, Machine};

/// Generated code calls these for what the processor lacks, and the process may not have loaded them.
const HOST_LIBRARIES: [&CStr; 2] = [c"libm.so.6", c"libgcc_s.so.1"];

/// Machine code in executable memory, which is unmapped on drop. An object's undefined symbols
/// resolve to those of the others, and then to those of the process.
pub struct Loader {
    jit: LLVMOrcLLJITRef,
}

// SAFETY: ORC locks its own state.
unsafe impl Send for Loader {}
// SAFETY: as above.
unsafe impl Sync for Loader {}

impl Loader {
    /// A loader with nothing in it.
    pub fn new() -> Result<Loader, Error> {
        // It compiles nothing, so it need not know the processor.
        let (machine, mut jit) = (ManuallyDrop::new(Machine::baseline()?), ptr::null_mut());
        // SAFETY: each call takes over what the one before has made.
        check(unsafe {
            let target = LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine.raw);
            let builder = LLVMOrcCreateLLJITBuilder();
            LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, target);
            LLVMOrcCreateLLJIT(&mut jit, builder)
        })?;
        let loader = Loader { jit };
        for library in HOST_LIBRARIES {
            let open = LLVMOrcCreateDynamicLibrarySearchGeneratorForPath;
            let mut generator = ptr::null_mut();
            // SAFETY: the JIT takes over the generator.
            unsafe {
                if check(open(&mut generator, library.as_ptr(), 0, None, ptr::null_mut())).is_ok() {
                    LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), generator);
                }
            }
        }
        Ok(loader)
    }

    /// Takes a relocatable object file for the host.
    pub fn add(&self, object: &[u8]) -> Result<(), Error> {
        let jit = self.jit;
        // SAFETY: the JIT takes over the copy.
        check(unsafe {
            let start = object.as_ptr().cast();
            let copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(start, object.len(), UNNAMED);
            LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy)
        })
    }

    /// Lets objects refer to something in this process by a name of the caller's choice.
    pub fn define(&self, symbol: &str, address: usize) -> Result<(), Error> {
        let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
        let flags = LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 };
        // SAFETY: the definition takes over the name, and the JIT the definition.
        check(unsafe {
            let mut pair = LLVMOrcCSymbolMapPair {
                Name: LLVMOrcLLJITMangleAndIntern(self.jit, c_string(symbol).as_ptr()),
                Sym: LLVMJITEvaluatedSymbol { Address: address as u64, Flags: flags },
            };
            let definition = LLVMOrcAbsoluteSymbols(&mut pair, 1);
            LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.jit), definition)
        })
    }

    /// The address of an exported symbol, valid while `self` lives.
    pub fn address(&self, symbol: &str) -> Result<usize, Error> {
        let mut address = 0;
        check(ffi!(LLVMOrcLLJITLookup(self.jit, &mut address, c_string(symbol).as_ptr())))?;
        Ok(address as usize)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // SAFETY: the JIT is ours. A failure to unmap only leaks.
        let _ = check(unsafe { LLVMOrcDisposeLLJIT(self.jit) });
    }
}

fn check(error: LLVMErrorRef) -> Result<(), Error> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: reading the message consumes the error, and the message is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = lent_c_string(message);
        LLVMDisposeErrorMessage(message);
        Err(Error::Refused(text))
    }
}
