//! Which values are live across which cuts.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use lanefold_llvm::{Block, Function, Inst, Use};
use lanefold_passes::analysis::cfg::point_of_use;
use rustc_hash::FxHashSet;

use super::Cuts;

pub(super) struct Liveness<'m> {
    /// In the kernel's order, each value that crosses any cut, with those that it does.
    pub cuts_of: IndexMap<Inst<'m>, BTreeSet<usize>>,
    /// For each cut, the values that cross it.
    pub at: Vec<Vec<Inst<'m>>>,
}

impl<'m> Liveness<'m> {
    /// Walks back from each use to the definition.
    pub fn across(kernel: Function<'m>, cuts: &Cuts<'m>) -> Self {
        let mut liveness =
            Liveness { cuts_of: IndexMap::new(), at: vec![Vec::new(); cuts.all.len()] };
        for inst in kernel.insts().into_iter().filter(|_| cuts.all.len() > 1) {
            let mut live_into = FxHashSet::default();
            let mut stack: Vec<_> =
                inst.uses().into_iter().map(|used| needed_at(used).block()).collect();
            while let Some(block) = stack.pop() {
                if block != inst.block() && live_into.insert(block) {
                    stack.extend(block.predecessors());
                }
            }
            let crossed: BTreeSet<_> =
                live_into.into_iter().filter_map(|block: Block<'m>| cuts.at(block)).collect();
            crossed.iter().for_each(|&cut| liveness.at[cut].push(inst));
            if !crossed.is_empty() {
                liveness.cuts_of.insert(inst, crossed);
            }
        }
        liveness
    }
}

/// The instruction before which a use of an instruction needs its value.
pub(super) fn needed_at(used: Use<'_>) -> Inst<'_> {
    point_of_use(used.user.as_inst().expect("only instructions use instructions"), used.index)
}
