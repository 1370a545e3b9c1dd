//! Atomic updates of one address by all lanes, as one update.
//!
//! The lanes take their turns with no other thread in between, which is one of the orders that they
//! might have had. So the address gets their combined operand, and each sees what its predecessors left.

use lanefold_llvm::{AtomicOp, Inst, Opcode, Value};

use super::Vectoriser;
use crate::plan::Reduction;

impl<'m> Vectoriser<'_, 'm> {
    /// Returns what each lane has found at the address.
    pub(super) fn merge_updates(
        &self,
        update: Inst<'m>,
        Reduction { name, identity }: Reduction,
    ) -> Value<'m> {
        let (b, own) = (&self.b, self.vector(update.operand(1)));
        let operands = b.select(self.active(), own, own.ty().const_int(identity));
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
