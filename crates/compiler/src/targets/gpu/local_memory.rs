//! Local memory that the compiler adds to a program.

use lanefold_ir::names::symbol;
use lanefold_ir::space;
use lanefold_llvm::{Builder, Linkage, Module, Type, Variable};
use lanefold_passes::rewrite::symbols;

/// A group has at most 1024 work-items, and a sub-group at least 32.
const MAX_SUB_GROUPS: u64 = 32;

/// Defines the room that the library's collectives ask for: a result, and a total for each sub-group.
pub(crate) fn define_scratch(module: &Module) {
    let Some(function) = module.function(symbol::SCRATCH) else { return };
    let ty = module.int_type(64).array(1 + MAX_SUB_GROUPS);
    let expected = module.pointer_type(space::LOCAL).function(&[]);
    if function.is_declaration() && function.value_type() == expected {
        let room = add_shared("collectives", ty);
        Builder::at_end(function.append_block("")).ret(Some(room.value()));
        function.attributes().add("alwaysinline");
    }
}

pub(crate) fn add_shared<'m>(name: &str, ty: Type<'m>) -> Variable<'m> {
    let variable = symbols::define(name, Linkage::Internal, ty.undef(), space::LOCAL);
    variable.set_alignment(ty.alignment());
    variable
}
