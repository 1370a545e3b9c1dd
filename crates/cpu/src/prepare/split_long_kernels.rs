//! Adds barriers to a very long kernel, so that it is compiled in pieces of bounded size.
//!
//! A barrier does no harm where every work-item that has not returned must pass exactly once,
//! provided that none of them waits for another in some other way.

use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_ir::{CrossLane, Query};
use lanefold_llvm::{Block, Builder, Function, Inst, Opcode};
use lanefold_passes::analysis::cfg::Cfg;
use rustc_hash::FxHashSet;

const MAX_WHOLE_INSTS: usize = 4000;
const PIECE_INSTS: usize = 2000;

pub fn split_long_kernel(kernel: Function) {
    if kernel.insts().len() <= MAX_WHOLE_INSTS {
        return;
    }
    let (cfg, module) = (Cfg::of(kernel), kernel.module());
    if !cfg.is_reducible || kernel.insts().into_iter().any(must_run_through) {
        return;
    }
    let barriers: FxHashSet<_> = Query::Barrier.calls(module).into_iter().collect();
    let (mut length, mut furthest_target) = (0, 0);
    for (number, &block) in cfg.blocks.iter().enumerate() {
        let is_passed_once = furthest_target <= number && cfg.loop_of[number].is_none();
        // Work-items that skip a barrier or a `_sync` call would come to the next barrier while
        // the others wait for them.
        let waits = |&inst: &Inst| {
            barriers.contains(&inst) || CrossLane::of(inst).is_some_and(CrossLane::takes_mask)
        };
        if !is_passed_once && block.insts().iter().any(waits) {
            return;
        }
        for inst in block.insts() {
            length = if barriers.contains(&inst) { 0 } else { length + 1 };
            if length > PIECE_INSTS
                && is_passed_once
                && !matches!(inst.opcode(), Opcode::Phi | Opcode::Alloca | Opcode::Ret)
            {
                Query::Barrier.ask(&Builder::before(inst), module.const_i32(0));
                length = 0;
            }
        }
        let onward = cfg.successors[number].iter().filter(|&&next| !only_returns(cfg.blocks[next]));
        furthest_target = onward.copied().fold(furthest_target, usize::max);
    }
}

/// One work-item's lines of output belong together, and one that holds a lock must not wait for those
/// that spin on it.
fn must_run_through(inst: Inst) -> bool {
    CrossLane::of(inst) == Some(CrossLane::Yield)
        || (inst.is_call() && inst.attributes().has(CALLS_HOST))
}

fn only_returns(block: Block) -> bool {
    block.first_insertion_point().opcode() == Opcode::Ret
}
