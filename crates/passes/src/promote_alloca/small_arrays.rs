//! Recognises the small plain arrays, which LLVM's own promotion puts in a vector at any price.
//!
//! Authors count on their leaving scratch, and on the occupancy
//! that results, so for them only a cheaper home can replace the vector.

use lanefold_llvm::{Inst, Opcode, TypeKind};
use rustc_hash::FxHashMap;

use super::layout::{self, RegisterLayout};
use super::limits::{GpuAbi, Limits};
use crate::analysis::private::{Access, AccessKind, PrivateArray};

/// Marks the alloca of one that waits for a later step, since the optimiser may disguise it.
const WAITING: &str = "lanefold.small.array";

/// Whether an array is one, if the function's budget has room for it.
pub(super) fn includes(array: &PrivateArray, layout: &RegisterLayout, limits: &Limits) -> bool {
    let fits = layout.registers <= limits.vector_registers;
    match limits.platform {
        GpuAbi::Nvidia => layout.is_tiny,
        _ if !layout.is_indexed => layout.is_tiny || (fits && layout::is_plain(array)),
        _ => (layout.is_tiny || fits) && layout::is_plain(array) && is_simply_accessed(array),
    }
}

pub(super) fn mark_as_waiting(array: &PrivateArray) {
    for (slot, _) in &array.slots {
        slot.set_metadata(WAITING, Some(slot.module().metadata_node(&[])));
    }
}

pub(super) fn is_waiting(array: &PrivateArray) -> bool {
    array.slots.iter().all(|(slot, _)| slot.metadata(WAITING).is_some())
}

fn is_simply_accessed(array: &PrivateArray) -> bool {
    let Some(element) = layout::declared_element(array) else { return false };
    let is_simple = |access: &Access| match access.kind {
        AccessKind::Fill => access.length.constant() == Some(array.size as i64),
        AccessKind::Copy => {
            access.offset.constant().is_some()
                && array.holds(access.inst.operand(1 - access.operand))
        }
        _ => access.value_type().is_some_and(|ty| {
            [ty.scalar().size(), ty.size()].contains(&element.size()) || ty.size() == array.size
        }),
    };
    !array.slots[0].0.allocated_type().has_part(&|part| part.kind() == TypeKind::Struct)
        && array.comparisons.is_empty()
        && array.accesses.iter().all(is_simple)
        && has_single_indices(array, element.size())
}

/// Whether each pointer is the array's start plus constants and at most one index of elements.
fn has_single_indices(array: &PrivateArray, element_bytes: u64) -> bool {
    let mut indices = FxHashMap::default();
    array.derived.iter().all(|&pointer: &Inst| {
        let own = match pointer.opcode() {
            Opcode::Phi | Opcode::Select => return false,
            Opcode::GetElementPtr => match pointer.gep_offsets().map(|it| it.scaled).as_deref() {
                Some([]) => 0,
                Some([(_, scale)]) if scale.unsigned_abs().is_multiple_of(element_bytes) => 1,
                _ => return false,
            },
            _ => 0,
        };
        let count = own + indices.get(&pointer.operand(0)).unwrap_or(&0);
        indices.insert(pointer.value(), count);
        count <= 1
    })
}
