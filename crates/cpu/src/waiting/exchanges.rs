//! Finds the regions in which the threads of a warp may pass values through plain `__shared__` memory.
//!
//! ```text
//! if (t < 16) s[t] += s[t + 16];
//! if (t < 8)  s[t] += s[t + 8];       // reads what another thread has just written
//! ```
//!
//! With no barrier and no `volatile` that is a race. But it works on GPUs, whose warps run in lockstep, and real programs
//! count on it. So such a region runs in tiles of one warp. It is found after optimising, because a GPU's compiler too
//! reorders these accesses where one thread cannot tell, and so that kernels without a race lose only the choice of tile.

use lanefold_ir::Query;
use lanefold_ir::names::attribute::WARP_SIZE;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use rustc_hash::FxHashSet;

use crate::analysis::objects;

/// Stands before such an access until the kernel has been cut into regions.
const MARKER: &str = "lanefold.exchange";

/// Marks each read of a shared variable that may have been written since the last barrier, and each write of one that may
/// have been read, unless the thread has just used the same address.
pub fn mark_exchanges(kernel: Function) {
    let (cfg, module) = (Cfg::of(kernel), kernel.module());
    let barriers = FxHashSet::from_iter(Query::Barrier.calls(module));
    // At the start of each block: the variables, each with whether it was read or written.
    let mut used_before = vec![FxHashSet::default(); cfg.blocks.len()];
    let mut hazards = FxHashSet::default();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (number, block) in cfg.blocks.iter().enumerate() {
            let (mut used, mut own) = (used_before[number].clone(), FxHashSet::default());
            for inst in block.insts() {
                if barriers.contains(&inst) {
                    (used, own) = Default::default();
                }
                let Some(address) = inst.address() else { continue };
                let (is_new, is_read) = (own.insert(address), inst.opcode() == Opcode::Load);
                for variable in shared_variables(address) {
                    let is_hazard =
                        is_new && inst.is_plain_access() && used.contains(&(variable, !is_read));
                    hazards.extend(is_hazard.then_some(inst));
                    used.insert((variable, is_read));
                }
            }
            for &next in &cfg.successors[number] {
                has_changed |= next <= number && !used.is_subset(&used_before[next]);
                used_before[next].extend(&used);
            }
        }
    }
    for access in hazards {
        let declare = || module.add_function(MARKER, module.void_type().function(&[]));
        Builder::before(access).call(module.function(MARKER).unwrap_or_else(declare), &[]);
    }
}

/// Replaces the markers with a [warp size](crate::analysis::warp_size) for their regions.
pub fn settle_exchanges(module: &Module, warp_size: u32) {
    let markers = module.calls_of(MARKER);
    markers
        .iter()
        .for_each(|it| it.function().attributes().set_text(WARP_SIZE, &warp_size.to_string()));
    markers.into_iter().for_each(Inst::erase);
}

fn shared_variables(address: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let is_shared = |it: &Value| it.as_variable().is_some_and(|it| it.address_space() == LOCAL);
    objects(address).into_iter().flatten().filter(is_shared)
}
