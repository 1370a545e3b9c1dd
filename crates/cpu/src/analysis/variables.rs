//! Variables as a front end leaves them.

use lanefold_llvm::{Inst, Opcode, Value};

/// Whether it is a variable whose address is only loaded from and stored to.
pub fn is_plain_variable<'m>(address: Value<'m>) -> bool {
    let is_plain = |user: Inst<'m>| match user.opcode() {
        Opcode::Load => true,
        Opcode::Store => user.operand(0) != address,
        _ => matches!(
            user.intrinsic_name().as_deref(),
            Some("llvm.lifetime.start" | "llvm.lifetime.end")
        ),
    };
    address.operation() == Some(Opcode::Alloca) && address.users().into_iter().all(is_plain)
}
