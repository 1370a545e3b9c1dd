//! Makes integer division safe in every lane, and fast in vectors.

use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, TypeKind, Value};

/// Keeps integer division from trapping. OpenCL lets a division by zero yield any value, and lanes
/// that are inactive divide whatever they hold.
pub fn guard_divisions(function: Function) {
    for division in function.insts().into_iter().filter(|inst| inst.opcode().is_division()) {
        let (dividend, divisor, ty) = (division.operand(0), division.operand(1), division.ty());
        let is_safe = |lane: Option<Value>| {
            lane.and_then(Value::as_int).is_some_and(|by| by != 0 && by != -1)
        };
        let lanes = (0..ty.lanes().1)
            .map(|lane| if ty.is_scalar() { Some(divisor) } else { divisor.element(lane) });
        if lanes.into_iter().all(is_safe) {
            continue;
        }
        let b = Builder::before(division);
        let (dividend, divisor) = (b.freeze(dividend), b.freeze(divisor));
        let is_signed = matches!(division.opcode(), Opcode::SDiv | Opcode::SRem);
        let mut traps = b.icmp(IntPredicate::Eq, divisor, ty.zero());
        if is_signed {
            let least = b.shl(ty.const_int(1), ty.const_int(ty.scalar().bits() as i64 - 1));
            let is = |value, wanted| b.icmp(IntPredicate::Eq, value, wanted);
            traps = b.or(traps, b.and(is(divisor, ty.const_int(-1)), is(dividend, least)));
        }
        let divisor = b.select(traps, ty.const_int(1), divisor);
        division.replace_with(match ty.kind() {
            TypeKind::Vector(element, _) if element.bits() <= 32 => {
                divide_as_doubles(&b, division, dividend, divisor)
            }
            _ => b.binary(division.opcode(), dividend, divisor),
        });
    }
}

/// No SIMD unit divides integers. A quotient of 32-bit numbers that is not whole lies further from a
/// whole number than a double's rounding reaches, so truncating it is exact.
fn divide_as_doubles<'m>(
    b: &Builder<'m>,
    model: Inst<'m>,
    dividend: Value<'m>,
    divisor: Value<'m>,
) -> Value<'m> {
    let (there, back) = match model.opcode() {
        Opcode::SDiv | Opcode::SRem => (Opcode::SIToFP, Opcode::FPToSI),
        _ => (Opcode::UIToFP, Opcode::FPToUI),
    };
    let doubles = b.module().f64_type().vector(model.ty().lanes().1);
    let exact =
        b.binary(Opcode::FDiv, b.cast(there, dividend, doubles), b.cast(there, divisor, doubles));
    let quotient = b.cast(back, exact, model.ty());
    if matches!(model.opcode(), Opcode::SDiv | Opcode::UDiv) {
        quotient
    } else {
        b.sub(dividend, b.mul(quotient, divisor))
    }
}
