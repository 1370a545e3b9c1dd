//! Adds barriers to a very long kernel, so that it is compiled in pieces of bounded size.
//!
//! A barrier does no harm where every work-item that has not returned must pass exactly once.

use lanefold_llvm::{Block, Builder, Function, Opcode};
use lanefold_passes::analysis::cfg::Cfg;

use crate::builtins::{CALLS_HOST, Query};

const MAX_WHOLE_INSTS: usize = 4000;
const STAGE_INSTS: usize = 2000;

pub fn separate(kernel: Function) {
    let insts = kernel.insts();
    // One work-item's lines of output belong together.
    let prints = insts.iter().any(|inst| inst.is_call() && inst.attributes().has(CALLS_HOST));
    if insts.len() <= MAX_WHOLE_INSTS || prints {
        return;
    }
    let (cfg, module) = (Cfg::of(kernel), kernel.module());
    let barriers = Query::Barrier.calls(module);
    let (mut length, mut furthest_target) = (0, 0);
    for (number, &block) in cfg.blocks.iter().enumerate().filter(|_| cfg.is_reducible) {
        let is_passed_once = furthest_target <= number && cfg.loop_of[number].is_none();
        for inst in block.insts() {
            length = if inst.is_call() && barriers.contains(&inst) { 0 } else { length + 1 };
            if length > STAGE_INSTS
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

fn only_returns(block: Block) -> bool {
    block.first_insertion_point().opcode() == Opcode::Ret
}
