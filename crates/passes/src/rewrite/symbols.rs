//! Removes symbols from a module, with what would dangle without them.

use lanefold_llvm::{Block, Builder, Function, Global, Linkage, Module, TypeKind, Value, Variable};
use rustc_hash::FxHashSet;

use crate::analysis::references::{Users, is_list, symbols_in};

/// Deletes symbols, their aliases, and their entries in LLVM's lists.
pub fn delete<'m>(module: &'m Module, symbols: impl IntoIterator<Item = Global<'m>>) {
    let mut dead: Vec<_> = symbols.into_iter().collect();
    if dead.is_empty() {
        return;
    }
    dead.extend(Users::of(dead.iter().copied()).aliases);
    unlist(module, &dead);
    module.erase_globals(&dead);
    for global in module.globals() {
        if global.metadata("associated").is_some_and(|node| node.operand(0).is_none()) {
            global.set_metadata("associated", None);
        }
    }
}

/// Replaces the aliases of some symbols with what they stand for, and deletes them.
pub fn resolve_aliases<'m>(module: &'m Module, symbols: impl IntoIterator<Item = Global<'m>>) {
    let aliases = Users::of(symbols).aliases;
    unlist(module, &aliases);
    for alias in &aliases {
        alias.replace_uses_with(alias.operand(0));
    }
    module.erase_globals(&aliases);
}

/// Takes the entries that reference some symbols out of `llvm.used`, `llvm.global_ctors` and their
/// like. A list that becomes empty is deleted.
pub fn unlist<'m>(module: &'m Module, symbols: &[Global<'m>]) {
    let symbols: FxHashSet<_> = symbols.iter().copied().collect();
    let stays = |entry: &Value<'m>| {
        let referenced = entry.as_global().map_or_else(|| symbols_in(*entry), |it| vec![it]);
        !referenced.iter().any(|symbol| symbols.contains(symbol))
    };
    for list in module.variables().into_iter().filter(|list| is_list(list.global())) {
        let Some(entries) = list.initializer() else { continue };
        let kept: Vec<_> = entries.operands().filter(stays).collect();
        if kept.len() < entries.operand_count() {
            replace_list(list, &kept);
        }
    }
}

fn replace_list<'m>(list: Variable<'m>, entries: &[Value<'m>]) {
    let (name, section) = (list.name(), list.section());
    let TypeKind::Array(entry_type, _) = list.value_type().kind() else { return };
    list.set_name("");
    if !entries.is_empty() {
        let ty = entry_type.array(entries.len() as u64);
        let shorter = list.module().add_variable(&name, ty, list.address_space());
        shorter.set_initializer(Some(ty.const_aggregate(entries)));
        shorter.set_linkage(Linkage::Appending);
        shorter.set_section(&section);
        shorter.move_before(list);
    }
    list.erase();
}

/// Hides symbols from other modules, under all their names.
pub fn hide<'m>(symbols: impl IntoIterator<Item = Global<'m>> + Clone) {
    let aliases = Users::of(symbols.clone()).aliases;
    symbols.into_iter().chain(aliases).filter(|it| !it.is_local()).for_each(Global::internalize);
}

/// Replaces the body of a function with a trap.
pub fn make_trap(function: Function) {
    let blocks = function.blocks();
    let builder = Builder::at_end(function.append_block(""));
    builder.intrinsic("llvm.trap", function.module().void_type(), &[]);
    builder.unreachable();
    Block::erase_all(&blocks);
    // With these, the optimiser could drop a call.
    for promise in ["willreturn", "memory", "speculatable"] {
        function.attributes().remove(promise);
    }
}

/// Adds a private constant whose address is of no significance.
pub fn define_constant<'m>(name: &str, value: Value<'m>, space: u32) -> Variable<'m> {
    let constant = define(name, Linkage::Private, value, space);
    constant.set_read_only();
    constant.set_unnamed_address();
    constant
}

/// Adds a variable with this initial value.
pub fn define<'m>(name: &str, linkage: Linkage, value: Value<'m>, space: u32) -> Variable<'m> {
    let variable = value.module().add_variable(name, value.ty(), space);
    variable.set_initializer(Some(value));
    variable.set_linkage(linkage);
    variable
}
