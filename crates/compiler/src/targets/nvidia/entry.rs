//! Makes kernels entries that CUDA's driver can launch.
//!
//! ```text
//! kernel void k(local float *tile)   =>   .entry k(.u32 offset_of_tile, .u32 dimensions)
//! ```
//!
//! A launch has one block of dynamic shared memory, so a local pointer becomes an offset into that. It
//! has no number of dimensions, so a kernel that asks for it gets one more parameter.

use lanefold_abi::ALIGNMENT;
use lanefold_abi::ptx::MAX_BLOCK_THREADS;
use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_ir::names::{attribute, metadata};
use lanefold_ir::{Patterns, space};
use lanefold_llvm::{Builder, CallingConvention, Function, Module, Type, Value, Variable};
use lanefold_passes::analysis::launch_bounds::LaunchBounds;
use lanefold_passes::analysis::references::closure;
use lanefold_passes::rewrite::prototype::successor;
use lanefold_passes::rewrite::symbols::unlist;

use crate::targets::gpu::local_memory::add_shared;

/// Marks a kernel that has been adapted. Its value is the kernel's name in the source.
pub(super) const SOURCE_NAME: &str = "lanefold-ptx-kernel";
/// Marks a parameter that is an offset into [`LOCAL_ARGUMENTS`].
pub(super) const IS_OFFSET: &str = "lanefold-local-offset";
/// Marks the parameter that holds the number of dimensions.
pub(super) const IS_DIMENSIONS: &str = "lanefold-dimensions";
/// The variable at the start of dynamic shared memory.
pub(super) const LOCAL_ARGUMENTS: &str = "lanefold_local_arguments";
pub(super) const GET_WORK_DIM: &str = "_Z12get_work_dimv";

const RESERVED_NAMES: [&str; 5] = ["_", "$", "WARP_SZ", "function_name", "inlined_at"];

const KERNEL_METADATA: [&str; 9] = [
    metadata::ARG_ACCESS,
    metadata::ARG_SPACE,
    metadata::ARG_BASE_TYPE,
    metadata::ARG_NAME,
    metadata::ARG_TYPE,
    metadata::ARG_QUALIFIERS,
    metadata::REQUIRED_SIZE,
    metadata::ARG_MEMBERS,
    metadata::ARG_POINTEE_SIZE,
];

pub(super) fn adapt_kernels(module: &Module) {
    let dimensions = define_work_dim(module);
    for function in module.functions() {
        if !function.is_kernel() {
            function.set_calling_convention(CallingConvention::C);
        }
        // Clang keeps a kernel's body from being inlined, as it does the kernel.
        if function.name().starts_with(KERNEL_BODY_PREFIX) && !function.is_declaration() {
            function.attributes().remove("noinline");
            function.attributes().add("alwaysinline");
        }
    }
    let calls = module.insts().filter(|inst| inst.is_call());
    calls.for_each(|call| call.set_calling_convention(CallingConvention::C));
    let mut fresh = module.kernels();
    fresh.retain(|kernel| !kernel.attributes().has(SOURCE_NAME));
    // Being listed as used would count as a call.
    unlist(module, &fresh.iter().map(|kernel| kernel.global()).collect::<Vec<_>>());

    fresh.iter().copied().for_each(split_off_callee);
    for kernel in fresh {
        describe(kernel);
        let reached = closure([kernel.global()], |_| Vec::new());
        adapt_params(kernel, dimensions.filter(|variable| reached.contains(&variable.global())));
    }
}

/// `get_work_dim` reads a shared variable, to which each thread has first written the same number.
fn define_work_dim(module: &Module) -> Option<Variable<'_>> {
    let word = module.int_type(32);
    let query = module.function(GET_WORK_DIM).filter(|it| it.is_declaration())?;
    let variable =
        (query.value_type() == word.function(&[])).then(|| add_shared("dimensions", word))?;
    let b = Builder::at_end(query.append_block(""));
    b.ret(Some(b.read(word, variable.value())));
    query.set_metadata("dbg", None);
    query.attributes().clear();
    query.users().into_iter().for_each(|call| call.attributes().remove("memory"));
    Some(variable)
}

/// An entry cannot be called.
fn split_off_callee(kernel: Function) {
    kernel.drop_dead_constant_users();
    if kernel.is_used() {
        let callee = kernel.duplicate();
        callee.set_calling_convention(CallingConvention::C);
        kernel.replace_uses_with(callee.value());
    }
}

fn describe(kernel: Function) {
    kernel.set_calling_convention(CallingConvention::PTX_KERNEL);
    kernel.attributes().set_text(SOURCE_NAME, &kernel.name());
    kernel.attributes().set_text(attribute::UNIFORM_GROUPS, "true");
    let bounds = LaunchBounds::of(kernel);
    bounds.enforce(kernel);
    if bounds.required_size.is_none() && bounds.max_threads > Some(MAX_BLOCK_THREADS) {
        kernel.attributes().set_text("nvvm.maxntid", &MAX_BLOCK_THREADS.to_string());
    }
}

fn adapt_params<'m>(old: Function<'m>, dimensions: Option<Variable<'m>>) {
    let (module, word) = (old.module(), old.module().int_type(32));
    let is_local = |param: Value| param.ty().address_space() == Some(space::LOCAL);
    if dimensions.is_none() && !old.params().into_iter().any(is_local) {
        return;
    }
    let types =
        old.params().into_iter().map(|param| if is_local(param) { word } else { param.ty() });
    let types: Vec<_> = types.chain(dimensions.map(|_| word)).collect();
    let kernel = retype(old, &types, |b, new, index| {
        new.param_attributes(index).add(IS_OFFSET);
        let offset = b.resize(new.params()[index], module.int_type(64), false);
        b.offset(local_arguments(module).value(), offset)
    });
    if let Some(variable) = dimensions {
        let last = types.len() - 1;
        kernel.param_attributes(last).add(IS_DIMENSIONS);
        Builder::at_start(kernel).store(kernel.params()[last], variable.value());
    }
}

fn local_arguments(module: &Module) -> Variable<'_> {
    module.variable(LOCAL_ARGUMENTS).unwrap_or_else(|| {
        let variable =
            module.add_variable(LOCAL_ARGUMENTS, module.int_type(8).array(0), space::LOCAL);
        variable.set_alignment(ALIGNMENT);
        variable
    })
}

/// Replaces a kernel by one with other parameters. `stand_in` computes each old parameter, by its
/// index, that has changed its type or is gone.
pub(super) fn retype<'m>(
    old: Function<'m>,
    params: &[Type<'m>],
    stand_in: impl Fn(&Builder<'m>, Function<'m>, usize) -> Value<'m>,
) -> Function<'m> {
    let old_params = old.params();
    let is_kept =
        |index: usize| old_params.get(index).map(|it| it.ty()) == params.get(index).copied();
    let origins = (0..params.len()).map(|index| is_kept(index).then_some(index));
    let new = successor(old, old.module().void_type().function(params), origins);
    KERNEL_METADATA.into_iter().for_each(|kind| new.set_metadata(kind, old.metadata(kind)));
    let b = Builder::at_start(new);
    for (index, param) in old_params.iter().enumerate().filter(|&(index, _)| !is_kept(index)) {
        new.params().get(index).inspect(|successor| successor.set_name(&param.name()));
        param.replace_uses_with(stand_in(&b, new, index));
    }
    old.merge_into(new.global());
    new
}

/// PTX's names are like C's, which `sum<float,256>` is not.
pub(super) fn make_names_valid(module: &Module) {
    let is_allowed =
        |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '$';
    for symbol in module.globals().into_iter().filter(|it| !it.name().starts_with("llvm.")) {
        let name = symbol.name();
        let mut valid = name.replace(|letter| !is_allowed(letter), "_");
        if valid.starts_with(|it: char| it.is_ascii_digit()) || RESERVED_NAMES.contains(&&*valid) {
            valid.insert_str(0, "__");
        }
        if valid != name {
            // LLVM would set a number off with a dot.
            while module.global(&valid).is_some() {
                valid.push('_');
            }
            symbol.set_name(&valid);
        }
    }
}
