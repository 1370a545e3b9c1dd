//! Which symbols name which others, in code, initialisers and nested constants.
//!
//! Constants form a shared graph of any depth, so every walk keeps a visited set and its own stack.

use lanefold_llvm::{Global, Inst, Linkage, Value};
use rustc_hash::FxHashSet;

use super::graph::reachable;

/// Whether this is `llvm.used` or `llvm.compiler.used`. To be listed there is not a use.
pub fn is_used_list(global: Global) -> bool {
    is_list(global) && matches!(global.name().as_str(), "llvm.used" | "llvm.compiler.used")
}

/// Whether this is one of LLVM's own lists of symbols, such as `llvm.global_ctors`.
pub fn is_list(global: Global) -> bool {
    global.linkage() == Linkage::Appending && global.name().starts_with("llvm.")
}

/// Whether a value is a symbol, or a constant that may have one inside.
pub fn may_name_symbol(value: Value) -> bool {
    value.is_constant() && (value.operand_count() > 0 || value.as_global().is_some())
}

/// The operands of a constant, global or instruction that may name a symbol.
pub fn symbolic_operands(value: Value<'_>) -> impl DoubleEndedIterator<Item = Value<'_>> {
    value.operands().filter_map(move |operand| match operand.as_block() {
        Some(block) => value.is_constant().then(|| block.function().value()),
        None => may_name_symbol(operand).then_some(operand),
    })
}

/// The symbols among the operands of an instruction, constant or global, in order. An alias is
/// followed by what it stands for.
pub fn symbols_in(value: Value<'_>) -> Vec<Global<'_>> {
    let mut symbols = Vec::new();
    let mut seen = FxHashSet::default();
    let mut stack: Vec<_> = symbolic_operands(value).rev().collect();
    while let Some(next) = stack.pop() {
        if seen.insert(next) {
            symbols.extend(next.as_global());
            if next.as_global().is_none_or(Global::is_alias) {
                stack.extend(symbolic_operands(next).rev());
            }
        }
    }
    symbols
}

/// The roots, and every symbol that they reference, directly or not. `also` gives a symbol's further
/// references, beyond those in its code or initialiser.
pub fn closure<'m>(
    roots: impl IntoIterator<Item = Global<'m>>,
    also: impl Fn(Global<'m>) -> Vec<Value<'m>>,
) -> FxHashSet<Global<'m>> {
    let found = reachable(roots.into_iter().map(|root| root.value()), |value| {
        let insts = value.as_function().map(|function| function.insts()).unwrap_or_default();
        let users = insts.into_iter().map(|inst| inst.value()).chain([value]);
        users.flat_map(symbolic_operands).chain(value.as_global().map(&also).unwrap_or_default())
    });
    found.into_iter().filter_map(Value::as_global).collect()
}

/// What uses some symbols, directly or within constants and through aliases.
#[derive(Default)]
pub struct Users<'m> {
    /// The instructions.
    pub insts: Vec<Inst<'m>>,
    /// The aliases.
    pub aliases: Vec<Global<'m>>,
    /// The variables, ifuncs and functions that have one in an operand of their own. LLVM's lists
    /// are left out.
    pub holders: Vec<Global<'m>>,
}

impl<'m> Users<'m> {
    /// The users of any of these symbols, each once.
    pub fn of(symbols: impl IntoIterator<Item = Global<'m>>) -> Self {
        Self::search(symbols, false)
    }

    /// The same, and the users of each holder in turn.
    pub fn transitive(symbols: impl IntoIterator<Item = Global<'m>>) -> Self {
        Self::search(symbols, true)
    }

    fn search(symbols: impl IntoIterator<Item = Global<'m>>, through_holders: bool) -> Self {
        let mut users = Users::default();
        let mut seen = FxHashSet::default();
        let mut stack: Vec<_> = symbols.into_iter().map(|symbol| symbol.value()).collect();
        while let Some(used) = stack.pop() {
            for user in direct_users(used).filter(|&user| seen.insert(user)) {
                match (user.as_inst(), user.as_global()) {
                    (Some(inst), _) => users.insts.push(inst),
                    (_, Some(list)) if is_list(list) => {}
                    (_, Some(alias)) if alias.is_alias() => {
                        users.aliases.push(alias);
                        stack.push(user);
                    }
                    (_, Some(holder)) => {
                        users.holders.push(holder);
                        stack.extend(through_holders.then_some(user));
                    }
                    (None, None) => stack.push(user),
                }
            }
        }
        users
    }
}

/// A `blockaddress` uses only its block, and counts here as a user of the function.
fn direct_users(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let blocks = value.as_function().map(|function| function.blocks()).unwrap_or_default();
    let of_blocks = blocks.into_iter().flat_map(|block| block.as_value().uses());
    let addresses = of_blocks.filter(|used| used.user.is_constant());
    value.uses().into_iter().chain(addresses).map(|used| used.user)
}
