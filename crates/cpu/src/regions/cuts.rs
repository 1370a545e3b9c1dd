//! Where regions begin.
//!
//! Every barrier is a cut. So is a block that several regions would each need a copy of, provided
//! that all work-items reach it together; this keeps the code linear in the number of barriers.

use lanefold_ir::Query;
use lanefold_llvm::{Block, Function, Inst, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Divergence;
use crate::waiting;

pub(super) struct Cut<'m> {
    /// The first block of the region, which has no phi.
    pub start: Block<'m>,
    /// Whether all work-items provably come here together. If not, some may have returned.
    pub is_converged: bool,
}

/// The cuts by region number. The first is the kernel's entry.
pub(super) struct Cuts<'m> {
    pub all: Vec<Cut<'m>>,
    numbers: FxHashMap<Block<'m>, usize>,
}

/// Removes the barriers, and returns the blocks that start where they stood.
pub(super) fn isolate_barriers(kernel: Function<'_>) -> FxHashSet<Block<'_>> {
    let barriers: FxHashSet<_> = Query::Barrier.calls(kernel.module()).into_iter().collect();
    // Splitting from the end moves each instruction once.
    let from_the_end = kernel.insts().into_iter().rev().filter(|inst| barriers.contains(inst));
    let starts = from_the_end.map(Inst::split_block_before).collect();
    barriers.into_iter().for_each(Inst::erase);
    starts
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Region(usize),
    Several,
}

impl<'m> Cuts<'m> {
    pub fn choose(divergence: &Divergence<'_, 'm>, barriers: &FxHashSet<Block<'m>>) -> Self {
        let order = divergence.order;
        let mut owners = vec![None; order.blocks.len()];
        for block in
            (0..order.blocks.len()).filter(|&block| barriers.contains(&order.blocks[block]))
        {
            order.loops[block].iter().for_each(|&header| owners[header] = Some(Owner::Several));
        }
        // Past a barrier that some work-items skip, those arrive earlier, and a cut would tear the group.
        let mut is_staggered = vec![false; order.blocks.len()];
        let may_be_overtaken =
            waiting::may_be_overtaken(divergence, |block| barriers.contains(&order.blocks[block]));
        let mut all = vec![Cut { start: order.blocks[0], is_converged: true }];
        for (position, &block) in order.blocks.iter().enumerate() {
            let mut owner = owners[position].unwrap_or(Owner::Region(0));
            let (first, is_converged) =
                (block.first_insertion_point(), divergence.is_converged(position));
            // A block that only jumps or returns costs nothing to copy.
            let is_trivial =
                matches!(first.opcode(), Opcode::Ret | Opcode::Br) && first.condition().is_none();
            if barriers.contains(&block) {
                is_staggered[position] = !is_converged;
            }
            let can_gather = is_converged && !is_staggered[position] && !may_be_overtaken[position];
            let is_shared = owner == Owner::Several && can_gather && !is_trivial;
            if barriers.contains(&block) || is_shared {
                let start =
                    if block.phis().is_empty() { block } else { first.split_block_before() };
                owner = Owner::Region(all.len());
                all.push(Cut { start, is_converged });
            }
            for &successor in
                order.successors[position].iter().filter(|&&successor| successor > position)
            {
                is_staggered[successor] |= is_staggered[position];
                let agrees = owners[successor].is_none_or(|other| other == owner);
                owners[successor] = Some(if agrees { owner } else { Owner::Several });
            }
        }
        let numbers = all.iter().map(|cut| cut.start).zip(0..).collect();
        Cuts { all, numbers }
    }

    /// The region that starts at a block.
    pub fn at(&self, block: Block<'m>) -> Option<usize> {
        self.numbers.get(&block).copied()
    }
}
