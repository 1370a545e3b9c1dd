//! Atomic updates of one address by all lanes, as one update.
//!
//! The lanes take their turns with no other thread in between, which is one of the orders that they
//! might have had. So the address gets their combined operand, and each sees what its forerunners left.

use lanefold_llvm::{AtomicOp, Inst, Opcode, Value};

use super::Vectoriser;
use crate::analysis::Divergence;

/// Sums of floats are left out, since their rounding depends on the grouping.
pub fn is_merged<'m>(inst: Inst<'m>, divergence: &Divergence<'_, 'm>) -> bool {
    inst.opcode() == Opcode::AtomicRMW
        && !inst.is_volatile()
        && divergence.shape(inst.operand(0)).is_uniform()
        && reduction(inst).is_some()
        && (!inst.is_used() || matches!(inst.atomic_op(), AtomicOp::Add | AtomicOp::Sub))
}

/// LLVM's name for combining the operands, and the operand that changes nothing.
fn reduction(update: Inst) -> Option<(&'static str, i64)> {
    let least = -1i64 << (update.ty().int_bits().filter(|&bits| bits <= 64)? - 1);
    Some(match update.atomic_op() {
        AtomicOp::Add | AtomicOp::Sub => ("add", 0),
        AtomicOp::And => ("and", -1),
        AtomicOp::Or => ("or", 0),
        AtomicOp::Xor => ("xor", 0),
        AtomicOp::Min => ("smin", !least),
        AtomicOp::Max => ("smax", least),
        AtomicOp::UMin => ("umin", -1),
        AtomicOp::UMax => ("umax", 0),
        _ => return None,
    })
}

impl<'m> Vectoriser<'_, 'm> {
    /// Returns what each lane has found at the address.
    pub(super) fn merge_updates(&self, update: Inst<'m>) -> Value<'m> {
        let (name, neutral) = reduction(update).expect("the update can be merged");
        let (b, own) = (&self.b, self.vector(update.operand(1)));
        let operands = b.select(self.active(), own, own.ty().const_int(neutral));
        let total = b.intrinsic(&format!("llvm.vector.reduce.{name}"), update.ty(), &[operands]);
        let address = self.base(update.operand(0), 0);
        let old = b.atomic_update(update.atomic_op(), address, total.value(), update.ordering());
        let before = b.sub(self.running_sums(operands), operands);
        let onward = if update.atomic_op() == AtomicOp::Sub { Opcode::Sub } else { Opcode::Add };
        b.binary(onward, b.splat(old.value(), self.tile.lanes()), before)
    }

    /// Each lane plus all before it.
    fn running_sums(&self, vector: Value<'m>) -> Value<'m> {
        let lanes = self.tile.lanes();
        (0..lanes.ilog2()).fold(vector, |sums, step| {
            let earlier = (0..lanes).map(|lane| lane.checked_sub(1 << step).unwrap_or(lanes));
            self.b.add(sums, self.b.shuffle(sums, sums.ty().zero(), earlier))
        })
    }
}
