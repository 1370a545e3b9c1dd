//! Estimates how many vector registers a function needs.
//!
//! The estimate is the largest total size of the values that are live at once and may differ
//! between the lanes of a wave. The others live in scalar registers.

use lanefold_ir::space;
use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::costs::divergence::{is_always_uniform, with_users};
use super::limits::registers_of;
use crate::analysis::cfg::Cfg;
use crate::analysis::graph::Nodes;

/// What the back end needs besides, for addresses, copies and loads that it moves up.
const WORKING_REGISTERS: u64 = 8;

type Values<'m> = FxHashSet<Value<'m>>;

pub(super) fn estimate(function: Function) -> u64 {
    let cfg = Cfg::of(function);
    let sizes: FxHashMap<_, _> =
        varying(function).into_iter().map(|it| (it, registers(it))).collect();
    let mut live_out = vec![Values::default(); cfg.blocks.len()];
    for &value in sizes.keys() {
        mark_live_range(value, &cfg, &mut live_out);
    }
    let mut peak = 0;
    for (block, mut live) in cfg.blocks.iter().zip(live_out) {
        let mut total: u64 = live.iter().map(|value| sizes[value]).sum();
        for inst in block.insts().into_iter().rev().filter(|it| it.opcode() != Opcode::Phi) {
            peak = peak.max(total);
            if live.remove(&inst.value()) {
                total -= sizes[&inst.value()];
            }
            let revived = inst.operands().filter(|it| sizes.contains_key(it) && live.insert(*it));
            total += revived.map(|operand| sizes[&operand]).sum::<u64>();
        }
        peak = peak.max(total);
    }
    peak + WORKING_REGISTERS
}

/// Booleans are masks in scalar registers.
fn registers(value: Value) -> u64 {
    if value.ty().int_bits() == Some(1) { 0 } else { registers_of(value.ty()) }
}

/// The values that a vector register must hold: what is computed from something of a lane's own,
/// and floating-point results, for which most processors have no scalar instructions.
fn varying(function: Function<'_>) -> Nodes<Value<'_>> {
    let is_source = |inst: &Inst| match inst.opcode() {
        Opcode::Load => inst.operand(0).ty().address_space() != Some(space::CONSTANT),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => true,
        Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv | Opcode::FRem => true,
        Opcode::SIToFP | Opcode::UIToFP => true,
        _ => inst.is_call() && !is_always_uniform(*inst),
    };
    let sources = function.insts().into_iter().filter(is_source).map(|inst| inst.value());
    with_users(sources.chain(function.params().into_iter().filter(|_| !function.is_kernel())))
}

/// Walks back from each use to the definition.
fn mark_live_range<'m>(value: Value<'m>, cfg: &Cfg<'m>, live_out: &mut [Values<'m>]) {
    let home = value.as_inst().map_or(Some(0), |inst| cfg.number(inst.block()));
    let mut ends = Vec::new();
    for used in value.uses() {
        let Some(user) = used.user.as_inst() else { continue };
        match cfg.number(user.block()) {
            Some(_) if user.opcode() == Opcode::Phi => {
                ends.extend(cfg.number(user.incoming_block(used.index)));
            }
            Some(block) if Some(block) != home => ends.extend(&cfg.predecessors[block]),
            _ => {}
        }
    }
    while let Some(block) = ends.pop() {
        if live_out[block].insert(value) && Some(block) != home {
            ends.extend(&cfg.predecessors[block]);
        }
    }
}
