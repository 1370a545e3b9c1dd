//! Makes one barrier of those at which work-items may wait side by side.
//!
//! ```text
//! if (t < 32) { a(); barrier(); b(); }      if (t < 32) { a(); next = 0; } else { c(); next = 1; }
//! else        { c(); barrier(); d(); }      barrier();  if (next == 0) b(); else d();
//! ```
//!
//! A GPU's barrier only counts arrivals, and programs in HIP and CUDA count on that, though neither language promises it.
//! Work-items that have met at different barriers may stay out of step, so all that follow are merged too. That is slow to
//! compile and to run, so it is done only behind a branch on the ids themselves. One on data is nearly always uniform in fact,
//! and ends the launch with an error if it is not.

use lanefold_abi::Variant;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst, Value};
use lanefold_passes::analysis::cfg::{Cfg, flood};
use rustc_hash::FxHashSet;

use crate::analysis::{Divergence, Order, Shape};
use crate::inputs::Input;

/// On a kernel whose work-items may meet in different iterations of a loop, so that they share nothing which a loop carries.
pub(super) const OUT_OF_STEP: &str = "lanefold-out-of-step";
/// Stands for a barrier that is to be merged.
const MARKER: &str = "lanefold.merged_barrier";
/// Merged code is one region, for which the code generator takes more than linear time.
const MAX_BARRIERS: usize = 24;
const MAX_INSTS: usize = 4000;

/// Gives the kernel [`OUT_OF_STEP`] if it needs that, and says whether there are barriers to merge. Each then starts a block.
pub fn mark_barriers_to_merge(kernel: Function, variant: &Variant) -> bool {
    let module = kernel.module();
    let barriers = Query::Barrier.calls(module);
    if barriers.is_empty() {
        return false;
    }
    let (order, cfg) = (Order::of(kernel), Cfg::of(kernel));
    let ids = Input::all().filter(|input| input.is_divergent(variant));
    let ids: Vec<_> = ids.map(|input| input.of(kernel)).collect();
    let divergence = Divergence::of(&order, ids.iter().map(|&id| (id, Shape::Varying)), 1, None);
    let (count, number) = (cfg.blocks.len(), |block| cfg.number(block).expect("it is reachable"));
    let at_barrier: FxHashSet<_> = barriers.iter().map(|call| number(call.block())).collect();
    let leads_to_barrier =
        flood(count, at_barrier.clone(), |it| cfg.predecessors[it].iter().copied());

    // Each is a block at whose barrier some work-items wait, and one from which others are on their way to a barrier.
    let mut apart = Vec::new();
    for (&block, waiting) in order.blocks.iter().zip(&divergence.waiting) {
        if at_barrier.contains(&number(block)) {
            let others = waiting.iter().map(|&other| number(order.blocks[other]));
            apart.extend(others.filter(|&it| leads_to_barrier[it]).map(|it| [number(block), it]));
        }
    }
    let shares_loop = |&[block, other]: &[usize; 2]| {
        cfg.loops_around(block).any(|header| cfg.is_in_loop(other, header))
    };
    if apart.iter().any(shares_loop) {
        kernel.attributes().add(OUT_OF_STEP);
    }
    if apart.is_empty() || kernel.insts().len() > MAX_INSTS {
        return false;
    }
    let is_guarded = behind_branches_on(&cfg, &ids);
    let starts = apart.into_iter().filter(|&[block, _]| is_guarded[block]).flatten();
    let follows = flood(count, starts, |it| cfg.successors[it].iter().copied());
    let merged: Vec<_> = barriers.into_iter().filter(|it| follows[number(it.block())]).collect();
    if !(2..=MAX_BARRIERS).contains(&merged.len()) {
        return false;
    }
    kernel.attributes().add(OUT_OF_STEP);
    let marker = module.add_function(MARKER, module.void_type().function(&[]));
    for barrier in merged {
        barrier.split_block_before();
        Builder::before(barrier).call(marker, &[]);
        barrier.erase();
    }
    true
}

/// For each block, whether it lies between a branch on what is computed from the ids and the point where its sides meet.
fn behind_branches_on<'m>(cfg: &Cfg<'m>, ids: &[Value<'m>]) -> Vec<bool> {
    let (mut computed, mut pending) = (FxHashSet::default(), ids.to_vec());
    while let Some(value) = pending.pop() {
        if computed.insert(value) {
            let users = value.uses().into_iter().filter_map(|used| used.user.as_inst());
            pending.extend(users.filter(|it| !it.reads_memory()).map(|it| it.value()));
        }
    }
    let (count, meetings) = (cfg.blocks.len(), cfg.post_dominators());
    let mut is_behind = vec![false; count];
    for branch in (0..count).filter(|&it| computed.contains(&cfg.blocks[it].terminator().value())) {
        let meeting = meetings[branch];
        let onward = |it: usize| {
            cfg.successors[it].iter().copied().filter(move |&next| Some(next) != meeting)
        };
        is_behind
            .iter_mut()
            .zip(flood(count, onward(branch), onward))
            .for_each(|(all, own)| *all |= own);
    }
    is_behind
}

/// Values must pass from block to block in memory, since this changes which dominates which.
pub fn merge_barriers(kernel: Function) {
    let (module, markers) = (kernel.module(), kernel.module().calls_of(MARKER));
    tracing::debug!("merging {} barriers", markers.len());
    let b = Builder::at_end(Builder::at_start(kernel).new_block());
    let (next, mut cases) = (b.phi(module.int_type(32)), Vec::new());
    for (number, &marker) in (0..).zip(&markers) {
        let before = marker.block();
        cases.push((number, marker.split_block_before()));
        before.terminator().erase();
        Builder::at_end(before).jump(b.block());
        next.add_incoming(module.const_i32(number), before);
    }
    markers.into_iter().for_each(Inst::erase);
    Query::Barrier.ask(&b, module.const_i32(0));
    b.switch(next.value(), cases[0].1, &cases[1..]);
}
