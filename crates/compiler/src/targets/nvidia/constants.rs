//! Moves OpenCL's constant memory to global memory, where the GPU's own cannot serve.
//!
//! The GPU's has 64 KiB, and no buffer can lie in it. A function may be given a pointer to a buffer
//! or to a variable, so either all constant data moves or none does.

use lanefold_ir::space;
use lanefold_llvm::Module;

use crate::Error;

const BANK_BYTES: u64 = 64 << 10;

pub(super) fn move_to_global_memory(module: &mut Module) -> Result<(), Error> {
    let mut has_buffers = false;
    for kernel in module.kernels() {
        for (index, param) in kernel.params().into_iter().enumerate() {
            if param.ty().address_space() == Some(space::CONSTANT) {
                // Nothing writes there, so loads may go through the read-only cache.
                kernel.param_attributes(index).add("noalias");
                has_buffers = true;
            }
        }
    }
    let variables =
        module.variables().into_iter().filter(|it| it.address_space() == space::CONSTANT);
    let sized = variables.filter(|variable| variable.value_type().is_sized());
    let bytes =
        sized.map(|it| it.value_type().size() + it.alignment()).fold(0, u64::saturating_add);
    if has_buffers || bytes > BANK_BYTES {
        module.replace_address_space(space::CONSTANT, space::GLOBAL)?;
    }
    Ok(())
}
