//! Follows a value through IR as a front end leaves it, with variables in memory and calls not inlined.

use lanefold_llvm::{Function, Inst, Opcode, Value};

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
