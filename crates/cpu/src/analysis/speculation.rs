//! Where a tile may give up on an assumption and start again in code that assumes nothing.
//!
//! `if (i < n)` comes out the same for all but one tile, so the fast version of a region treats it
//! as uniform and needs no masks. Giving up is legal for as long as the tile has changed nothing
//! that a second run would notice. Tests that depend on nothing but the region's inputs are made at
//! its start, wherever they stand.

use lanefold_llvm::{Inst, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Divergence, Order, object};

/// The default allows nothing.
#[derive(Default)]
pub struct Speculation<'m> {
    /// Instructions that can be computed on entry.
    early: FxHashSet<Inst<'m>>,
    /// The other instructions that no side effect precedes, each with its block.
    restartable: FxHashMap<Inst<'m>, usize>,
    /// Values that sweep much of their range within one tile.
    sweeping: FxHashSet<Value<'m>>,
}

impl<'m> Speculation<'m> {
    /// Stores through the `transient` pointers are no side effects: a second run repeats them before
    /// it reads them. `sweeping` are the ids of whose range a tile covers a large part.
    pub fn of(order: &Order<'m>, transient: &[Value<'m>], sweeping: &[Value<'m>]) -> Self {
        let mut speculation =
            Speculation { sweeping: sweeping.iter().copied().collect(), ..Speculation::default() };
        let is_effect = |inst: &Inst<'m>| {
            let is_transient =
                inst.address().is_some_and(|address| transient.contains(&object(address)));
            inst.has_side_effects() && !is_transient
        };
        let first_effect =
            order.blocks.iter().position(|block| block.insts().iter().any(is_effect));
        // An effect in a loop also precedes the earlier parts of that loop.
        let tainted_loop = first_effect.and_then(|block| order.loops[block].last().copied());
        let mut is_clean = true;
        for (position, block) in order.blocks.iter().enumerate() {
            is_clean &= tainted_loop != Some(position);
            for inst in block.insts() {
                is_clean &= !is_effect(&inst);
                speculation.classify(inst, is_clean.then_some(position));
            }
        }
        speculation
    }

    fn classify(&mut self, inst: Inst<'m>, clean_block: Option<usize>) {
        let is_ready =
            |operand: Value<'m>| operand.as_inst().is_none_or(|from| self.early.contains(&from));
        let is_pure =
            inst.opcode().is_division() || (inst.is_speculatable() && !inst.reads_memory());
        if is_pure && inst.operands().all(is_ready) {
            self.early.insert(inst);
        } else if let Some(block) = clean_block {
            self.restartable.insert(inst, block);
        }
        if inst.operands().all(|operand| operand.is_constant() || self.sweeping.contains(&operand))
        {
            self.sweeping.insert(inst.value());
        }
    }

    /// Whether an instruction can be computed on entry.
    pub fn is_early(&self, inst: Inst<'m>) -> bool {
        self.early.contains(&inst)
    }

    /// Whether restarting on a failed check is both legal and likely to be rare.
    pub(super) fn allows(&self, inst: Inst<'m>, check: Check, known: &Divergence<'_, 'm>) -> bool {
        let is_threshold = matches!(check, Check::SameOutcome | Check::Picks { .. });
        // Which operand is the usual one is only a guess.
        if matches!(check, Check::Selects { .. })
            || is_threshold && self.sweeping.contains(&inst.value())
        {
            return false;
        }
        let Some(&block) = self.restartable.get(&inst) else { return self.is_early(inst) };
        let order = known.order;
        let Some(&outermost) = order.loops[block].last() else { return true };
        // A loop that moves across a boundary would fail in every tile, and late. Stencils only
        // approach one: they compare a moving index with a fixed bound.
        let is_fixed = |value: Value<'m>| match value.as_inst() {
            Some(from) if !self.is_early(from) => {
                self.restartable.get(&from).is_some_and(|&b| b < outermost)
            }
            _ => true,
        };
        let is_bound = |value| known.shape(value).is_uniform() && is_fixed(value);
        match check {
            Check::NoWrap { .. } => true,
            Check::Picks { along, .. } => is_bound(inst.operand(1 - along)),
            Check::SameOutcome => !order.exits_loop(block) && inst.operands().any(is_bound),
            Check::Selects { .. } | Check::SameQuotient | Check::LowBits { .. } => false,
        }
    }
}
