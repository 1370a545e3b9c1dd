//! What becomes of code that needs LDS and that only another module could call.
//!
//! No kernel here reserves anything for it, so it has no address to use. A library, in which no
//! kernel needs LDS, keeps such code as it is until it has been linked. Elsewhere that would leave
//! the back end with placed and unplaced variables, so the code is made unusable: it is hidden, and
//! if its address is still exported it traps.

use lanefold_llvm::{Function, Global, Module};
use rustc_hash::FxHashSet;

use crate::analysis::references::{Users, closure, is_used_list};

/// The symbols that other modules can name, less the `hidden` ones, and all that those refer to.
pub fn exported<'m>(module: &'m Module, hidden: &[Function<'m>]) -> FxHashSet<Global<'m>> {
    let hidden = hidden.iter().map(|function| function.global());
    let hidden: FxHashSet<_> =
        Users::of(hidden.clone()).aliases.into_iter().chain(hidden).collect();
    let is_exported =
        |it: &Global<'m>| !it.is_local() && !is_used_list(*it) && !hidden.contains(it);
    closure(module.globals().into_iter().filter(is_exported), |_| Vec::new())
}
