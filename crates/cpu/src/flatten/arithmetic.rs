//! Gives a result to arithmetic that has one in OpenCL and none in LLVM.
//!
//! A division by zero, or a conversion of a float that is out of range, yields some value in a kernel.
//! To LLVM's optimiser it is proof that the code never runs, and a reason to delete it.

use lanefold_llvm::{Builder, Inst, IntPredicate, Module, Opcode, Value};

/// With `saturate`, conversions give the nearest integer, and 0 for NaN, as a GPU's do. That costs some
/// instructions.
pub(super) fn define_results(module: &Module, saturate: bool) {
    for function in module.functions() {
        for inst in function.insts() {
            match inst.opcode() {
                Opcode::FPToSI | Opcode::FPToUI => {
                    let b = Builder::before(inst);
                    let plain = b.copy(inst.value()).value();
                    inst.replace_with(if saturate {
                        saturated(&b, inst, plain)
                    } else {
                        b.freeze(plain)
                    });
                }
                opcode
                    if opcode.is_division()
                        && inst.operand(1).as_int().is_none_or(|by| by == 0) =>
                {
                    let (b, divisor) = (Builder::before(inst), inst.operand(1));
                    let is_zero = b.icmp(IntPredicate::Eq, divisor, divisor.ty().zero());
                    inst.set_operand(1, b.select(is_zero, divisor.ty().const_int(1), divisor));
                }
                _ => {}
            }
        }
    }
}

fn saturated<'m>(b: &Builder<'m>, conversion: Inst<'m>, plain: Value<'m>) -> Value<'m> {
    let (x, ty) = (conversion.operand(0), conversion.ty());
    let is_signed = conversion.opcode() == Opcode::FPToSI;
    let bits = ty.lanes().0.bits() as i32 - i32::from(is_signed);
    let (least, lowest) = match is_signed {
        true => (b.shl(ty.const_int(1), ty.const_int(bits.into())), -2f64.powi(bits)),
        false => (ty.zero(), 0.0),
    };
    let is_too_low = b.is_at_least(x.ty().const_float(lowest), x);
    let is_too_high = b.is_at_least(x, x.ty().const_float(2f64.powi(bits)));
    let in_range = b.select(b.is_at_least(x, x), plain, ty.zero());
    b.select(is_too_high, b.not(least), b.select(is_too_low, least, in_range))
}
