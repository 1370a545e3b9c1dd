//! Makes the copy of a region that runs one suspended work-item from its point to its next wait.
//!
//! ```text
//! a = f();                          switch (waiter.point) {
//! b = shuffle(mask, a, lane);       case 0:  waiter = {mask, slot[a], lane, point: 1};  return;
//! g(a, b);                          case 1:  g(slot[a], waiter.value);
//!                                   }
//! ```
//!
//! A value that is live at any point stays in its slot throughout, which keeps the rest in SSA form.

use lanefold_abi::group::Wait;
use lanefold_ir::{CrossLane, Patterns};
use lanefold_llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Value};
use rustc_hash::FxHashMap;

use super::points::Point;
use super::queue::{WaiterAddress, WarpQueue};
use super::slots::Slots;
use crate::analysis::{Liveness, needed_at};
use crate::frame::Frame;
use crate::inputs::Input;

/// A suspended work-item lets the others run after this many iterations of a spin loop. It is a power of two.
const ITERATIONS_IN_A_TURN: i64 = 32;

/// The number for a work-item that has yet to wait at a point. The next is for one that has waited.
pub(super) fn arrival(point: usize) -> u32 {
    2 * point as u32
}

/// Returns the continuation, and for each point the values of the region that are live there.
pub(super) fn build<'m>(
    points: &[Point<'m>],
    is_vectorised: bool,
    queue: WarpQueue,
    slots: &mut Slots<'m>,
    frame: &mut Frame,
) -> (Function<'m>, Vec<Vec<Value<'m>>>) {
    let region = points[0].before.function();
    let function = region.duplicate();
    let pairs = || region.insts().into_iter().zip(function.insts());
    let copies: FxHashMap<_, _> = pairs().collect();
    let originals: FxHashMap<_, _> = pairs().map(|(from, to)| (to, from.value())).collect();

    // Splitting from the end moves each instruction once.
    let mut starts: Vec<_> =
        points.iter().rev().map(|point| copies[&point.before].split_block_before()).collect();
    starts.reverse();
    let liveness = Liveness::across(function, &starts);
    liveness.cuts_of.keys().for_each(|copy| slots.reserve(originals[copy], frame));
    liveness.cuts_of.keys().for_each(|&copy| keep_in_slot(copy, originals[&copy], slots));

    let end = function.append_block("");
    for ret in function.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Ret) {
        Builder::before(ret).jump(end);
        ret.erase();
    }
    Builder::at_end(end).ret(None);
    let rewriter = Rewriter { function, queue, slots, end };
    let mut entries = Vec::new();
    for (number, (point, &start)) in points.iter().zip(&starts).enumerate() {
        match point.wait {
            None => entries.push((arrival(number), start)),
            Some(wait) => {
                let released = arrival(number) + 1;
                entries
                    .push((arrival(number), rewriter.suspend(point.before, wait, start, released)));
                entries.push((released, start));
                rewriter.take_result(copies[&point.before]);
            }
        }
    }
    rewriter.dispatch(&entries, is_vectorised);
    if !is_vectorised {
        let is_lane = |&inst: &Inst| CrossLane::of(inst) == Some(CrossLane::Lane);
        let lanes = function.insts().into_iter().filter(is_lane);
        lanes.for_each(|call| call.replace_with(Input::Lane.of(function)));
    }
    let live = liveness.at.iter().map(|copies| copies.iter().map(|it| originals[it]).collect());
    (function, live.collect())
}

/// Uses in its own block keep the value itself, so inactive lanes still relay what they are filled with.
fn keep_in_slot<'m>(copy: Inst<'m>, original: Value<'m>, slots: &Slots<'m>) {
    for used in copy.uses().into_iter().filter(|&used| needed_at(used).block() != copy.block()) {
        let user = used.user.as_inst().expect("only instructions use instructions");
        user.set_operand(used.index, slots.load(&Builder::before(needed_at(used)), original));
    }
    let b = Builder::before(match copy.opcode() {
        Opcode::Phi => copy.block().first_insertion_point(),
        _ => copy.next().expect("a terminator has no value"),
    });
    slots.store(&b, original, &b.scalars(copy.value()));
}

struct Rewriter<'a, 'm> {
    function: Function<'m>,
    queue: WarpQueue,
    slots: &'a Slots<'m>,
    /// The one block that returns.
    end: Block<'m>,
}

impl<'m> Rewriter<'_, 'm> {
    fn waiter<'b>(&self, b: &'b Builder<'m>) -> WaiterAddress<'b, 'm> {
        self.queue.waiter(b, Input::Item.of(self.function))
    }

    /// Puts a block that suspends in the way to `start`, and returns it. `original` is the region's
    /// instruction that follows the point.
    fn suspend(
        &self,
        original: Inst<'m>,
        wait: Wait,
        start: Block<'m>,
        released: u32,
    ) -> Block<'m> {
        let (module, arrive) = (self.function.module(), self.function.append_block(""));
        start.predecessors()[0].terminator().set_successor(0, arrive);
        let b = Builder::at_end(arrive);
        let params: FxHashMap<_, _> =
            original.function().params().into_iter().zip(self.function.params()).collect();
        let load = |value: Value<'m>| match value.as_inst() {
            Some(_) => self.slots.load(&b, value),
            None => params.get(&value).copied().unwrap_or(value),
        };
        if wait == Wait::Poll {
            let (iterations, due) = (load(original.operand(0)), b.new_block());
            let (zero, last) = (module.const_i64(0), module.const_i64(ITERATIONS_IN_A_TURN - 1));
            let is_within_turn = b.icmp(IntPredicate::Ne, b.and(iterations, last), zero);
            b.branch(b.or(is_within_turn, b.icmp(IntPredicate::Eq, iterations, zero)), start, due);
            b.move_to_end(due);
        }
        let waiter = self.waiter(&b);
        if matches!(wait, Wait::Sync | Wait::Ballot | Wait::Shuffle) {
            waiter.set_members(load(CrossLane::mask_of(original)));
        }
        if matches!(wait, Wait::Ballot | Wait::Shuffle) {
            waiter.set_value(b.freeze(load(original.operand(0))));
        }
        if wait == Wait::Shuffle {
            waiter.set_source(b.freeze(load(original.operand(1))));
        }
        waiter.set_point(module.const_i32(released.into()));
        waiter.set_wait(wait);
        b.jump(self.end);
        arrive
    }

    /// Replaces a cross-lane operation that the scheduler has carried out.
    fn take_result(&self, call: Inst<'m>) {
        if CrossLane::of(call).is_none_or(|operation| operation.wait() == Some(Wait::Converge)) {
            return;
        }
        if call.ty().is_void() {
            return call.erase();
        }
        let b = Builder::before(call);
        call.replace_with(b.resize(self.waiter(&b).value(), call.ty(), false));
    }

    /// Gives the function a new entry. The vectoriser takes no `switch`.
    fn dispatch(&self, entries: &[(u32, Block<'m>)], is_vectorised: bool) {
        let b = Builder::at_end(self.function.append_block(""));
        b.block().move_to_front();
        let (waiter, ready) = (self.waiter(&b), b.new_block());
        b.branch(waiter.is_ready(), ready, self.end);
        b.move_to_end(ready);
        waiter.set_wait(Wait::Done);
        let point = waiter.point();
        if !is_vectorised {
            let cases: Vec<_> = entries.iter().map(|&(number, to)| (number.into(), to)).collect();
            b.switch(point, self.end, &cases);
            return;
        }
        for &(number, block) in entries {
            let (is_meant, other) = (point.ty().const_int(number.into()), b.new_block());
            b.branch(b.icmp(IntPredicate::Eq, point, is_meant), block, other);
            b.move_to_end(other);
        }
        b.jump(self.end);
    }
}
