//! The built-ins that only the CPU back end can supply. The rest come from the library.

mod atomics;
mod exchanges;
mod heap;
mod mangling;
mod overloads;
mod printf;
mod queries;
mod spaces;

use lanefold_llvm::{Builder, Function, Module};

pub(crate) use exchanges::{Exchange, sub_group_size};
pub use heap::use_device_heap;
pub(crate) use overloads::describe_processor;
pub use overloads::{derive_overloads, tell_library};
pub(crate) use printf::{CALLS_HOST, lower_printf};
pub(crate) use queries::{Query, group_address, replace_placeholders};

use crate::emit;
use mangling::Name;

/// Gives a body to each declared work-item query, barrier, fence and atomic operation, in whichever
/// dialect. Linking a library may declare more of them.
pub fn define(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let symbol = function.name();
        let name = Name::of(&symbol);
        if let Some(meaning) = queries::meaning(name.base, function) {
            define_as(function, |builder, function| meaning.emit(builder, function));
        } else if let Some(operation) = atomics::Operation::named(name, function) {
            define_as(function, |builder, function| operation.emit(builder, function));
        } else if let Some((exchange, size)) = Exchange::named(name.base, function) {
            define_as(function, |builder, function| {
                let result = exchange.call(builder, size, &function.params());
                builder.ret(Some(result).filter(|result| !result.ty().is_void()));
            });
        } else if let Some(question) = spaces::Question::named(name.base, function) {
            define_as(function, |builder, function| question.emit(builder, function));
        } else {
            crate::images::reserve(function);
        }
    }
}

/// Whether it is a declaration of one of OpenCL's atomic functions.
pub(crate) fn is_atomic_function(function: Function) -> bool {
    function.is_declaration()
        && atomics::Operation::named(Name::of(&function.name()), function).is_some()
}

/// Replaces the declaration, whose attributes would not hold for the body and which may be an
/// intrinsic.
pub(crate) fn define_as<'m>(
    declaration: Function<'m>,
    body: impl FnOnce(&Builder<'m>, Function<'m>),
) {
    let name = format!("lanefold.builtin.{}", declaration.name());
    let definition = declaration.module().add_function(&name, declaration.value_type());
    definition.set_calling_convention(declaration.calling_convention());
    body(&emit::start_function(definition), definition);
    emit::mark_inline(definition);
    declaration.replace_uses_with(definition.value());
    declaration.erase();
}
