//! The order of direct calls.

use lanefold_llvm::{Function, Inst};

use super::graph::post_order;

/// What a function calls directly, once for each call.
pub fn callees(function: Function<'_>) -> impl Iterator<Item = Function<'_>> {
    function.insts().into_iter().filter_map(Inst::callee)
}

/// The roots and all that they call, at any depth. Each function comes after its callees, except those
/// through which it recurses.
pub fn callees_first<'m>(roots: impl IntoIterator<Item = Function<'m>>) -> Vec<Function<'m>> {
    post_order(roots, callees)
}
