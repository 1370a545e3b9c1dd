//! Expands `llvm.modf`, for which the code generator would call the C library.

use lanefold_llvm::{Builder, Module, Opcode};

/// The mask of `llvm.is.fpclass` for either infinity.
const INFINITE: i64 = 0x204;

pub(super) fn expand(module: &Module) {
    for call in module.intrinsic_calls("llvm.modf") {
        let (b, x) = (Builder::before(call), call.operand(0));
        let ty = x.ty();
        if !ty.is_scalar() {
            continue;
        }
        let whole = b.intrinsic("llvm.trunc", ty, &[x]).value();
        let class = [x, module.const_i32(INFINITE)];
        let is_infinite = b.intrinsic("llvm.is.fpclass", module.int_type(1), &class).value();
        let rest = b.select(is_infinite, ty.zero(), b.binary(Opcode::FSub, x, whole));
        let fraction = b.intrinsic("llvm.copysign", ty, &[rest, x]).value();
        let first = b.insert_value(call.ty().poison(), fraction, 0);
        call.replace_with(b.insert_value(first, whole, 1));
    }
}
