//! Phi webs: the copies, phis and selects that connect a pointer to the values that it may be.

use lanefold_llvm::{Global, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Nodes, reachable};

/// Gives the value of which a value is a mere copy, if there is one.
pub type CopyOf = for<'m> fn(Value<'m>) -> Option<Value<'m>>;

/// The source of a pointer cast, an alias, or a `getelementptr` that adds nothing.
pub fn pointer_copy_of(value: Value<'_>) -> Option<Value<'_>> {
    let is_copy = match value.operation() {
        Some(Opcode::BitCast | Opcode::AddrSpaceCast) => true,
        Some(Opcode::GetElementPtr) => value.operands().skip(1).all(Value::is_zero),
        _ => value.as_global().is_some_and(Global::is_alias),
    };
    (is_copy && value.ty().address_space().is_some()).then(|| value.operand(0))
}

/// The value beneath all copies.
pub fn original(mut value: Value<'_>, copy_of: CopyOf) -> Value<'_> {
    // Unreachable code may make a value a copy of itself.
    let mut seen = FxHashSet::default();
    while let Some(source) = copy_of(value).filter(|_| seen.insert(value)) {
        value = source;
    }
    value
}

/// A pointer as a base and a constant number of bytes.
pub fn base_and_offset(mut pointer: Value<'_>) -> (Value<'_>, i64) {
    let mut seen = FxHashSet::default();
    let mut offset = 0i64;
    loop {
        pointer = original(pointer, pointer_copy_of);
        match pointer.gep_offsets() {
            Some(step) if step.scaled.is_empty() && seen.insert(pointer) => {
                offset = offset.wrapping_add(step.constant);
                pointer = pointer.operand(0);
            }
            _ => return (pointer, offset),
        }
    }
}

/// Whether this is a phi or a select.
pub fn is_choice(value: Value) -> bool {
    matches!(value.operation(), Some(Opcode::Phi | Opcode::Select))
}

/// The values that a phi or select chooses among.
pub fn choices(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    match value.as_inst()?.opcode() {
        Opcode::Phi => Some(value.operands().collect()),
        Opcode::Select => Some(value.operands().skip(1).collect()),
        _ => None,
    }
}

/// The web of some values.
#[derive(Default)]
pub struct PhiWeb<'m> {
    /// The values that are neither copies nor choices.
    pub leaves: Vec<Value<'m>>,
    /// The instructions that copy and choose.
    pub steps: Vec<Inst<'m>>,
    consumers: FxHashMap<Value<'m>, Vec<Value<'m>>>,
}

impl<'m> PhiWeb<'m> {
    /// Walks back from the roots, breadth first.
    pub fn behind(roots: impl IntoIterator<Item = Value<'m>>, copy_of: CopyOf) -> Self {
        let mut web = PhiWeb::default();
        reachable(roots, |value| {
            let inputs = copy_of(value).map(|source| vec![source]).or_else(|| choices(value));
            match inputs {
                None => web.leaves.push(value),
                Some(_) => web.steps.extend(value.as_inst()),
            }
            let inputs = inputs.unwrap_or_default();
            inputs.iter().for_each(|&input| web.consumers.entry(input).or_default().push(value));
            inputs
        });
        web
    }

    /// The chosen leaves, and the values of the web that may be one of them.
    pub fn fed_by(&self, is_chosen: impl Fn(Value<'m>) -> bool) -> Nodes<Value<'m>> {
        let chosen = self.leaves.iter().copied().filter(|&leaf| is_chosen(leaf));
        reachable(chosen, |value| self.consumers.get(&value).into_iter().flatten().copied())
    }
}
