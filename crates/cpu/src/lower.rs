//! Rewrites that make the work-group function safe and fast on a CPU, once its form is settled.

use lanefold_ir::Patterns;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{
    AtomicOp, Builder, Function, Inst, IntPredicate, Opcode, Ordering, TypeKind, Value,
};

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
            let least = b.shl(ty.const_int(1), ty.const_int(ty.lanes().0.bits() as i64 - 1));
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

/// One thread runs the whole group, so atomic operations on its local memory need no lock.
pub fn unlock_local_atomics(function: Function) {
    let is_local = |inst: &Inst| {
        inst.address()
            .is_some_and(|address| address.strip_casts().ty().address_space() == Some(LOCAL))
    };
    for inst in function.insts().into_iter().filter(|inst| inst.is_atomic() && is_local(inst)) {
        if matches!(inst.opcode(), Opcode::Load | Opcode::Store) {
            inst.set_ordering(Ordering::NotAtomic);
            continue;
        }
        let (b, address, operand) = (Builder::before(inst), inst.operand(0), inst.operand(1));
        let old = b.read(operand.ty(), address);
        if inst.opcode() == Opcode::AtomicCmpXchg {
            let matches = b.icmp(IntPredicate::Eq, old, operand);
            b.store(b.select(matches, inst.operand(2), old), address);
            inst.replace_with(b.insert_value(
                b.insert_value(inst.ty().poison(), old, 0),
                matches,
                1,
            ));
        } else if let Some(new) = updated(&b, inst.atomic_op(), old, operand) {
            b.store(new, address);
            inst.replace_with(old);
        }
    }
}

fn updated<'m>(
    b: &Builder<'m>,
    op: AtomicOp,
    old: Value<'m>,
    operand: Value<'m>,
) -> Option<Value<'m>> {
    let call = |name| b.intrinsic(name, old.ty(), &[old, operand]).value();
    Some(match op {
        AtomicOp::Xchg => operand,
        AtomicOp::Add => b.add(old, operand),
        AtomicOp::Sub => b.sub(old, operand),
        AtomicOp::And => b.and(old, operand),
        AtomicOp::Or => b.or(old, operand),
        AtomicOp::Xor => b.xor(old, operand),
        AtomicOp::Max => call("llvm.smax"),
        AtomicOp::Min => call("llvm.smin"),
        AtomicOp::UMax => call("llvm.umax"),
        AtomicOp::UMin => call("llvm.umin"),
        AtomicOp::FAdd => b.binary(Opcode::FAdd, old, operand),
        AtomicOp::FSub => b.binary(Opcode::FSub, old, operand),
        _ => return None,
    })
}
