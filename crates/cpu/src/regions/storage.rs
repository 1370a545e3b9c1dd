//! Where the values that cross a cut are kept.

use std::collections::BTreeSet;

use lanefold_abi::Variant;
use lanefold_ir::patterns::padded;
use lanefold_llvm::{Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::{Cuts, Liveness};
use crate::frame::Frame;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpillSlot {
    /// The uniform value of this number.
    Shared(usize),
    /// The array at this offset in the frame, with an element for each work-item.
    Array(u64),
}

pub(super) struct SpillLayout<'m> {
    pub homes: FxHashMap<Inst<'m>, SpillSlot>,
    /// The offset of a byte for each work-item that says whether it has not returned yet. It is
    /// needed only at cuts that are not converged.
    pub alive: Option<u64>,
}

impl<'m> SpillLayout<'m> {
    /// A region reads its values before it writes any, so two can share an array unless some cut has
    /// both. A phi shares with its incoming values where it can, which spares the copy.
    pub fn assign(
        liveness: &Liveness<'m>,
        cuts: &Cuts<'m>,
        is_uniform: impl Fn(Value<'m>) -> bool,
        variant: &Variant,
        frame: &mut Frame,
    ) -> Self {
        let mut homes = FxHashMap::default();
        let mut occupied: FxHashMap<u64, BTreeSet<usize>> = FxHashMap::default();
        for (number, (&inst, crossed)) in liveness.cuts_of.iter().enumerate() {
            if is_uniform(inst.value()) {
                homes.insert(inst, SpillSlot::Shared(number));
                continue;
            }
            let free_array = |other: Inst<'m>| match homes.get(&other) {
                Some(&SpillSlot::Array(offset)) if occupied[&offset].is_disjoint(crossed) => {
                    Some(offset)
                }
                _ => None,
            };
            let offset = (relatives(inst).into_iter().find_map(free_array))
                .unwrap_or_else(|| frame.reserve(padded(inst.ty()).size() * variant.items()));
            occupied.entry(offset).or_default().extend(crossed);
            homes.insert(inst, SpillSlot::Array(offset));
        }
        let may_lose_items = cuts.all.iter().any(|cut| !cut.is_converged);
        SpillLayout { homes, alive: may_lose_items.then(|| frame.reserve(variant.items())) }
    }
}

/// The values that phis connect with this one, up to two steps away.
fn relatives(inst: Inst<'_>) -> Vec<Inst<'_>> {
    fn neighbours(inst: Inst<'_>) -> Vec<Inst<'_>> {
        let is_phi = |inst: &Inst| inst.opcode() == Opcode::Phi;
        let incoming = inst.operands().filter(|_| is_phi(&inst)).filter_map(Value::as_inst);
        incoming.chain(inst.users().into_iter().filter(is_phi)).collect()
    }
    let near = neighbours(inst);
    near.iter().copied().chain(near.iter().flat_map(|&next| neighbours(next))).collect()
}
