//! Device-side enqueue, in a program that has been through `lower-blocks`.
//!
//! ```text
//! @__spirv_EnqueueKernel(%queue, ..., @child, %context, 24, 8)
//!   =>  group.request(group, EnqueueKernel, [1, %queue, ..., 0, %context, 24, 8])
//!       define spir_kernel void @child.block(ptr %context) { call @child(%context) }
//! ```
//!
//! Each block that is enqueued becomes a kernel of its own, known by its number. So it is compiled
//! like any other, when it is first launched and for its group size, and recursion is no cycle.

mod blocks;
mod ranges;
mod requests;

use indexmap::IndexSet;
use lanefold_abi::Signature;
use lanefold_ir::Arch;
use lanefold_llvm::Module;
use lanefold_passes::Diagnostic;

/// Lowers the built-ins, and adds the blocks to the end of `kernels`. Unless `explains`, every
/// failure to enqueue has the same code. Calls that OpenCL does not allow are left to be reported.
pub fn lower_enqueues(
    module: &Module,
    kernels: &mut Vec<Signature>,
    explains: bool,
) -> Result<(), Diagnostic> {
    if Arch::of(module) == Some(Arch::Amdgcn) {
        return Ok(());
    }
    blocks::demote_clang_kernels(module, kernels);
    let mut enqueued = IndexSet::new();
    for function in module.declarations() {
        requests::lower_calls(function, &mut enqueued, explains);
        ranges::define(function);
    }
    let blocks = enqueued.into_iter().map(|block| blocks::make_kernel(block, kernels));
    let blocks: Vec<_> = blocks.collect::<Result<_, _>>()?;
    kernels.extend(blocks);
    Ok(())
}
