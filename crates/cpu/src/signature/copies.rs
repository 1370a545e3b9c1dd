//! Follows a value through IR as a front end leaves it, with variables in memory and calls not inlined.

use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::analysis::is_plain_variable;

/// The values that may equal `value` because `user` passes it on.
pub fn copies<'m>(value: Value<'m>, user: Inst<'m>) -> Vec<Value<'m>> {
    use Opcode::*;
    match user.opcode() {
        Store if user.operand(0) == value && user.operand(1).operation() == Some(Alloca) => {
            let loads = user.operand(1).users().into_iter().filter(|it| it.opcode() == Load);
            loads.map(|load| load.value()).collect()
        }
        Call => {
            let params = user.callee().filter(|it| !it.is_declaration()).map(Function::params);
            let pairs = user.args().into_iter().zip(params.unwrap_or_default());
            pairs.filter(|&(argument, _)| argument == value).map(|(_, param)| param).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a value is passed around and never used, as the ids that a macro declares in every kernel often are.
pub fn is_only_copied(value: Value) -> bool {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for user in value.users() {
            let next = match user.opcode() {
                Opcode::Trunc | Opcode::ZExt | Opcode::SExt => vec![user.value()],
                Opcode::Store if user.operand(0) == value && is_plain_variable(user.operand(1)) => {
                    copies(value, user)
                }
                Opcode::Call
                    if user.callee().is_some_and(|it| {
                        !it.is_declaration() && it.params().len() == user.args().len()
                    }) =>
                {
                    copies(value, user)
                }
                _ => return false,
            };
            pending.extend(next.into_iter().filter(|&it| seen.insert(it)));
        }
    }
    true
}
