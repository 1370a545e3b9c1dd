//! Computes cheap values again where they are used, so that they need not cross a cut.
//!
//! That saves a store and a load for each work-item. Above all, an index that is computed from the
//! ids keeps its stride, which one that has been through memory would lose.

use lanefold_ir::edit::copy_with;
use lanefold_llvm::{Builder, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use crate::analysis::{Liveness, needed_at};

/// The most instructions that are repeated for one value.
const MAX_RECOMPUTED_INSTS: u32 = 24;

/// `is_uniform` values may serve as ingredients, since keeping them costs next to nothing. The copies
/// are used in their own block alone, so they never cross a cut.
pub(super) fn recompute_cheap_values<'m>(
    liveness: &Liveness<'m>,
    is_uniform: impl Fn(Value<'m>) -> bool,
) {
    let mut recipes = Recipes { costs: FxHashMap::default(), is_uniform: &is_uniform };
    let cheap: Vec<_> =
        liveness.cuts_of.keys().copied().filter(|&inst| recipes.is_repeated(inst, 0)).collect();
    // Later values go first: they may be all that keeps an earlier one alive.
    for &inst in cheap.iter().rev() {
        for used in inst.uses() {
            let point = needed_at(used);
            let user = used.user.as_inst().expect("only instructions use instructions");
            if point.block() != inst.block() {
                let copy = recipes.repeat(inst, &Builder::before(point), &mut FxHashMap::default());
                user.set_operand(used.index, copy);
            }
        }
        erase_if_unused(inst);
    }
}

struct Recipes<'a, 'm> {
    /// How many instructions repeating each takes, or `None` if it is not repeated.
    costs: FxHashMap<Inst<'m>, Option<u32>>,
    is_uniform: &'a dyn Fn(Value<'m>) -> bool,
}

impl<'m> Recipes<'_, 'm> {
    fn is_repeated(&mut self, inst: Inst<'m>, depth: u32) -> bool {
        if depth > MAX_RECOMPUTED_INSTS {
            return false;
        }
        if !self.costs.contains_key(&inst) {
            let cost = self.cost(inst, depth).filter(|&cost| cost <= MAX_RECOMPUTED_INSTS);
            self.costs.insert(inst, cost);
        }
        self.costs[&inst].is_some()
    }

    fn cost(&mut self, inst: Inst<'m>, depth: u32) -> Option<u32> {
        let is_index = inst.ty().int_bits().is_some() || inst.ty().address_space().is_some();
        if !is_index
            || !inst.is_speculatable()
            || inst.reads_memory()
            || inst.opcode() == Opcode::Freeze
        {
            return None;
        }
        inst.operands().filter_map(Value::as_inst).try_fold(1, |sum, operand| {
            if self.is_repeated(operand, depth + 1) {
                Some(sum + self.costs[&operand]?)
            } else {
                self.costs.insert(operand, None);
                (self.is_uniform)(operand.value()).then_some(sum)
            }
        })
    }

    fn repeat(
        &mut self,
        inst: Inst<'m>,
        builder: &Builder<'m>,
        copies: &mut FxHashMap<Inst<'m>, Value<'m>>,
    ) -> Value<'m> {
        if let Some(&copy) = copies.get(&inst) {
            return copy;
        }
        let copy = copy_with(builder, inst, |operand| match operand.as_inst() {
            Some(from) if self.costs.get(&from).is_some_and(Option::is_some) => {
                self.repeat(from, builder, copies)
            }
            _ => operand,
        });
        // Its user may be repeated in turn, and must not leave it to cross the cut instead.
        self.costs.insert(copy, self.costs[&inst]);
        copies.insert(inst, copy.value());
        copy.value()
    }
}

fn erase_if_unused(inst: Inst) {
    let mut stack = vec![inst];
    while let Some(inst) = stack.pop() {
        if !inst.is_erased() && !inst.is_used() && !inst.has_side_effects() {
            stack.extend(inst.operands().filter_map(Value::as_inst));
            inst.erase();
        }
    }
}
