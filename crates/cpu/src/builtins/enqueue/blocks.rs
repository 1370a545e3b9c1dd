//! The kernels that run blocks.
//!
//! One takes the block's context, then its local pointers. If the block uses images, which it can
//! only have captured, the kernel also takes the images of the launch that started it all. It has
//! as many of each shape as any kernel of the program, so that a captured handle means the same.

use lanefold_abi::{ParamKind, Shape, Signature};
use lanefold_ir::names::metadata;
use lanefold_ir::space::{GLOBAL, LOCAL};
use lanefold_ir::{Builtin, edit};
use lanefold_llvm::{CallingConvention, Function, Global, Module, Opcode};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::references::closure;

/// Clang wraps each enqueued block in a kernel, which is not for the host to see.
pub(super) fn demote_clang_kernels(module: &Module, kernels: &mut Vec<Signature>) {
    let is_clangs = |kernel: &mut Signature| {
        kernel.name.contains("_block_invoke")
            && kernel.name.ends_with("_kernel")
            && !kernel.params.iter().any(|param| param.has_source_type)
    };
    for kernel in kernels.extract_if(.., is_clangs).filter_map(|it| module.function(&it.name)) {
        kernel.set_calling_convention(CallingConvention::C);
    }
}

pub(super) fn make_kernel(block: Function, kernels: &[Signature]) -> Result<Signature, Diagnostic> {
    let (module, params) = (block.module(), block.value_type().params());
    if params.iter().any(|param| param.address_space().is_none()) {
        let message = "a block that is enqueued can take only pointers to local memory";
        return Err(Diagnostic::error(message).within(block));
    }
    let mut spelled = vec![(GLOBAL, "void*")];
    spelled.extend(params.iter().skip(1).map(|_| (LOCAL, "void*")));
    spelled.extend(inherited_images(block, kernels).map(|shape| (GLOBAL, shape.type_name())));

    let types: Vec<_> = spelled.iter().map(|&(space, _)| module.pointer_type(space)).collect();
    let name = format!("{}.block", block.name());
    let kernel = module.add_function(&name, module.void_type().function(&types));
    kernel.set_calling_convention(CallingConvention::SPIR_KERNEL);
    kernel.attributes().set_text("uniform-work-group-size", "false");
    // The context is the runtime's own copy.
    ["noalias", "readonly"].into_iter().for_each(|promise| kernel.param_attributes(0).add(promise));
    let names: Vec<_> = spelled.iter().map(|(_, name)| module.metadata_text(name)).collect();
    kernel.set_metadata(metadata::ARG_BASE_TYPE, Some(module.metadata_node(&names)));

    let b = edit::start_function(kernel);
    let fit = |(param, ty)| b.cast(Opcode::AddrSpaceCast, param, ty);
    let args: Vec<_> = kernel.params().into_iter().zip(params).map(fit).collect();
    if block.calling_convention().is_kernel() {
        block.set_calling_convention(CallingConvention::C);
    }
    b.call(block, &args).set_calling_convention(block.calling_convention());
    b.ret(None);
    Ok(Signature { is_block: true, ..crate::signature::signature_of(kernel)? })
}

fn inherited_images(block: Function, kernels: &[Signature]) -> impl Iterator<Item = Shape> {
    let is_built_in = |symbol: &Global| {
        matches!(symbol.as_function().and_then(Builtin::of), Some(Builtin::Image(_)))
    };
    let uses_images = closure([block.global()], |_| Vec::new()).iter().any(is_built_in);
    Shape::ALL.into_iter().filter(move |_| uses_images).flat_map(move |wanted| {
        let count = |kernel: &Signature| {
            let kinds = kernel.params.iter().map(|param| param.kind);
            kinds
                .filter(|it| matches!(*it, ParamKind::Image { shape, .. } if shape == wanted))
                .count()
        };
        std::iter::repeat_n(wanted, kernels.iter().map(count).max().unwrap_or(0))
    })
}
