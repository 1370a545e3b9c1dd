//! The order of direct calls.

use lanefold_llvm::{Function, Inst};
use rustc_hash::FxHashSet;

/// What a function calls directly, once for each call.
pub fn callees(function: Function<'_>) -> impl Iterator<Item = Function<'_>> {
    function.insts().into_iter().filter_map(Inst::callee)
}

/// The roots and all that they call, at any depth. Each function comes after its callees, except those
/// through which it recurses.
pub fn callees_first<'m>(roots: impl IntoIterator<Item = Function<'m>>) -> Vec<Function<'m>> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for root in roots {
        let mut path = Vec::from_iter(seen.insert(root).then(|| (root, callees(root))));
        while let Some((caller, rest)) = path.last_mut() {
            match rest.find(|&callee| seen.insert(callee)) {
                Some(callee) => path.push((callee, callees(callee))),
                None => {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
    }
    order
}
