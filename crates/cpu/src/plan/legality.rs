//! What a region's instructions rule out, whatever it would cost.

use lanefold_abi::Variant;
use lanefold_ir::CrossLane;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_llvm::{Function, Inst, Opcode, Type, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::spin::may_poll;

use super::summary::ScalarCause;
use crate::analysis::{GroupAxes, Order, Tile, object};
use crate::inputs::Input;

/// The most scalars that one value may consist of.
const MAX_PARTS: u64 = 64;

/// The choices that are left for a region.
pub enum Legality {
    /// It is uniform and touches no memory of a work-item's.
    Once,
    /// It has to run for one work-item after another.
    Scalar(ScalarCause),
    /// It has cross-lane operations, so its tile has to be this sub-group.
    SubGroup(Tile),
    /// Any tile will do.
    Free,
}

impl Legality {
    pub fn of(order: &Order, variant: &Variant) -> Result<Legality, Diagnostic> {
        let region = order.function();
        if is_uniform(region, variant) {
            return Ok(Legality::Once);
        }
        let insts = region.insts();
        if !insts.iter().filter_map(|&it| CrossLane::of(it)).any(|it| it != CrossLane::Yield) {
            return Ok(must_stay_scalar(order, variant).map_or(Legality::Free, Legality::Scalar));
        }
        if let Some(inst) = insts.into_iter().find(|&inst| has_odd_type(inst)) {
            let message = "so large a value cannot be used on the CPU beside a sub-group function";
            return Err(Diagnostic::error(message).at(inst));
        }
        let size = CrossLane::sub_group_size(region.module());
        let tile = size.and_then(|size| GroupAxes::of(variant).sub_group(size));
        Ok(Legality::SubGroup(tile.expect("binding has arranged the group to suit")))
    }

    pub fn allows_vectors(&self) -> bool {
        matches!(self, Legality::SubGroup(_) | Legality::Free)
    }
}

fn precedes_fault(inst: Inst) -> bool {
    let group = Input::Group.of(inst.function());
    std::iter::successors(inst.next(), |inst| inst.next())
        .any(|later| later.opcode() == Opcode::Store && object(later.operand(1)) == group)
}

fn has_odd_type(inst: Inst) -> bool {
    inst.opcode() != Opcode::Br
        && inst.operands().chain([inst.value()]).any(|value| !can_widen(value.ty()))
}

fn is_uniform(region: Function, variant: &Variant) -> bool {
    let outcome = Input::Outcome.of(region);
    let is_private =
        |inst: Inst| !inst.has_side_effects() || inst.address().map(object) == Some(outcome);
    Input::all().all(|input| !input.is_divergent(variant) || !input.of(region).is_used())
        && region.insts().into_iter().all(is_private)
}

fn must_stay_scalar(order: &Order, variant: &Variant) -> Option<ScalarCause> {
    if variant.width == Some(1) {
        return Some(ScalarCause::Requested);
    }
    if variant.items() == 1 {
        return Some(ScalarCause::SingleItem);
    }
    let objection = |(block, inst): (usize, Inst)| {
        // One work-item's lines of output belong together. A failed assertion has only one.
        let may_print =
            inst.is_call() && inst.attributes().has(CALLS_HOST) && !precedes_fault(inst);
        let is_poll = may_poll(inst) && !order.loops[block].is_empty();
        // Work-items that wait for one another are suspended one by one.
        if is_poll || CrossLane::of(inst) == Some(CrossLane::Yield) {
            Some(ScalarCause::MaySpin(inst.location()))
        } else if may_print {
            Some(ScalarCause::Prints(inst.location()))
        } else {
            has_odd_type(inst).then(|| ScalarCause::OddType(inst.location()))
        }
    };
    order.insts().find_map(objection)
}

/// Whether values of a type can be spread across lanes.
fn can_widen(ty: Type) -> bool {
    fn count(ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Void => Some(0),
            TypeKind::Int(_) | TypeKind::Float | TypeKind::Pointer(_) => Some(1),
            TypeKind::Vector(_, length) => Some(length.into()),
            TypeKind::Array(element, length) => count(element)?.max(1).checked_mul(length),
            TypeKind::Struct => {
                ty.fields().into_iter().try_fold(0u64, |sum, f| sum.checked_add(count(f)?))
            }
            _ => None,
        }
    }
    count(ty).is_some_and(|count| count <= MAX_PARTS)
}
