//! The size of a kernel's sub-groups.
//!
//! The library's functions serve every size. They ask for it with a call, which becomes a constant once they are
//! linked with one kernel.

use lanefold_abi::SUB_GROUP_SIZES;
use lanefold_ir::names::metadata::REQUIRED_SUB_GROUP_SIZE;
use lanefold_llvm::{Function, Module};

/// The library's question, to which 0 answers that no size is required.
const QUESTION: &str = "lanefold.required_sub_group_size";

/// The size that a kernel requires, if the CPU has it.
pub fn required_size(kernel: Function) -> Option<u32> {
    let required = *kernel.metadata_integers(REQUIRED_SUB_GROUP_SIZE)?.first()?;
    SUB_GROUP_SIZES.into_iter().find(|&size| u64::from(size) == required)
}

/// Tells the linked library of the [`required_size`].
pub fn tell_library(module: &Module, required: Option<u32>) {
    let calls = module.calls_of(QUESTION);
    for call in calls.into_iter().filter(|call| call.ty().int_bits() == Some(32)) {
        call.replace_with(module.const_i32(required.unwrap_or(0).into()));
    }
}
