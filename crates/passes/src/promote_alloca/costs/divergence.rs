//! Finds the values that may differ between the lanes of a wave. Only prices depend on the answer.
//!
//! Divergence spreads from its sources to their users. From a branch it spreads to the phis where
//! the paths meet again, and, if lanes can leave a loop apart, to whatever uses its values outside.

use std::collections::BTreeMap;

use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_ir::space;
use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::analysis::address::{is_alloca, object};
use crate::analysis::cfg::Cfg;
use crate::analysis::graph::{Nodes, reachable};
use crate::promote_alloca::limits::{GpuAbi, REGISTER_BYTES};

/// The targets' intrinsics that give all lanes one result, whatever their arguments.
const UNIFORM_INTRINSICS: [&str; 12] = [
    "llvm.amdgcn.ballot",
    "llvm.amdgcn.dispatch.",
    "llvm.amdgcn.implicitarg.ptr",
    "llvm.amdgcn.kernarg.segment.ptr",
    "llvm.amdgcn.readfirstlane",
    "llvm.amdgcn.readlane",
    "llvm.amdgcn.wavefrontsize",
    "llvm.amdgcn.workgroup.id",
    "llvm.nvvm.read.ptx.sreg.ctaid",
    "llvm.nvvm.read.ptx.sreg.nctaid",
    "llvm.nvvm.read.ptx.sreg.ntid",
    "llvm.nvvm.read.ptx.sreg.warpsize",
];

pub(in crate::promote_alloca) fn divergent<'m>(
    function: Function<'m>,
    cfg: &Cfg<'m>,
    platform: GpuAbi,
) -> FxHashSet<Value<'m>> {
    let sources = function.insts().into_iter().filter(|&inst| is_source(inst, platform));
    let mut pending: Vec<_> = sources.map(|inst| inst.value()).collect();
    if !function.is_kernel() && !function.name().starts_with(KERNEL_BODY_PREFIX) {
        pending.extend(function.params());
    }
    let (mut found, mut divergent_loops) = (FxHashSet::default(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if value.as_inst().is_some_and(is_always_uniform) || !found.insert(value) {
            continue;
        }
        pending.extend(value.users().into_iter().map(|user| user.value()));
        let branch = value.as_inst().filter(|&inst| inst.block().terminator() == inst);
        if let Some(block) = branch.and_then(|branch| cfg.number(branch.block())) {
            let Paths { joins, left_loops } = Paths::from(block, cfg);
            let phis = joins.into_iter().flat_map(|join| cfg.blocks[join].phis());
            let loops = left_loops.into_iter().filter(|&header| divergent_loops.insert(header));
            let users = loops.flat_map(|header| dependents_outside(header, cfg));
            pending.extend(phis.chain(users).map(|inst| inst.value()));
        }
    }
    found
}

/// The values that AMD's scalar unit cannot make, even where they are uniform: those that come
/// from floating-point numbers, or from memory that it cannot load.
pub(super) fn in_vector_registers(function: Function<'_>) -> Nodes<Value<'_>> {
    let is_source = |inst: &Inst| match inst.opcode() {
        Opcode::FPToSI | Opcode::FPToUI => true,
        Opcode::Load => {
            let is_unchanging = inst.operand(0).ty().address_space() == Some(space::CONSTANT)
                || inst.metadata("amdgpu.noclobber").is_some();
            !is_unchanging || inst.alignment() < REGISTER_BYTES
        }
        _ => false,
    };
    with_users(function.insts().into_iter().filter(is_source).map(|inst| inst.value()))
}

/// Some values, and all that is computed from them.
pub fn with_users<'m>(values: impl IntoIterator<Item = Value<'m>>) -> Nodes<Value<'m>> {
    reachable(values, |value| value.users().into_iter().map(|user| user.value()))
}

fn is_source(inst: Inst, platform: GpuAbi) -> bool {
    match inst.opcode() {
        Opcode::Load if platform == GpuAbi::Nvidia => is_alloca(object(inst.operand(0))),
        // AMD's back end allows for a generic pointer being private.
        Opcode::Load => !matches!(
            inst.operand(0).ty().address_space(),
            Some(space::GLOBAL | space::LOCAL | space::CONSTANT)
        ),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => true,
        _ if inst.intrinsic_name().is_some() => {
            inst.callee().is_some_and(Function::is_target_intrinsic)
        }
        _ => inst.is_call(),
    }
}

/// Whether it is a call whose result all lanes share.
pub fn is_always_uniform(inst: Inst) -> bool {
    let name = inst.intrinsic_name().unwrap_or_default();
    UNIFORM_INTRINSICS.iter().any(|family| name.starts_with(family))
}

/// What the paths from a branch do before they have all met again.
#[derive(Default)]
struct Paths {
    /// The blocks that two of them reach.
    joins: Vec<usize>,
    /// The headers of the loops around the branch that one of them leaves.
    left_loops: Vec<usize>,
}

impl Paths {
    /// Pushes a label for each path along the graph, in reverse post-order.
    fn from(branch: usize, cfg: &Cfg) -> Paths {
        let mut paths = Paths::default();
        let (mut ahead, mut headers) = (BTreeMap::new(), BTreeMap::new());
        let (mut block, mut label) = (branch, None);
        loop {
            for &target in &cfg.successors[block] {
                let is_left =
                    |&it: &usize| cfg.is_in_loop(block, it) && !cfg.is_in_loop(target, it);
                paths.left_loops.extend(cfg.loops_around(branch).filter(is_left));
                if target <= block && !cfg.is_in_loop(branch, target) {
                    continue;
                }
                let labels = if target > block { &mut ahead } else { &mut headers };
                let label = label.unwrap_or(block + target * cfg.blocks.len());
                if labels.insert(target, label).is_some_and(|other| other != label) {
                    paths.joins.push(target);
                    labels.insert(target, target);
                }
            }
            match ahead.pop_first() {
                // A path that has gone back to a header may still be apart from this one.
                Some((next, its_label)) if !ahead.is_empty() || is_in_any(next, &headers, cfg) => {
                    (block, label) = (next, Some(its_label));
                }
                _ => return paths,
            }
        }
    }
}

fn is_in_any(block: usize, headers: &BTreeMap<usize, usize>, cfg: &Cfg) -> bool {
    cfg.loops_around(block).any(|header| headers.contains_key(&header))
}

/// What depends on the iteration in which a lane left a loop, or on the exit that it took.
fn dependents_outside<'m>(header: usize, cfg: &Cfg<'m>) -> Vec<Inst<'m>> {
    let is_inside = |block: usize| cfg.is_in_loop(block, header);
    let blocks: Vec<_> = (header..cfg.blocks.len()).filter(|&block| is_inside(block)).collect();
    let insts = blocks.iter().flat_map(|&block| cfg.blocks[block].insts());
    let users = insts.flat_map(|inst| inst.users());
    let outside = users.filter(|user| !cfg.number(user.block()).is_some_and(is_inside));
    let exits = blocks.iter().flat_map(|&block| &cfg.successors[block]);
    let phis = exits.filter(|&&it| !is_inside(it)).flat_map(|&it| cfg.blocks[it].phis());
    outside.chain(phis).collect()
}
