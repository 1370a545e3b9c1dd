//! Changes what a function takes, and what it may assume of that.

use lanefold_llvm::{Function, Inst, Module, Opcode, Type};

/// Moves a function's name, body and attributes to a new one of another type. `origins` has, for the
/// new parameters in turn, the old one that each takes over from, if any does.
///
/// The caller must replace the uses of the other old parameters and of the old function, and erase it.
pub fn successor<'m>(
    old: Function<'m>,
    ty: Type<'m>,
    origins: impl IntoIterator<Item = Option<usize>>,
) -> Function<'m> {
    let (name, old_params) = (old.name(), old.params());
    old.set_name("");
    let new = old.module().add_function(&name, ty);
    new.set_linkage(old.linkage());
    new.set_calling_convention(old.calling_convention());
    new.attributes().extend(old.attributes());
    for (position, (param, origin)) in new.params().into_iter().zip(origins).enumerate() {
        let Some(index) = origin else { continue };
        new.param_attributes(position).extend(old.param_attributes(index));
        param.set_name(&old_params[index].name());
        old_params[index].replace_uses_with(param);
    }
    new.take_body(old);
    new
}

/// The first call that does not fit the function's parameters one by one.
pub fn irregular_call(function: Function<'_>) -> Option<Inst<'_>> {
    let ty = function.value_type();
    let is_irregular =
        |call: &Inst| ty.is_variadic() || call.called_type() != ty || call.opcode() != Opcode::Call;
    function.calls().into_iter().find(is_irregular)
}

/// Replaces a function with one that also takes a context, through which it may write and return early. The
/// calls, of which none may be [irregular](irregular_call), pass poison for that.
pub fn append_context<'m>(old: Function<'m>, context: &[Type<'m>]) -> Function<'m> {
    const OUTDATED: [&str; 4] = ["memory", "willreturn", "noreturn", "speculatable"];
    let (ty, calls) = (old.value_type(), old.calls());
    let extended = ty.return_type().function(&[&ty.params(), context].concat());
    let new = successor(old, extended, (0..ty.params().len()).map(Some));
    new.internalize();
    OUTDATED.into_iter().for_each(|promise| new.attributes().remove(promise));
    for call in calls {
        let args = call.args().into_iter().chain(context.iter().map(|ty| ty.poison()));
        let call = call.replace_call(new, &Vec::from_iter(args));
        call.attributes().clear();
        call.result_attributes().clear();
        (0..ty.params().len())
            .for_each(|index| call.param_attributes(index).extend(old.param_attributes(index)));
    }
    old.erase();
    new
}

/// It is usual to broadcast a variable that only the source has set. The promise that an argument is
/// defined would let the optimiser take every work-item for the source.
pub fn allow_unset_arguments(module: &Module) {
    for function in module.functions() {
        (0..function.params().len()).for_each(|at| function.param_attributes(at).remove("noundef"));
        for call in function.insts().into_iter().filter(|inst| inst.is_call()) {
            (0..call.args().len()).for_each(|at| call.param_attributes(at).remove("noundef"));
        }
    }
}
