//! What an address is made from.

use lanefold_llvm::{Opcode, Value};
use rustc_hash::FxHashSet;

use super::phi_web::{original, pointer_copy_of};

const MAX_COMPARED_DEPTH: u32 = 6;
/// How many values are looked at for the objects that one pointer may point into.
const MAX_ORIGINS: usize = 32;

/// The pointer that an address is an offset from.
pub fn object(address: Value<'_>) -> Value<'_> {
    original(address, |pointer| match pointer.operation() {
        Some(Opcode::GetElementPtr | Opcode::AddrSpaceCast) => Some(pointer.operand(0)),
        _ => pointer_copy_of(pointer),
    })
}

/// The [`object`]s that a pointer may point into, through phis and selects, unless they are too many to follow.
pub fn objects(pointer: Value<'_>) -> Option<Vec<Value<'_>>> {
    let (mut pending, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(origin) = pending.pop().map(object) {
        match origin.operation() {
            _ if !seen.insert(origin) => {}
            Some(Opcode::Phi | Opcode::Select) if seen.len() >= MAX_ORIGINS => return None,
            Some(Opcode::Phi | Opcode::Select) => {
                pending.extend(origin.operands().filter(|it| it.ty() == origin.ty()));
            }
            _ => found.push(origin),
        }
    }
    Some(found)
}

/// Whether a value is an `alloca`.
pub fn is_alloca(value: Value) -> bool {
    value.operation() == Some(Opcode::Alloca)
}

/// Whether two addresses are computed in the same way, if the memory that they are loaded from has not changed.
pub fn is_same<'m>(a: Value<'m>, b: Value<'m>) -> bool {
    fn within<'m>(a: Value<'m>, b: Value<'m>, depth: u32) -> bool {
        let Some((x, y)) = a.as_inst().zip(b.as_inst()).filter(|_| a != b) else { return a == b };
        let is_repeatable =
            x.opcode() != Opcode::Phi && x.opcode() != Opcode::Alloca && !x.has_side_effects();
        depth > 0
            && is_repeatable
            && (x.opcode(), x.ty(), x.operand_count()) == (y.opcode(), y.ty(), y.operand_count())
            && (x.opcode() != Opcode::ICmp || x.predicate() == y.predicate())
            && (x.opcode() != Opcode::GetElementPtr || x.indexed_type() == y.indexed_type())
            && x.operands().zip(y.operands()).all(|(a, b)| within(a, b, depth - 1))
    }
    within(a, b, MAX_COMPARED_DEPTH)
}
