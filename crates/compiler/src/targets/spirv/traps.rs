//! Makes a trap end its work-item, since OpenCL has no way to stop a launch.
//!
//! Only a kernel can end a work-item, by returning, so the functions on the way to a trap are inlined.
//! An `unreachable` is treated alike where that is possible. A trap that is left is reported later.

use lanefold_llvm::{Block, Builder, Function, Inst, Module, Opcode};
use lanefold_passes::analysis::calls::{callees, callees_first};
use rustc_hash::FxHashSet;

use super::builtins;
use crate::Error;

/// How the names start of the built-ins that all work-items of a group or sub-group must reach.
const COLLECTIVES: [&str; 7] = [
    "barrier",
    "work_group_",
    "sub_group_",
    "async_work_group_",
    "wait_group_events",
    "__spirv_ControlBarrier",
    "__spirv_Group",
];

pub(super) fn is_trap(inst: Inst) -> bool {
    let name = inst.intrinsic_name();
    matches!(name.as_deref(), Some("llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap"))
}

/// A trap that was merged with another would have no line to report.
pub(super) fn keep_apart(module: &Module) {
    let insts = module.functions().into_iter().flat_map(Function::insts);
    insts.filter(|&inst| is_trap(inst)).for_each(|trap| trap.attributes().add("nomerge"));
}

pub(super) fn lower(module: &mut Module) -> Result<(), Error> {
    let is_end = |inst: Inst| is_trap(inst) || inst.opcode() == Opcode::Unreachable;
    let ending = those_that_reach(module, |function| function.insts().into_iter().any(is_end));
    if ending.is_empty() {
        return Ok(());
    }
    for function in ending {
        ["noinline", "optnone"].into_iter().for_each(|it| function.attributes().remove(it));
        function.attributes().add("alwaysinline");
        for call in function.users().into_iter().filter(|user| user.is_call()) {
            call.attributes().remove("noinline");
        }
    }
    module.run_passes("always-inline,globaldce", None)?;

    let waiting = those_that_reach(module, |function| {
        let symbol = function.name();
        let name = builtins::name_in(&symbol);
        function.is_declaration() && COLLECTIVES.iter().any(|start| name.starts_with(start))
    });
    for kernel in module.functions().into_iter().filter(|it| it.calling_convention().is_kernel()) {
        end_work_items(kernel, &waiting);
    }
    Ok(())
}

/// The functions that have a property, or call one that does.
fn those_that_reach<'m>(
    module: &'m Module,
    has_it: impl Fn(Function<'m>) -> bool,
) -> FxHashSet<Function<'m>> {
    let mut found = FxHashSet::default();
    for function in callees_first(module.functions()) {
        if has_it(function) || callees(function).into_iter().any(|it| found.contains(&it)) {
            found.insert(function);
        }
    }
    found
}

fn end_work_items<'m>(kernel: Function<'m>, waiting: &FxHashSet<Function<'m>>) {
    let traps: Vec<_> = kernel.insts().into_iter().filter(|&inst| is_trap(inst)).collect();
    for trap in &traps {
        let next = trap.next().expect("a terminator follows");
        if next.opcode() != Opcode::Unreachable {
            let block = trap.block();
            next.split_block_before();
            block.terminator().erase();
            Builder::at_end(block).unreachable();
        }
    }
    if may_leave_others_waiting(kernel, waiting) {
        return;
    }
    traps.into_iter().for_each(Inst::erase);
    kernel.attributes().remove("noreturn");
    let ends = kernel.blocks().into_iter().map(Block::terminator);
    for end in ends.filter(|end| end.opcode() == Opcode::Unreachable) {
        Builder::before(end).ret(None);
        end.erase();
    }
}

/// Whether a work-item that takes the other side of a branch to a dead end may come to a collective.
fn may_leave_others_waiting<'m>(kernel: Function<'m>, waiting: &FxHashSet<Function<'m>>) -> bool {
    let blocks = kernel.blocks();
    let returns = blocks.iter().copied().filter(|it| it.terminator().opcode() == Opcode::Ret);
    let live = closure(returns, Block::predecessors);
    let forks = live.iter().filter(|block| block.successors().iter().any(|it| !live.contains(it)));
    let others = forks.flat_map(|fork| fork.successors()).filter(|it| live.contains(it));
    let mut ahead = closure(others, Block::successors);
    // Work-items that will all end may still do so at different times.
    ahead.extend(blocks.into_iter().filter(|block| !live.contains(block)));
    let mut insts = ahead.into_iter().flat_map(Block::insts);
    insts.any(|inst| inst.callee().is_some_and(|callee| waiting.contains(&callee)))
}

fn closure<'m>(
    starts: impl Iterator<Item = Block<'m>>,
    neighbours: impl Fn(Block<'m>) -> Vec<Block<'m>>,
) -> FxHashSet<Block<'m>> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(starts));
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(neighbours(block));
        }
    }
    found
}
