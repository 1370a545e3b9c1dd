//! Makes a trap end its work-item, since OpenCL has no way to stop a launch.
//!
//! Only a kernel can end a work-item, by returning, so the functions on the way to a trap are inlined.
//! An `unreachable` is treated alike where that is possible. A trap that is left is reported later.

use lanefold_ir::Builtin;
use lanefold_ir::edit::return_instead_of_unreachable;
use lanefold_llvm::{Block, Builder, Function, Inst, Module, Opcode};
use lanefold_passes::analysis::graph::{Nodes, reachable};

use crate::Error;

pub(super) fn is_trap(inst: Inst) -> bool {
    Builtin::called_by(inst) == Some(Builtin::Trap)
}

/// A trap that was merged with another would have no line to report.
pub(super) fn keep_apart(module: &Module) {
    module.insts().filter(|&inst| is_trap(inst)).for_each(|trap| trap.attributes().add("nomerge"));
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
        function.calls().into_iter().for_each(|call| call.attributes().remove("noinline"));
    }
    module.run_passes("always-inline,globaldce", None)?;

    let waiting =
        those_that_reach(module, |it| Builtin::of(it).and_then(Builtin::waits_for).is_some());
    module.kernels().into_iter().for_each(|kernel| end_work_items(kernel, &waiting));
    Ok(())
}

/// The functions that have a property, or call one that does.
fn those_that_reach<'m>(
    module: &'m Module,
    has_it: impl Fn(Function<'m>) -> bool,
) -> Nodes<Function<'m>> {
    let roots = module.functions().into_iter().filter(|&function| has_it(function));
    reachable(roots, |function| function.calls().into_iter().map(Inst::function))
}

fn end_work_items<'m>(kernel: Function<'m>, waiting: &Nodes<Function<'m>>) {
    let traps: Vec<_> = kernel.insts().into_iter().filter(|&inst| is_trap(inst)).collect();
    for trap in &traps {
        let next = trap.next().expect("a terminator follows");
        if next.opcode() != Opcode::Unreachable {
            Builder::split_before(next).0.unreachable();
        }
    }
    if may_leave_others_waiting(kernel, waiting) {
        return;
    }
    traps.into_iter().for_each(Inst::erase);
    kernel.attributes().remove("noreturn");
    return_instead_of_unreachable(kernel);
}

/// Whether a work-item that takes the other side of a branch to a dead end may come to a collective.
fn may_leave_others_waiting<'m>(kernel: Function<'m>, waiting: &Nodes<Function<'m>>) -> bool {
    let blocks = kernel.blocks();
    let returns = blocks.iter().copied().filter(|it| it.terminator().opcode() == Opcode::Ret);
    let live = reachable(returns, Block::predecessors);
    let forks = live.iter().filter(|block| block.successors().iter().any(|it| !live.contains(it)));
    let others = forks.flat_map(|fork| fork.successors()).filter(|it| live.contains(it));
    let mut ahead = reachable(others, Block::successors);
    // Work-items that will all end may still do so at different times.
    ahead.extend(blocks.into_iter().filter(|block| !live.contains(block)));
    let mut insts = ahead.into_iter().flat_map(Block::insts);
    insts.any(|inst| inst.callee().is_some_and(|callee| waiting.contains(&callee)))
}
