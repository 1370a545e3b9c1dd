//! The exits by which a warp leaves a vector version for the region's [continuation](crate::waiting).

use lanefold_ir::{CrossLane, Patterns};
use lanefold_llvm::{Block, Inst, IntPredicate, Value};

use super::Vectoriser;
use crate::inputs::Input;
use crate::plan::prints;
use crate::waiting::Suspension;

/// The point of a lane that has returned.
const NOWHERE: i64 = -1;

/// Lanes that wait for a later block to run.
pub(super) struct Parked<'m> {
    pub block: Block<'m>,
    pub mask: Value<'m>,
    /// Whether they can still come to a cross-lane operation that takes a mask.
    pub are_rivals: bool,
}

impl<'m> Vectoriser<'_, 'm> {
    /// Whether an active lane cannot go on at a call.
    pub(super) fn must_suspend(&self, call: Inst<'m>, parked: &[Parked<'m>]) -> Value<'m> {
        if prints(call) {
            return self.module.const_bool(true);
        }
        let b = &self.b;
        let is_stuck = |operand: Value<'m>| {
            if CrossLane::of(call) == Some(CrossLane::Yield) {
                return Suspension::is_overdue(b, operand);
            }
            let rivals = parked.iter().filter(|it| it.are_rivals).map(|it| it.mask);
            let mut rivals = self.bits(rivals.fold(self.mask_type().zero(), |x, y| b.or(x, y)));
            if !operand.ty().is_scalar() {
                rivals = b.splat(rivals, self.tile.lanes());
            }
            let named = b.and(b.resize(operand, rivals.ty(), false), rivals);
            b.icmp(IntPredicate::Ne, named, named.ty().zero())
        };
        let operand = *call.args().last().expect("it has a count or a mask");
        match self.shape(operand).is_uniform() {
            true => is_stuck(b.freeze(self.base(operand, 0))),
            false => self.any(b.and(self.active(), is_stuck(b.freeze(self.vector(operand))))),
        }
    }

    /// Saves the warp and returns. The phis of the parked lanes' blocks must have their values.
    pub(super) fn suspend(&self, plan: &Suspension<'m>, call: Inst<'m>, parked: &[Parked<'m>]) {
        let (b, word) = (&self.b, self.module.int_type(32));
        let places = parked.iter().map(|it| (it.block.first_insertion_point(), it.mask));
        let (mut points, mut saved) = (self.wide(word).const_int(NOWHERE), Vec::new());
        for (before, mask) in places.chain([(call, self.active())]) {
            let (number, live) = plan.point(before);
            points = b.select(mask, points.ty().const_int(number.into()), points);
            for &value in live {
                if !saved.contains(&value) {
                    saved.push(value);
                    plan.save(b, value, &self.parts(value));
                }
            }
        }
        let (points, first) = (self.spill(points), Input::Item.of(b.block().function()));
        b.count(word.zero(), word.const_int(self.tile.lanes().into()), 1, |lane| {
            let point = b.read(word, b.element(points, lane, word.size()));
            let waiter = plan.queue.waiter(b, b.add(first, lane));
            waiter.set_point(point);
            waiter.set_ready_if(b.icmp(IntPredicate::Ne, point, word.const_int(NOWHERE)));
        });
        plan.queue.push(b, self.frame(), first);
        b.ret(Some(self.module.const_bool(true)));
    }
}
