//! Finds the kernels in IR from any of OpenCL's front ends.

use lanefold_ir::names::metadata::ARG_ACCESS;
use lanefold_llvm::{CallingConvention, Function, Metadata, Module};
use rustc_hash::FxHashSet;

/// The definitions that are marked as OpenCL kernels, in any of the ways that clang and PoCL have,
/// in the module's order.
pub fn opencl_kernels(module: &Module) -> Vec<Function<'_>> {
    let listed: FxHashSet<_> = match module.named_metadata("opencl.kernels") {
        Some(entries) => entries.into_iter().filter_map(listed_function).collect(),
        None => {
            let entries = module.named_metadata("pocl_meta").unwrap_or_default();
            entries.into_iter().filter_map(named_function).collect()
        }
    };
    let is_kernel = |function: &Function| {
        let is_marked = function.calling_convention() == CallingConvention::SPIR_KERNEL
            || function.metadata(ARG_ACCESS).is_some()
            || listed.contains(function);
        is_marked && !function.is_declaration() && function.metadata("pocl_generated").is_none()
    };
    module.functions().into_iter().filter(is_kernel).collect()
}

fn listed_function(entry: Metadata<'_>) -> Option<Function<'_>> {
    entry.operand(0)?.as_constant()?.strip_casts().as_function()
}

fn named_function(entry: Metadata<'_>) -> Option<Function<'_>> {
    let text = |index| entry.operand(index)?.as_text();
    entry.module().function(&text(1).filter(|_| text(0).as_deref() == Some("KernelName"))?)
}
