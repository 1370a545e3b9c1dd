//! Tells the functions that the pass has made unused from those that it found unused.

use lanefold_llvm::{Function, Global, Module};
use rustc_hash::FxHashSet;

use super::origin::Operation;
use crate::Diagnostic;
use crate::analysis::references::{Users, closure, is_used_list};
use crate::rewrite::symbols;

pub struct DeadFunctions<'m> {
    unused_before: Vec<Global<'m>>,
}

impl<'m> DeadFunctions<'m> {
    pub fn before_lowering(module: &'m Module) -> Self {
        let needed = closure(roots(module), |_| Vec::new());
        let mut unused_before = module.globals();
        unused_before.retain(|&global| is_removable(global) && !needed.contains(&global));
        DeadFunctions { unused_before }
    }

    /// What must stay. An unused template need not, since it holds blocks that have no origin.
    pub fn needed(
        &self,
        module: &'m Module,
        templates: &FxHashSet<Function<'m>>,
    ) -> FxHashSet<Global<'m>> {
        let is_template =
            |it: &Global<'m>| it.as_function().is_some_and(|it| templates.contains(&it));
        let already_dead = self.unused_before.iter().copied().filter(|it| !is_template(it));
        closure(roots(module).chain(already_dead), |_| Vec::new())
    }

    /// Deletes the rest, and the three functions of SPIR 2.0. Any use that is left of those is an
    /// error.
    pub fn delete_unused(
        &self,
        module: &'m Module,
        templates: &FxHashSet<Function<'m>>,
    ) -> Vec<Diagnostic> {
        let needed = self.needed(module, templates);
        let globals = module.globals().into_iter();
        symbols::delete(module, globals.filter(|it| is_removable(*it) && !needed.contains(it)));

        let mut operations = module.functions();
        operations.retain(|&function| Operation::of_function(function).is_some());
        let errors: Vec<_> = operations.iter().filter_map(|&it| misuse(it)).collect();
        if errors.is_empty() {
            symbols::delete(module, operations.iter().map(|function| function.global()));
        }
        errors
    }
}

fn is_removable(global: Global) -> bool {
    global.strip_casts().as_function().is_some() && (global.is_local() || global.is_declaration())
}

fn roots(module: &Module) -> impl Iterator<Item = Global<'_>> {
    module.globals().into_iter().filter(|&global| !is_removable(global) && !is_used_list(global))
}

fn misuse(operation: Function) -> Option<Diagnostic> {
    let users = Users::of([operation.global()]);
    let name = operation.name();
    let error =
        Diagnostic::error(format!("'{name}' can only be called, with its SPIR 2.0 signature"));
    match users.insts.first() {
        Some(&user) => Some(error.at(user)),
        None => Some(error.note(format!("'{}' refers to it", users.holders.first()?.name()))),
    }
}
