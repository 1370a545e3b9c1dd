//! Changes what a function takes, and what it may assume of that.

use lanefold_llvm::{Function, Module, Type};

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
