//! Shifts by a number's width or more, with the results that GPUs give where C++ gives none.
//!
//! NVIDIA's shift all bits out, which masks such as `(1u << (lane + 1)) - 1` count on. AMD's take the count modulo the width.

use lanefold_llvm::{Builder, IntPredicate, Module, Opcode};

use crate::inputs::Dialect;

pub(super) fn define_long_shifts(module: &Module, dialect: Dialect) {
    for shift in module.insts() {
        let (opcode, ty) = (shift.opcode(), shift.ty());
        let is_shift = matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr);
        let Some(bits @ (32 | 64)) = ty.int_bits().filter(|_| is_shift) else { continue };
        let (value, count) = (shift.operand(0), shift.operand(1));
        if count.as_uint().is_some_and(|count| count < bits.into()) {
            continue;
        }
        let (b, last) = (Builder::before(shift), ty.const_int(i64::from(bits) - 1));
        let by = |count| b.binary(opcode, value, count);
        shift.replace_with(match (dialect, opcode) {
            (Dialect::Hip, _) => by(b.and(count, last)),
            (Dialect::Cuda, Opcode::AShr) => {
                by(b.intrinsic("llvm.umin", ty, &[count, last]).value())
            }
            (Dialect::Cuda, _) => {
                b.select(b.icmp(IntPredicate::Ule, count, last), by(count), ty.zero())
            }
        });
    }
}
