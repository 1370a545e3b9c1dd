//! Estimates how often a wave runs each block.
//!
//! Only loops count. A wave runs both sides of a divergent branch, and nothing is known of the others.

use lanefold_llvm::{Block, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use crate::analysis::cfg::Cfg;

/// The iterations of a loop with no constant bound. It is high so that what a home saves once
/// does not excuse what it loses in each iteration.
pub(super) const LONG_LOOP: f64 = 100.0;

/// A second guess, for the opposite mistake.
pub(super) const SHORT_LOOP: f64 = 4.0;

/// Keeps the sums of a deep nest finite.
const MAX_FREQUENCY: f64 = 1e12;

pub(super) struct Frequencies<'m>(FxHashMap<Block<'m>, f64>);

impl<'m> Frequencies<'m> {
    pub fn of(cfg: &Cfg<'m>, unknown_trip_count: f64) -> Self {
        let mut trip_counts = FxHashMap::<usize, f64>::default();
        for (header, exit) in cfg.loop_exits() {
            let count = trip_count(exit, cfg.blocks[header]).unwrap_or(unknown_trip_count);
            trip_counts.entry(header).and_modify(|it| *it = it.min(count)).or_insert(count);
        }
        let trips = |header| trip_counts.get(&header).copied().unwrap_or(unknown_trip_count);
        let frequency = |block| cfg.loops_around(block).map(trips).product::<f64>();
        let frequencies = (0..cfg.blocks.len()).map(|block| frequency(block).min(MAX_FREQUENCY));
        Frequencies(cfg.blocks.iter().copied().zip(frequencies).collect())
    }

    /// A block that the graph lacks counts once.
    pub fn at(&self, block: Block<'m>) -> f64 {
        self.0.get(&block).copied().unwrap_or(1.0)
    }
}

/// The iterations before an exit that compares a counter of the loop with a constant.
fn trip_count<'m>(exit: Inst<'m>, header: Block<'m>) -> Option<f64> {
    let test = exit.condition()?.as_inst().filter(|it| it.opcode() == Opcode::ICmp)?;
    let (tested, bound) = (test.operand(0), test.operand(1).as_int()?);
    let counter = increment(tested).map_or(tested, |(counter, _)| counter).as_inst()?;
    if counter.opcode() != Opcode::Phi || counter.block() != header {
        return None;
    }
    let start = counter.operands().find_map(Value::as_int)?;
    let mut increments = counter.operands().filter_map(increment);
    let (_, step) = increments.find(|&(of, step)| of == counter.value() && step != 0)?;
    Some((bound.abs_diff(start) / step.unsigned_abs()).max(1) as f64)
}

/// The two sides of `value + constant`.
fn increment(sum: Value<'_>) -> Option<(Value<'_>, i64)> {
    let sum = sum.as_inst().filter(|it| it.opcode() == Opcode::Add)?;
    Some((sum.operand(0), sum.operand(1).as_int()?))
}
