//! Links the built-in functions, from lanefold's own library.

use lanefold_llvm::{Function, Module};

use super::accuracy::ERROR_BOUND;
use crate::Error;
use crate::frontends::hip;
use crate::toolchain::library;
use crate::toolchain::library::add_library;

/// Adds the built-ins that the module uses, as internal symbols.
pub(super) fn link(module: &mut Module) -> Result<(), Error> {
    // IR from other front ends calls the C library or libdevice, or has intrinsics that would.
    hip::map_to_opencl(module);
    let added = add_library(module, |module| {
        library::NVIDIA.link(module)?;
        lanefold_cpu::tell_library(module, true);
        Ok(())
    })?;
    for inst in added.into_iter().flat_map(Function::insts) {
        // The library's error bounds assume that it divides exactly.
        inst.set_metadata(ERROR_BOUND, None);
        // Clang gives every atomic the system's scope, and OpenCL has none wider than the device here.
        if inst.is_atomic() {
            inst.set_scope("device");
        }
    }
    Ok(())
}
