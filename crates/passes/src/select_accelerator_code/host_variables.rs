//! Turns the host's variables into declarations, which the loader binds to the host's memory.

use lanefold_llvm::{Global, Linkage, Module, Value, Variable};

use super::Live;
use crate::analysis::references::symbols_in;
use crate::rewrite::symbols;

/// The attachment that lists what a dropped initialiser referenced. Those symbols were live, and
/// without the list another run would find them dead.
const FORMER_REFERENCES: &str = "lanefold.initializer";

pub fn declare_all<'m>(module: &'m Module, live: &Live<'m>) {
    let space = module.globals_address_space();
    let mut variables = module.variables();
    variables.retain(|&variable| variable.address_space() == space && is_the_hosts(variable));
    // An alias cannot point at a declaration.
    symbols::resolve_aliases(module, variables.iter().map(|variable| variable.global()));
    for variable in variables {
        if live.contains(&variable.global()) {
            remember_references(variable, symbols_in(variable.value()));
        }
        declare(variable);
    }
}

fn is_the_hosts(variable: Variable) -> bool {
    !variable.is_read_only()
        && !variable.is_thread_local()
        && variable.linkage() == Linkage::External
}

pub fn declare(variable: Variable) {
    variable.set_initializer(None);
    variable.leave_comdat();
    variable.set_linkage(Linkage::ExternalWeak);
    variable.set_externally_initialized();
}

/// Keeps some symbols live for as long as `holder` is.
pub fn remember_references<'m>(holder: Variable<'m>, referenced: Vec<Global<'m>>) {
    if !referenced.is_empty() {
        let entries: Vec<_> = referenced.iter().map(|symbol| symbol.to_metadata()).collect();
        holder.set_metadata(FORMER_REFERENCES, Some(holder.module().metadata_node(&entries)));
    }
}

/// What [`remember_references`] recorded.
pub fn former_references(holder: Global<'_>) -> Vec<Value<'_>> {
    let entries =
        holder.metadata(FORMER_REFERENCES).map(|node| node.operands()).unwrap_or_default();
    entries.into_iter().filter_map(|entry| entry?.as_constant()).collect()
}
