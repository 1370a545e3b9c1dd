//! The shape of every value, and where lanes part and meet.
//!
//! The analysis plays through the schedule that the vectoriser emits, which is the partial
//! linearisation of Moll and Hack (2018). When lanes disagree at a branch, both targets *wait*, and
//! control always goes on to the earliest waiting block. The set of blocks that may be waiting
//! while a block runs answers every question about control:
//!
//! - If it is empty, all lanes are here, and the block needs no mask.
//! - If an edge leads to a block that is already waiting, lanes arrive there in several batches,
//!   so that block's phis vary. This covers the exits of loops that lanes leave at different times.
//!
//! Shapes and sets only grow, and each sweep carries them round one more back edge.

use std::collections::BTreeSet;

use lanefold_llvm::{Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::rules::{Rule, Rules};
use super::{Check, Linear, Order, Shape, Speculation};

/// What is known of a function in loop-closed form, with no `switch`.
pub struct Divergence<'a, 'm> {
    pub order: &'a Order<'m>,
    /// For each block, the later blocks at which other lanes may be waiting while it runs.
    pub waiting: Vec<BTreeSet<usize>>,
    /// For each block, whether lanes ever wait for it.
    pub is_awaited: Vec<bool>,
    /// For each block, whether lanes may arrive in several batches.
    merges: Vec<bool>,
    shapes: FxHashMap<Value<'m>, Shape>,
    /// The instructions whose shape rests on a run-time test, and whether failing it restarts.
    checks: FxHashMap<Inst<'m>, (Check, bool)>,
}

impl<'a, 'm> Divergence<'a, 'm> {
    /// `inputs` are the parameters that are not uniform, and `columns` is the length of a row.
    pub fn of(
        order: &'a Order<'m>,
        inputs: impl IntoIterator<Item = (Value<'m>, Shape)>,
        columns: u32,
        speculation: Option<&Speculation<'m>>,
    ) -> Self {
        let count = order.blocks.len();
        let mut divergence = Divergence {
            order,
            waiting: vec![BTreeSet::new(); count],
            is_awaited: vec![false; count],
            merges: vec![false; count],
            shapes: inputs.into_iter().collect(),
            checks: FxHashMap::default(),
        };
        let insts: Vec<_> = order.blocks.iter().map(|block| block.insts()).collect();
        let has_loops = order.loops.iter().any(|around| !around.is_empty());
        loop {
            let mut changed = false;
            for (block, insts) in insts.iter().enumerate() {
                for &inst in insts {
                    changed |= divergence.update(inst, block, columns, speculation);
                }
                changed |= divergence.pass_control_on(block);
            }
            if !(changed && has_loops) {
                return divergence;
            }
        }
    }

    /// Nothing is known of an instruction that was made after the analysis.
    pub fn shape(&self, value: Value<'m>) -> Shape {
        let unseen = || if value.as_inst().is_some() { Shape::Varying } else { Shape::UNIFORM };
        self.shapes.get(&value).copied().unwrap_or_else(unseen)
    }

    /// The test that an instruction's shape rests on, and whether failing it restarts the tile.
    pub fn check(&self, inst: Inst<'m>) -> Option<(Check, bool)> {
        self.checks.get(&inst).copied().filter(|_| self.shape(inst.value()) != Shape::Varying)
    }

    /// Whether any test can restart the tile.
    pub fn may_restart(&self) -> bool {
        self.checks.keys().any(|&inst| matches!(self.check(inst), Some((_, true))))
    }

    /// Whether every lane runs this block whenever one does.
    pub fn is_converged(&self, block: usize) -> bool {
        self.waiting[block].is_empty()
    }

    /// Whether lanes may disagree at the block's branch.
    pub fn diverges_at(&self, block: usize) -> bool {
        let condition = self.order.blocks[block].terminator().condition();
        condition.is_some_and(|condition| !self.shape(condition).is_uniform())
    }

    /// The block that runs next when lanes leave `block` for `targets`, back edges aside.
    pub fn next(&self, block: usize, targets: &[usize]) -> Option<usize> {
        let ahead = targets.iter().copied().filter(|&target| target > block);
        ahead.chain(self.waiting[block].first().copied()).min()
    }

    fn update(
        &mut self,
        inst: Inst<'m>,
        block: usize,
        columns: u32,
        speculation: Option<&Speculation<'m>>,
    ) -> bool {
        let old = self.shapes.get(&inst.value()).copied();
        if old == Some(Shape::Varying) {
            return false;
        }
        let (new, check) = match inst.opcode() {
            Opcode::Phi => (self.phi_shape(inst, block), None),
            _ => self.result_shape(inst, columns, speculation),
        };
        match check {
            Some(check) => self.checks.insert(inst, check),
            None => self.checks.remove(&inst),
        };
        let new = old.map_or(new, |old| old.join(new));
        self.shapes.insert(inst.value(), new) != Some(new)
    }

    /// The shape, with the test that it rests on and whether failing that restarts the tile.
    fn result_shape(
        &self,
        inst: Inst<'m>,
        columns: u32,
        speculation: Option<&Speculation<'m>>,
    ) -> (Shape, Option<(Check, bool)>) {
        let (check, linear) =
            match (Rules { shape: &|value| self.shape(value), columns }).apply(inst) {
                Rule::Holds(shape) => return (shape, None),
                Rule::HoldsIf(check, linear) => (check, linear),
            };
        if !linear.guarded && speculation.is_some_and(|it| it.allows(inst, check, self)) {
            return (Shape::Linear(linear), Some((check, true)));
        }
        if check != Check::SameOutcome {
            return (Shape::Linear(Linear { guarded: true, ..linear }), Some((check, false)));
        }
        let is_strideless = |value| self.shape(value).exact().is_some_and(|it| it.stride == 0);
        let per_row = Shape::Linear(Linear { per_row: true, ..linear });
        (if inst.operands().all(is_strideless) { per_row } else { Shape::Varying }, None)
    }

    fn phi_shape(&self, phi: Inst<'m>, block: usize) -> Shape {
        if self.merges[block] {
            return Shape::Varying;
        }
        // On the first sweep, what comes round a back edge has no shape yet and is left out.
        let is_known = |value: &Value<'m>| {
            !value.is_undefined() && (value.as_inst().is_none() || self.shapes.contains_key(value))
        };
        let known = phi.operands().filter(is_known).map(|value| self.shape(value));
        known.reduce(Shape::join).unwrap_or(Shape::UNIFORM)
    }

    fn pass_control_on(&mut self, block: usize) -> bool {
        let targets = &self.order.successors[block];
        let mut changed = false;
        for &target in targets.iter().filter(|target| self.waiting[block].contains(target)) {
            changed |= !std::mem::replace(&mut self.merges[target], true);
        }
        let batch = if self.diverges_at(block) { targets.len() } else { 1 };
        let nowhere = targets.is_empty().then_some(&[][..]);
        for taken in targets.chunks(batch).chain(nowhere) {
            let mut left = self.waiting[block].clone();
            left.extend(taken.iter().filter(|&&target| target > block));
            for &header in taken.iter().filter(|&&target| target <= block) {
                changed |= self.wait_during(header, &left);
            }
            if let Some(next) = left.pop_first() {
                changed |= self.wait_during(next, &left);
            }
        }
        changed
    }

    fn wait_during(&mut self, block: usize, others: &BTreeSet<usize>) -> bool {
        others.iter().for_each(|&other| self.is_awaited[other] = true);
        let before = self.waiting[block].len();
        self.waiting[block].extend(others);
        self.waiting[block].len() != before
    }
}
