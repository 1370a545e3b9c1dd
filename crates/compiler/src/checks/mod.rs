//! What every pipeline refuses, in words that name the source.

pub mod size_limits;
pub mod sub_group_size;
pub mod undefined;

use lanefold_llvm::Module;

use crate::Error;

/// Blames a step of ours that has broken the IR, before LLVM trips over it.
pub(crate) fn verify_after(step: &str, module: &Module) -> Result<(), Error> {
    module.verify().map_err(|cause| Error::Bug(format!("{step} left invalid IR: {cause}")))
}
