//! Turns atomic operations on local memory into plain ones.

use lanefold_ir::Patterns;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{AtomicOp, Builder, Function, Inst, IntPredicate, Opcode, Ordering, Value};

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
