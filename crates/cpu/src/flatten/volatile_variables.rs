//! Makes private integers plain where nothing could observe that they are `volatile`.
//!
//! Kernels declare an id so to keep a GPU's compiler from holding on to what follows from it. In memory it would
//! lose its stride. Floats stay volatile, which programs use to keep a sum from being reassociated.

use lanefold_llvm::Module;

use crate::analysis::is_plain_variable;

pub(super) fn make_plain(module: &Module) {
    for access in
        module.insts().filter(|it| it.is_volatile() && it.accessed_type().int_bits().is_some())
    {
        if access.address().is_some_and(is_plain_variable) {
            access.set_volatile(false);
        }
    }
}
