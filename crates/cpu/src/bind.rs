//! Specialises a flattened kernel for one variant: its queries become parameters and constants.

use std::mem::offset_of;

use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};

use crate::Variant;
use crate::abi::{Fault, Group};
use crate::builtins::Query;
use crate::emit::{self, Patterns};
use crate::inputs::{self, Input};

/// The name of the bound kernel.
pub const KERNEL: &str = "lanefold.kernel";

/// Replaces the kernel with [`KERNEL`], which takes the [`Input`]s and then the kernel's arguments.
pub fn bind(kernel: Function, variant: &Variant) {
    let module = kernel.module();
    let bound = inputs::declare(module, KERNEL, variant, &kernel.value_type().params());
    let (builder, args) = (emit::start_function(bound), inputs::other_params(bound));
    let call = builder.call(kernel, &args);
    builder.ret(None);
    for index in 0..args.len() {
        let (old, new) =
            (kernel.param_attributes(index), bound.param_attributes(Input::all().count() + index));
        // A struct passed by value is shared by all work-items. Inlining gives each a copy, which
        // the optimiser removes if it knows that the original never changes.
        let promises: &[_] = match old.has("byval") || old.has("byref") {
            true => &["noalias", "readonly"],
            false if old.has("noalias") => &["noalias"],
            false => &[],
        };
        promises.iter().for_each(|promise| new.add(promise));
        old.remove("noalias");
    }
    call.inline().expect("flattening has refused what cannot be inlined");
    kernel.erase();

    for query in Query::ALL.into_iter().filter(|&query| query != Query::Barrier) {
        for call in query.calls(module) {
            call.replace_with(answer(
                &Builder::before(call),
                query,
                call.operand(0),
                bound,
                variant,
            ));
        }
    }
    for inst in bound.insts() {
        if matches!(
            inst.intrinsic_name().as_deref(),
            Some("llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap")
        ) {
            report(&Builder::before(inst), Input::Group.of(bound), Fault::Trap);
            inst.erase();
        }
    }
    return_instead_of_unreachable(bound);
}

/// Records a fault in the group.
pub fn report<'m>(builder: &Builder<'m>, group: Value<'m>, fault: Fault) {
    let field = builder.advance(group, offset_of!(Group, fault) as i64);
    builder.store(builder.module().const_i32(fault as i64), field);
}

/// Some front ends end a work-item with `unreachable`, and the others must still finish.
pub fn return_instead_of_unreachable(function: Function) {
    let ends = function.blocks().into_iter().map(|block| block.terminator());
    for end in ends.filter(|end: &Inst| end.opcode() == Opcode::Unreachable) {
        Builder::before(end).ret(None);
        end.erase();
    }
}

fn answer<'m>(
    b: &Builder<'m>,
    query: Query,
    dimension: Value<'m>,
    bound: Function<'m>,
    variant: &Variant,
) -> Value<'m> {
    let (module, size) = (b.module(), b.module().int_type(64));
    let input = |input: Input| b.resize(input.of(bound), size, false);
    let along = |dimension: usize| match query {
        Query::LocalId if variant.local_size[dimension] == 1 => size.zero(),
        Query::LocalId => input(Input::LocalId(dimension)),
        Query::LocalSize => size.const_int(variant.local_size[dimension].into()),
        Query::GlobalId => input(Input::GlobalId(dimension)),
        Query::GroupId => input(Input::GroupId(dimension)),
        Query::GroupCount => input(Input::GroupCount(dimension)),
        Query::GlobalOffset => input(Input::GlobalOffset(dimension)),
        Query::Dimensions => input(Input::Dimensions),
        Query::Group | Query::Barrier => b.cast(Opcode::PtrToInt, Input::Group.of(bound), size),
    };
    let beyond = size.const_int(matches!(query, Query::LocalSize | Query::GroupCount).into());
    match dimension.as_uint() {
        Some(known @ 0..3) => along(known as usize),
        _ => (0..3).fold(beyond, |other, each| {
            b.select(
                b.icmp(IntPredicate::Eq, dimension, module.const_i32(each as i64)),
                along(each),
                other,
            )
        }),
    }
}
