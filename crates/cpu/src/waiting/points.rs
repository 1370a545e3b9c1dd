//! Where a region has exits, and where its work-items can be resumed.

use std::collections::BTreeSet;

use lanefold_abi::group::Wait;
use lanefold_ir::CrossLane;
use lanefold_llvm::{Inst, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::locks::{critical_sections, swaps_constants};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Divergence, Order};
use crate::plan::prints;

/// A place where a warp may be suspended. Blocks are given by their positions.
pub struct Exit {
    /// The blocks at which the warp's other lanes may stand meanwhile.
    pub awaited: BTreeSet<usize>,
    /// Those of them from which a lane can reach a cross-lane operation that takes a mask.
    pub rivals: BTreeSet<usize>,
}

/// A place where the continuation can start.
pub(super) struct Point<'m> {
    pub before: Inst<'m>,
    /// What a work-item that comes here must wait for.
    pub wait: Option<Wait>,
}

/// For each block, whether it follows a spin loop with no barrier between. `is_barrier` tells the blocks that
/// start with one.
pub fn reachable_from_polls(order: &Order, is_barrier: impl Fn(usize) -> bool) -> Vec<bool> {
    order.reachable_from(blocks_with(order, |it| it == CrossLane::Yield), |to| !is_barrier(to))
}

/// For each block, whether a work-item may have to pass its start before another can reach it. A region
/// must not end there, unless at a barrier of the kernel's own.
pub fn may_be_overtaken(group: &Divergence, is_barrier: impl Fn(usize) -> bool) -> Vec<bool> {
    let (order, is_open) = (group.order, |to| !is_barrier(to));
    let masked_calls = || blocks_with(order, CrossLane::takes_mask);
    let after = order.reachable_from(masked_calls().filter(|&it| !group.is_converged(it)), is_open);
    let before = order.reaching(masked_calls(), is_open);
    let after_poll = reachable_from_polls(order, &is_barrier);
    (0..order.blocks.len()).map(|at| after_poll[at] || (after[at] && before[at])).collect()
}

fn blocks_with(order: &Order, is_meant: impl Fn(CrossLane) -> bool) -> impl Iterator<Item = usize> {
    let holds = move |&block: &usize| {
        order.blocks[block].insts().into_iter().filter_map(CrossLane::of).any(&is_meant)
    };
    (0..order.blocks.len()).filter(holds)
}

/// A lane that is absent from a cross-lane operation matters only if it can still come to one. Otherwise a GPU would
/// wait for it to end, and go on without it.
pub(super) fn exits<'m>(
    order: &Order<'m>,
    versions: &[&Divergence<'_, 'm>],
) -> FxHashMap<Inst<'m>, Exit> {
    let can_sync = order.reaching(blocks_with(order, CrossLane::takes_mask), |_| true);
    // A sub-group has to stay in lockstep, so its lanes print in turn.
    let has_sub_groups = blocks_with(order, |it| it != CrossLane::Yield).next().is_some();
    let parts_to_print = !versions.is_empty() && !has_sub_groups;
    let mut exits = FxHashMap::default();
    for (position, block) in order.blocks.iter().enumerate() {
        let awaited = || versions.iter().flat_map(|version| &version.waiting[position]).copied();
        let rivals = || awaited().filter(|&other| can_sync[other]);
        // The masks whose lanes are known to be here.
        let mut present = FxHashSet::default();
        for inst in block.insts() {
            let may_wait = match CrossLane::of(inst) {
                Some(CrossLane::Yield) => true,
                Some(CrossLane::Active) => {
                    present.insert(inst.value());
                    false
                }
                Some(operation) if operation.takes_mask() => {
                    !present.contains(&source_of_mask(inst))
                        && present.insert(CrossLane::mask_of(inst))
                        && rivals().next().is_some()
                }
                Some(_) => false,
                None => parts_to_print && prints(inst),
            };
            if may_wait {
                exits.insert(
                    inst,
                    Exit { awaited: awaited().collect(), rivals: rivals().collect() },
                );
            }
        }
    }
    exits
}

fn source_of_mask(operation: Inst<'_>) -> Value<'_> {
    let mut mask = CrossLane::mask_of(operation);
    // Each of these can only drop lanes.
    while matches!(mask.operation(), Some(Opcode::ZExt))
        || (mask.operation() == Some(Opcode::And) && mask.operand(1).as_uint() == Some(0xffff_ffff))
    {
        mask = mask.operand(0);
    }
    mask
}

/// The points in the order of the blocks, and whether a cross-lane operation that takes no mask follows an exit.
pub(super) fn choose<'m>(
    order: &Order<'m>,
    versions: &[&Divergence<'_, 'm>],
    exits: &FxHashMap<Inst<'m>, Exit>,
) -> (Vec<Point<'m>>, bool) {
    let awaited: BTreeSet<_> = exits.values().flat_map(|exit| &exit.awaited).copied().collect();
    let exiting: FxHashSet<_> = exits.keys().map(|inst| inst.block()).collect();
    let starts = (0..order.blocks.len())
        .filter(|block| awaited.contains(block) || exiting.contains(&order.blocks[*block]));
    let is_reached = order.reachable_from(starts, |_| true);
    let needs_lockstep = blocks_with(order, |operation| operation.wait() == Some(Wait::Converge))
        .any(|block| is_reached[block]);

    // What lanes wait for at the end of each loop, so that none laps another. A vector continuation has
    // no loop around a point, since the jumps into it would make it irreducible.
    let mut at_latch = FxHashMap::default();
    let is_shared = |lock| versions.iter().any(|version| version.shape(lock).is_uniform());
    // Any other word may be each lane's own mailbox.
    let is_lock = |poll: Inst<'m>| swaps_constants(poll) || poll.address().is_some_and(is_shared);
    let cfg = Cfg::of(order.blocks[0].function());
    let (mut points, under_lock) = (Vec::new(), critical_sections(&cfg, is_lock));
    for (position, block) in order.blocks.iter().enumerate().filter(|(at, _)| is_reached[*at]) {
        let (first, mut previous) = (block.first_insertion_point(), (None, None));
        let closed_loop = order.successors[position].iter().find(|&&target| target <= position);
        for inst in block.insts() {
            let own = CrossLane::of(inst).and_then(CrossLane::wait);
            let wait = match own {
                _ if inst == block.terminator() => {
                    closed_loop.and_then(|it| at_latch.get(it)).copied()
                }
                // A lane that holds a lock must not wait for those that want it.
                Some(Wait::Converge) if under_lock.contains(&inst) => Some(Wait::Lockstep),
                _ => own,
            };
            // Lanes that have gathered for one operation stay together until the end of the block.
            let is_needless = own == Some(Wait::Converge) && previous == (own, wait);
            let is_start = (inst == first && awaited.contains(&position))
                || (own.is_none() && exits.contains_key(&inst));
            if !is_start && (wait.is_none() || is_needless) {
                continue;
            }
            previous = (own, wait);
            points.push(Point { before: inst, wait });
            for &header in &order.loops[position] {
                if wait == Some(Wait::Converge) {
                    at_latch.insert(header, Wait::Converge);
                } else if needs_lockstep || wait == Some(Wait::Lockstep) {
                    at_latch.entry(header).or_insert(Wait::Lockstep);
                }
            }
        }
    }
    (points, needs_lockstep)
}
