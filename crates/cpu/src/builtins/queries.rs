//! Work-item queries, barriers and fences: OpenCL's, AMD's, NVIDIA's and the placeholder globals.
//! All come down to the few [`Query`] functions, which binding a kernel resolves.

use lanefold_ir::{Builtin, Placeholder, Query};
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Ordering, Value};

/// The body of a work-item function, barrier or fence.
pub(super) fn emit<'m>(builtin: Builtin, b: &Builder<'m>, function: Function<'m>) {
    let ask = |query: Query, dimension: u8| query.ask(b, b.module().const_i32(dimension.into()));
    let linearise = |id: &dyn Fn(u8) -> Value<'m>, size: Query| {
        [1, 0].into_iter().fold(id(2), |outer, d| b.add(b.mul(outer, ask(size, d)), id(d)))
    };
    let answer = match builtin {
        Builtin::WorkItem(query, Some(dimension)) => ask(query, dimension),
        Builtin::WorkItem(query, None) => query.ask(b, function.params()[0]),
        Builtin::LocalLinearId => linearise(&|d| ask(Query::LocalId, d), Query::LocalSize),
        Builtin::GlobalLinearId => {
            let id = |d| b.sub(ask(Query::GlobalId, d), ask(Query::GlobalOffset, d));
            linearise(&id, Query::GlobalSize)
        }
        Builtin::Barrier => ask(Query::Barrier, 0),
        _ => b.fence(Ordering::SequentiallyConsistent).value(),
    };
    let result = function.value_type().return_type();
    b.ret((!result.is_void()).then(|| match result.address_space() {
        Some(_) => b.cast(Opcode::IntToPtr, answer, result),
        None => b.resize(answer, result, false),
    }));
}

/// Turns plain loads of the placeholder globals into queries. Any other use is left to be reported.
pub(crate) fn replace_placeholders(module: &Module) {
    for (name, placeholder) in Placeholder::ALL {
        let Some(variable) = module.variable(name) else { continue };
        let (query, dimension) = match placeholder {
            Placeholder::LocalId(dimension) => (Query::LocalId, dimension),
            Placeholder::LocalSize(dimension) => (Query::LocalSize, dimension),
            Placeholder::GlobalId(dimension) => (Query::GlobalId, dimension),
            Placeholder::GroupId(dimension) => (Query::GroupId, dimension),
            Placeholder::GroupCount(dimension) => (Query::GroupCount, dimension),
            Placeholder::GlobalOffset(dimension) => (Query::GlobalOffset, dimension),
            Placeholder::Dimensions => (Query::Dimensions, 0),
            Placeholder::SubGroupSize | Placeholder::GlobalsBuffer => continue,
        };
        let is_read = |user: &Inst| user.opcode() == Opcode::Load && user.ty().int_bits().is_some();
        for load in variable.users().into_iter().filter(is_read) {
            let builder = Builder::before(load);
            let answer = query.ask(&builder, module.const_i32(dimension.into()));
            load.replace_with(builder.resize(answer, load.ty(), false));
        }
    }
}
