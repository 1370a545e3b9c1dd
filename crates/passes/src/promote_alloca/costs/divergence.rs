//! Guesses which values differ between the threads of a warp. Only costs depend on the answer.

use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::analysis::cfg::Cfg;
use crate::promote_alloca::limits::is_kernel;

/// An address is not followed back further than this, since unreachable code may go in circles.
const MAX_DERIVATIONS: usize = 32;

/// The special registers that all threads of a block share.
const UNIFORM_REGISTERS: [&str; 4] = ["ctaid", "nctaid", "ntid", "warpsize"];

pub(super) fn differing<'m>(function: Function<'m>, cfg: &Cfg<'m>) -> FxHashSet<Value<'m>> {
    let sources = function.insts().into_iter().filter(|&inst| is_source(inst));
    let mut pending: Vec<_> = sources.map(|inst| inst.value()).collect();
    pending.extend(function.params().into_iter().filter(|_| !is_kernel(function)));
    let (joins, mut found) = (joins(cfg), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(value.users().into_iter().map(|user| user.value()));
            let branch = value.as_inst().filter(|&inst| inst.block().terminator() == inst);
            if let Some(block) = branch.and_then(|branch| cfg.number(branch.block())) {
                pending.extend(&joins[block]);
            }
        }
    }
    found
}

/// The value to which an address adds offsets.
pub(super) fn base(address: Value<'_>) -> Value<'_> {
    let source = |pointer: &Value<'_>| pointer.operation() == Some(Opcode::GetElementPtr);
    let chain = std::iter::successors(Some(address.strip_casts()), |pointer| {
        source(pointer).then(|| pointer.operand(0).strip_casts())
    });
    chain.take(MAX_DERIVATIONS).last().unwrap_or(address)
}

pub(super) fn is_alloca(value: Value) -> bool {
    value.operation() == Some(Opcode::Alloca)
}

fn is_source(inst: Inst) -> bool {
    match inst.opcode() {
        Opcode::Load => is_alloca(base(inst.operand(0))),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => true,
        _ if !inst.is_call() => false,
        _ => inst.intrinsic_name().is_none_or(|name| {
            let register = name.strip_prefix("llvm.nvvm.read.ptx.sreg.");
            register.is_some_and(|it| !UNIFORM_REGISTERS.iter().any(|name| it.starts_with(name)))
        }),
    }
}

/// For each block, the phis at which the ways that part there meet again.
fn joins<'m>(cfg: &Cfg<'m>) -> Vec<Vec<Value<'m>>> {
    let mut joins = vec![Vec::new(); cfg.blocks.len()];
    for (number, block) in cfg.blocks.iter().enumerate() {
        let is_plain_header =
            cfg.loop_of[number] == Some(number) && cfg.predecessors[number].len() == 2;
        if !is_plain_header {
            joins[cfg.dominator[number]].extend(block.phis().iter().map(|phi| phi.value()));
        }
    }
    joins
}
