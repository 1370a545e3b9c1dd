//! The built-ins that only the CPU back end can supply. The rest come from the library.

mod atomics;
mod enqueue;
mod global_ids;
mod heap;
pub(crate) mod images;
mod overloads;
mod printf;
mod queries;
mod spaces;

use lanefold_ir::edit::define_as;
use lanefold_ir::{Builtin, ImageFunction};
use lanefold_llvm::Module;

pub use enqueue::lower_enqueues;
pub use global_ids::recognise_global_ids;
pub use heap::use_device_heap;
pub(crate) use overloads::describe_processor;
pub use overloads::{derive_overloads, tell_library};
pub(crate) use printf::lower_printf;
pub(crate) use queries::replace_placeholders;

/// Gives a body to each of them that is declared. Linking a library may declare more.
pub fn define(module: &Module, sub_group_size: u32) {
    use Builtin::*;
    for function in module.functions() {
        let Some(builtin) = Builtin::of(function) else { continue };
        match builtin {
            WorkItem(..) | LocalLinearId | GlobalLinearId | Barrier | Fence => {
                define_as(function, |b, function| queries::emit(builtin, b, function))
            }
            Atomic(atomic) => define_as(function, |b, function| atomics::emit(atomic, b, function)),
            AddressSpace(question) => {
                define_as(function, |b, function| spaces::emit(question, b, function))
            }
            CrossLane(operation, size) => define_as(function, |b, function| {
                let result = operation.call(b, size.unwrap_or(sub_group_size), &function.params());
                b.ret(Some(result).filter(|result| !result.ty().is_void()));
            }),
            Image(_) => ImageFunction::reserve(function),
            // The library defines the first two, and the others are lowered where they are called.
            SubGroupQuery | Collective(_) | Print | Trap | Intrinsic(_) => {}
        }
    }
}
