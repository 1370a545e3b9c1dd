//! Lets a work-item wait for another between two barriers.
//!
//! A region runs each tile to its end, and the lanes of a tile in lockstep. That would hang on a spin loop
//! whose flag a later work-item sets, and would pair the wrong lanes at a `_sync` function whose mask names
//! a lane on the other side of a branch. So the region's code has an *exit* at each such place, taken only
//! when a loop has gone on for long or when a named lane is really elsewhere:
//!
//! ```text
//! if (odd) a = shuffle(all, x);       if (odd) { if (all & even_lanes) { save; return; }  a = shuffle(x); }
//! else     b = shuffle(all, y);       else     { b = shuffle(y); }
//! ```
//!
//! An exit suspends the whole warp. It saves each lane's live values and the *point* at which the lane stands,
//! as a JIT compiler's deoptimisation does, so code that never takes one keeps its shapes and masks. The
//! warp then finishes the region in the [continuation], a copy of the region that can start at any point and
//! stops at every [`Wait`]. The run time's scheduler pairs the lanes and chooses which go on.
//!
//! A call of `printf` is an exit too, after which the lanes finish one by one and so print in order.

mod continuation;
mod exchanges;
mod markers;
mod points;
mod queue;
mod slots;

use lanefold_abi::group::Wait;
use lanefold_ir::{CrossLane, Patterns};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Value};
use rustc_hash::FxHashMap;

use self::slots::Slots;
use crate::analysis::{Divergence, Order};
use crate::frame::Frame;
use crate::inputs::Input;

pub use self::exchanges::{mark_exchanges, settle_exchanges};
pub use self::markers::{mark_spin_loops, mark_volatile_accesses, unmark_critical_sections};
pub use self::points::{Exit, may_be_overtaken, reachable_from_polls};
pub use self::queue::WarpQueue;

/// The iterations after which a spin loop takes its exit.
const ITERATIONS_BEFORE_EXIT: i64 = 1024;

/// How a region's work-items are suspended and resumed.
pub struct Suspension<'m> {
    /// By the instruction that each precedes.
    pub exits: FxHashMap<Inst<'m>, Exit>,
    /// It has the region's parameters, and runs a work-item that is ready until its next wait.
    pub continuation: Function<'m>,
    /// Whether the continuation must be vectorised, since it holds cross-lane operations that take no mask.
    pub needs_lockstep: bool,
    /// Whether a warp may wait for another.
    pub spins: bool,
    pub queue: WarpQueue,
    /// The number of each point, by the instruction that it precedes, and the values that are live there.
    points: FxHashMap<Inst<'m>, (u32, Vec<Value<'m>>)>,
    slots: Slots<'m>,
}

impl<'m> Suspension<'m> {
    /// `versions` are those that the region runs in, and are empty for scalar code. Returns `None` if no
    /// work-item ever waits.
    pub fn plan(
        order: &Order<'m>,
        versions: &[&Divergence<'_, 'm>],
        items: u64,
        frame: &mut Frame,
    ) -> Option<Self> {
        let exits = points::exits(order, versions);
        if exits.is_empty() {
            return None;
        }
        let (points, needs_lockstep) = points::choose(order, versions, &exits);
        let (queue, mut slots) = (WarpQueue::reserve(frame, items), Slots::new(items));
        let (continuation, live) =
            continuation::build(&points, needs_lockstep, queue, &mut slots, frame);
        let numbers = (0..points.len()).map(continuation::arrival);
        Some(Suspension {
            spins: exits.keys().any(|&inst| CrossLane::of(inst) == Some(CrossLane::Yield)),
            points: points.iter().map(|point| point.before).zip(numbers.zip(live)).collect(),
            exits,
            continuation,
            needs_lockstep,
            queue,
            slots,
        })
    }

    /// The number of the point before an instruction, and the values to save for it.
    pub fn point(&self, before: Inst<'m>) -> (u32, &[Value<'m>]) {
        let (number, live) = &self.points[&before];
        (*number, live)
    }

    /// Saves the scalars of a value, for one work-item or as vectors for a warp.
    pub fn save(&self, b: &Builder<'m>, value: Value<'m>, parts: &[Value<'m>]) {
        self.slots.store(b, value, parts);
    }

    /// Whether a spin loop takes its exit, given the operand of its [`CrossLane::Yield`].
    pub fn is_overdue(b: &Builder<'m>, iterations: Value<'m>) -> Value<'m> {
        b.icmp(IntPredicate::Sge, iterations, iterations.ty().const_int(ITERATIONS_BEFORE_EXIT))
    }

    /// Gives a region that stays scalar its exits. Each work-item is then a warp by itself.
    pub fn add_scalar_exits(&self) {
        for &call in self.exits.keys() {
            let (function, head) = (call.function(), call.block());
            let onward = call.split_block_before();
            head.terminator().erase();
            let b = Builder::at_end(head);
            let exit = b.new_block();
            b.expect(b.not(Self::is_overdue(&b, call.operand(0))), onward, exit);
            b.move_to_end(exit);
            let ((number, live), item) = (self.point(call), Input::Item.of(function));
            live.iter().for_each(|&value| self.save(&b, value, &b.scalars(value)));
            let waiter = self.queue.waiter(&b, item);
            waiter.set_point(b.module().const_i32(number.into()));
            waiter.set_wait(Wait::Ready);
            self.queue.push(&b, Input::Frame.of(function), item);
            b.ret(None);
        }
        self.exits.keys().for_each(|call| call.erase());
    }
}
