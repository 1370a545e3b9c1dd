//! Makes one barrier of those at which work-items may wait side by side.
//!
//! ```text
//! if (t < 32) { a(); barrier(); b(); }      if (t < 32) { a(); next = 0; } else { c(); next = 1; }
//! else        { c(); barrier(); d(); }      barrier();  if (next == 0) b(); else d();
//! ```
//!
//! A GPU's barrier only counts arrivals, and programs in HIP and CUDA count on that, though neither language promises it.
//! Work-items that have met at different barriers may stay out of step, so all that follow are merged too.

use lanefold_abi::Variant;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Function, Inst};
use lanefold_passes::analysis::cfg::{Cfg, flood};

use crate::analysis::{Divergence, Order, Shape};
use crate::inputs::Input;

/// Stands for a barrier that is to be merged.
const MARKER: &str = "lanefold.merged_barrier";

/// Says whether there are any. Each then starts a block.
pub fn mark_barriers_to_merge(kernel: Function, variant: &Variant) -> bool {
    let module = kernel.module();
    let barriers = Query::Barrier.calls(module);
    if barriers.len() < 2 {
        return false;
    }
    let (order, cfg) = (Order::of(kernel), Cfg::of(kernel));
    let ids = Input::all().filter(|input| input.is_divergent(variant));
    let divergence = Divergence::of(&order, ids.map(|it| (it.of(kernel), Shape::Varying)), 1, None);
    let (count, number) = (cfg.blocks.len(), |block| cfg.number(block).expect("it is reachable"));
    let at_barrier: Vec<_> = barriers.iter().map(|call| number(call.block())).collect();
    let has_barrier = flood(count, at_barrier.clone(), |_| std::iter::empty());
    let leads_to_barrier = flood(count, at_barrier, |it| cfg.predecessors[it].iter().copied());

    // Where some work-items wait at a barrier while others are on their way to one.
    let mut apart = Vec::new();
    for (&block, waiting) in order.blocks.iter().zip(&divergence.waiting) {
        let others = waiting.iter().map(|&other| number(order.blocks[other]));
        let others = others.filter(|&other| has_barrier[number(block)] && leads_to_barrier[other]);
        apart.extend(others.flat_map(|other| [number(block), other]));
    }
    let follows = flood(count, apart, |it| cfg.successors[it].iter().copied());
    let merged: Vec<_> = barriers.into_iter().filter(|it| follows[number(it.block())]).collect();
    if merged.len() < 2 {
        return false;
    }
    let marker = module.add_function(MARKER, module.void_type().function(&[]));
    for barrier in merged {
        barrier.split_block_before();
        Builder::before(barrier).call(marker, &[]);
        barrier.erase();
    }
    true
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
