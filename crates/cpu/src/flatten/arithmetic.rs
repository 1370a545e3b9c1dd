//! Gives a result to arithmetic that has one in OpenCL and none in LLVM.
//!
//! A division by zero, or a conversion of a float that is out of range, yields some value in a kernel.
//! To LLVM's optimiser it is proof that the code never runs, and a reason to delete it.

use lanefold_llvm::{Builder, Inst, IntPredicate, Module, Opcode, Type, Value};

/// With `saturate`, conversions give the nearest integer, and 0 for NaN, as a GPU's do. That costs some
/// instructions.
pub(super) fn define_results(module: &Module, saturate: bool) {
    for function in module.functions() {
        for inst in function.insts() {
            match inst.opcode() {
                opcode @ (Opcode::FPToSI | Opcode::FPToUI) => {
                    let (b, x, ty) = (Builder::before(inst), inst.operand(0), inst.ty());
                    inst.replace_with(match saturate {
                        true => saturated(&b, opcode, x, ty),
                        false => b.freeze(b.cast(opcode, x, ty)),
                    });
                }
                Opcode::Call => {
                    if let Some(opcode) = saturating_conversion(inst) {
                        let b = Builder::before(inst);
                        inst.replace_with(saturated(&b, opcode, inst.operand(0), inst.ty()));
                    }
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

/// LLVM has an intrinsic for this, but for x86 it converts a vector's elements one by one.
fn saturated<'m>(b: &Builder<'m>, opcode: Opcode, x: Value<'m>, ty: Type<'m>) -> Value<'m> {
    let is_signed = opcode == Opcode::FPToSI;
    let bits = ty.scalar().bits() as i32 - i32::from(is_signed);
    let (least, lowest) = match is_signed {
        true => (b.shl(ty.const_int(1), ty.const_int(bits.into())), -2f64.powi(bits)),
        false => (ty.zero(), 0.0),
    };
    // The limits of most integers are beyond a half's range.
    let (real, lanes) = x.ty().lanes();
    let float = b.module().f32_type();
    let x = match real.bits() {
        16 if ty.is_scalar() => b.cast(Opcode::FPExt, x, float),
        16 => b.cast(Opcode::FPExt, x, float.vector(lanes)),
        _ => x,
    };
    let lowest = x.ty().const_float(lowest);
    let raised = b.select(b.is_greater(x, lowest), x, lowest);
    let is_too_high = b.is_at_least(x, x.ty().const_float(2f64.powi(bits)));
    let clamped = b.select(is_too_high, b.not(least), b.freeze(b.cast(opcode, raised, ty)));
    if is_signed { b.select(b.is_at_least(x, x), clamped, ty.zero()) } else { clamped }
}

/// The plain conversion, for a call of a saturating one to an integer that a register holds.
fn saturating_conversion(call: Inst) -> Option<Opcode> {
    let opcode = match call.intrinsic_name()?.as_str() {
        "llvm.fptosi.sat" => Opcode::FPToSI,
        "llvm.fptoui.sat" => Opcode::FPToUI,
        _ => return None,
    };
    (call.ty().scalar().bits() <= 64).then_some(opcode)
}
