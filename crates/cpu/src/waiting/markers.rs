//! Marks the places in a kernel at which a work-item may have to let others run.

use lanefold_abi::Variant;
use lanefold_ir::{CrossLane, Query};
use lanefold_llvm::{Builder, Function, Inst, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::locks::{critical_sections, swaps_constants};
use lanefold_passes::analysis::spin::{Activity, spin_loops};
use lanefold_passes::rewrite::counter::count_iterations;

use super::ITERATIONS_BEFORE_EXIT;
use crate::analysis::{object, warp_size};
use crate::inputs::Input;

/// The iterations after which a loop that does work takes its exit.
const ITERATIONS_OF_WORK: i64 = 1 << 20;
/// How far the address of a lock is followed.
const MAX_ADDRESS_DEPTH: u32 = 8;

/// HIP and CUDA code counts on a warp to run in lockstep, and passes values through `volatile` memory with no
/// barrier. So the lanes gather before such an access, and before the next access of any kind. They need not for
/// the one read that a loop spins on.
pub fn mark_volatile_accesses(kernel: Function) {
    let Some(size) = warp_size(kernel) else { return };
    let is_shared = |access: &Inst| {
        access.address().is_some_and(|at| object(at).operation() != Some(Opcode::Alloca))
    };
    if !kernel.insts().iter().any(|inst| inst.is_volatile() && is_shared(inst)) {
        return;
    }
    let cfg = Cfg::of(kernel);
    let polls = spin_loops(&cfg).into_iter().map(|spin| spin.polls);
    let exempt: Vec<_> = polls.filter(|polls| polls.len() == 1).flatten().collect();
    for block in cfg.blocks {
        let mut follows_volatile = false;
        for access in block.insts().into_iter().filter(is_shared) {
            let is_volatile =
                access.is_volatile() && !access.is_atomic() && !exempt.contains(&access);
            if std::mem::replace(&mut follows_volatile, is_volatile) || is_volatile {
                CrossLane::Lockstep.call(&Builder::before(access), size, &[]);
            }
        }
        if follows_volatile {
            CrossLane::Lockstep.call(&Builder::before(block.terminator()), size, &[]);
        }
    }
}

/// Lanes pass through a lock that the whole group shares one by one, so they need not gather under it. That keeps
/// its region scalar, where nobody has to be suspended.
pub fn unmark_critical_sections(kernel: Function, variant: &Variant) {
    let is_marker = |inst: &Inst| CrossLane::of(*inst) == Some(CrossLane::Lockstep);
    if !kernel.insts().iter().any(is_marker) {
        return;
    }
    let ids: Vec<_> =
        Input::all().filter(|it| it.is_divergent(variant)).map(|it| it.of(kernel)).collect();
    let is_lock = |poll: Inst| {
        let repeats_on_failure = |test: Inst| {
            test.opcode() == Opcode::Br
                && test.block() == poll.block()
                && test.block().successors()[1] == poll.block()
        };
        let is_success =
            |part: &Inst| part.opcode() == Opcode::ExtractValue && part.aggregate_indices() == [1];
        swaps_constants(poll)
            && poll
                .users()
                .into_iter()
                .filter(is_success)
                .flat_map(|it| it.users())
                .any(repeats_on_failure)
            && is_common(poll.operand(0), &ids, MAX_ADDRESS_DEPTH)
    };
    let guarded = critical_sections(&Cfg::of(kernel), is_lock);
    kernel
        .insts()
        .into_iter()
        .filter(|it| is_marker(it) && guarded.contains(it))
        .for_each(Inst::erase);
}

/// Whether a value is plainly the same for all work-items.
fn is_common<'m>(value: Value<'m>, ids: &[Value<'m>], depth: u32) -> bool {
    value.as_inst().map_or(!ids.contains(&value), |inst| {
        depth > 0
            && inst.is_speculatable()
            && !inst.reads_memory()
            && inst.operands().all(|operand| is_common(operand, ids, depth - 1))
    })
}

/// Starts each spin loop with an [`CrossLane::Yield`]. A loop that always passes a barrier lets the others run there.
pub fn mark_spin_loops(kernel: Function) {
    let (cfg, module) = (Cfg::of(kernel), kernel.module());
    let barriers = Query::Barrier.calls(module);
    let barriers: Vec<_> = barriers.iter().filter_map(|call| cfg.number(call.block())).collect();
    for spin in spin_loops(&cfg) {
        let latches = || cfg.predecessors[spin.header].iter().filter(|&&from| from >= spin.header);
        let is_passed = |&block: &usize| {
            cfg.is_in_loop(block, spin.header)
                && latches().all(|&latch| cfg.dominates(block, latch))
        };
        if barriers.iter().any(is_passed) {
            continue;
        }
        let b = Builder::before(cfg.blocks[spin.header].first_insertion_point());
        let (count, usual) = (count_iterations(&cfg, spin.header), ITERATIONS_BEFORE_EXIT);
        let iterations = match spin.activity {
            // More iterations would change nothing, so the first counts for all.
            Activity::Idle => b.mul(count, module.const_i64(usual)),
            Activity::Waiting => count,
            Activity::Working => b.add(count, module.const_i64(usual - ITERATIONS_OF_WORK)),
        };
        CrossLane::Yield.call(&b, 1, &[iterations]);
    }
}
