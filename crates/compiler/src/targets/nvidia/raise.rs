//! Readies IR that was made for an NVIDIA GPU for the CPU's pipeline, which is how the GPU passes are
//! tested by execution. Kernels get their names and parameters back, and the rest stays as it is.

use lanefold_abi::ptx::MAX_BLOCK_THREADS;
use lanefold_ir::names::symbol::INTERNAL_PREFIX;
use lanefold_ir::{Arch, Triple, space};
use lanefold_llvm::{Function, Inst, Module, Opcode, Value};

use super::entry::{self, GET_WORK_DIM, IS_DIMENSIONS, IS_OFFSET, LOCAL_ARGUMENTS, SOURCE_NAME};
use super::{inline_ptx, printf};
use crate::frontends::conversions;
use crate::toolchain::library;

pub(crate) fn raise(module: &Module) {
    if Arch::of(module) != Some(Arch::Nvptx) {
        return;
    }
    // OpenCL C for the CPU has a triple with no vendor, and its conversions stay the CPU's.
    if Triple::parse(&module.triple()).vendor == "nvidia" {
        conversions::saturate_as_ptx(module);
    }
    inline_ptx::drop_cache_operators(module);
    printf::raise(module);
    for intrinsic in module.functions().into_iter().filter(|it| it.intrinsic_name().is_some()) {
        let symbol = format!("{INTERNAL_PREFIX}{}", intrinsic.name());
        if library::CPU.defines(&symbol) {
            intrinsic.merge_into(module.add_function(&symbol, intrinsic.value_type()).global());
        }
    }
    // The definition that the pipeline has given it is in the way of the CPU's.
    if module.kernels().iter().any(|kernel| kernel.attributes().has(SOURCE_NAME)) {
        module.function(GET_WORK_DIM).inspect(|own| own.set_name("read_dimensions"));
    }
    for kernel in module.kernels() {
        if let Some(name) = kernel.attributes().text(SOURCE_NAME) {
            kernel.set_name(&name);
            // The optimiser has counted on the GPU's limit.
            if !kernel.attributes().has("nvvm.maxntid") {
                kernel.attributes().set_text("nvvm.maxntid", &MAX_BLOCK_THREADS.to_string());
            }
            restore_params(kernel);
        }
    }
}

fn restore_params(kernel: Function) {
    let (module, params) = (kernel.module(), kernel.params());
    let (word, address) = (module.int_type(32), module.int_type(64));
    let is = |attribute, index: usize| {
        kernel.param_attributes(index).has(attribute) && params[index].ty() == word
    };
    if !(0..params.len()).any(|index| is(IS_OFFSET, index) || is(IS_DIMENSIONS, index)) {
        return;
    }
    let count = params.len() - usize::from(is(IS_DIMENSIONS, params.len() - 1));
    let ty = |index| {
        if is(IS_OFFSET, index) { module.pointer_type(space::LOCAL) } else { params[index].ty() }
    };
    entry::retype(kernel, &(0..count).map(ty).collect::<Vec<_>>(), |b, new, index| {
        if index == count {
            let query = module.declare(GET_WORK_DIM, word.function(&[]));
            return b.call_pointer(word.function(&[]), query.value(), &[]).value();
        }
        let (offset, pointer) = (params[index], new.params()[index]);
        // Where no local argument is used, the optimiser has deleted their start.
        let Some(start) = module.variable(LOCAL_ARGUMENTS) else { return word.zero() };
        // With the argument as their base, the sanitizer knows which object accesses belong to.
        for address in offset.users().into_iter().flat_map(|widened| widened.users()) {
            if is_plain_offset(address, start.value()) {
                address.replace_with(pointer);
            }
        }
        let [at, start] = [pointer, start.value()].map(|it| b.cast(Opcode::PtrToInt, it, address));
        b.resize(b.sub(at, start), word, false)
    });
}

fn is_plain_offset<'m>(address: Inst<'m>, start: Value<'m>) -> bool {
    address.opcode() == Opcode::GetElementPtr
        && address.operand_count() == 2
        && address.indexed_type().size() == 1
        && address.operand(0) == start
        && address.operand(1).operation() == Some(Opcode::ZExt)
}
