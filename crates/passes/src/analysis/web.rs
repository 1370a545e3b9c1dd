//! Where a pointer may come from, through copies, phis and selects.

use indexmap::IndexSet;
use lanefold_llvm::{Global, Inst, Opcode, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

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

/// All that lies behind some values.
#[derive(Default)]
pub struct Web<'m> {
    /// The values that are neither copies nor choices.
    pub leaves: Vec<Value<'m>>,
    /// The instructions that copy and choose.
    pub steps: Vec<Inst<'m>>,
    consumers: FxHashMap<Value<'m>, Vec<Value<'m>>>,
}

impl<'m> Web<'m> {
    /// Walks back from the roots, breadth first.
    pub fn behind(roots: impl IntoIterator<Item = Value<'m>>, copy_of: CopyOf) -> Self {
        let mut web = Web::default();
        let mut values: IndexSet<_, FxBuildHasher> = roots.into_iter().collect();
        for index in 0.. {
            let Some(&value) = values.get_index(index) else { break };
            match copy_of(value).map(|source| vec![source]).or_else(|| choices(value)) {
                None => web.leaves.push(value),
                Some(inputs) => {
                    web.steps.extend(value.as_inst());
                    for input in inputs {
                        web.consumers.entry(input).or_default().push(value);
                        values.insert(input);
                    }
                }
            }
        }
        web
    }

    /// The chosen leaves, and the values of the web that may be one of them.
    pub fn fed_by(&self, is_chosen: impl Fn(Value<'m>) -> bool) -> FxHashSet<Value<'m>> {
        let mut fed = FxHashSet::default();
        let mut stack: Vec<_> = self.leaves.iter().copied().filter(|&it| is_chosen(it)).collect();
        while let Some(value) = stack.pop() {
            if fed.insert(value) {
                stack.extend(self.consumers.get(&value).into_iter().flatten());
            }
        }
        fed
    }
}
