//! What a region's instructions rule out, whatever it would cost.

use lanefold_abi::Variant;
use lanefold_ir::CrossLane;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_llvm::{Function, Inst, Opcode, Type, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::{may_poll, spin_loops};

use super::VECTORISABLE;
use super::summary::ScalarCause;
use crate::analysis::{GroupAxes, Order, Tile, object, warp_size};
use crate::inputs::Input;

/// The most scalars that one value may consist of.
const MAX_PARTS: u64 = 64;

/// The choices that are left for a region.
pub enum Legality {
    /// It is uniform and touches no memory of a work-item's.
    Once,
    /// It has to run for one work-item after another.
    Scalar(ScalarCause),
    /// It has cross-lane operations or counts on lockstep, so its tile has to be this sub-group.
    SubGroup(Tile),
    /// It may have to go on work-item by work-item, for this cause. Its tiles must be able to
    /// [suspend](crate::waiting), so they consist of consecutive work-items.
    Suspendable(ScalarCause),
    /// Its work-items keep their own vectors. They may be interleaved, and such tiles can suspend.
    OwnVectors,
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
            return Ok(without_sub_groups(order, variant));
        }
        if let Some(inst) = insts.into_iter().find(|&inst| has_odd_type(inst)) {
            let message = "so large a value cannot be used on the CPU beside a sub-group function";
            return Err(Diagnostic::error(message).at(inst));
        }
        let size = CrossLane::sub_group_size(region.module());
        let tile = size.and_then(|size| GroupAxes::of(variant).sub_group(size));
        Ok(Legality::SubGroup(tile.expect("binding has arranged the group to suit")))
    }

    pub fn allows_lanes(&self) -> bool {
        !matches!(self, Legality::Once | Legality::Scalar(_) | Legality::OwnVectors)
    }
}

/// The instructions of a function and its callees, if it can have vector variants. It must be in the form
/// that the divergence analysis expects, and callees must have been [marked](super::VECTORISABLE).
pub fn size_if_vectorisable(function: Function) -> Option<u64> {
    let size = |inst: Inst| match inst.opcode() {
        _ if has_odd_type(inst) || inst.is_atomic() || inst.is_volatile() => None,
        Opcode::Alloca | Opcode::Store | Opcode::Unreachable | Opcode::VAArg => None,
        Opcode::Call if inst.callee()?.is_declaration() => (!inst.has_side_effects()).then_some(1),
        Opcode::Call => inst.callee()?.attributes().text(VECTORISABLE)?.parse().ok(),
        _ => Some(1),
    };
    let returns = function.blocks().into_iter().any(|it| it.successors().is_empty());
    let add = |sum: u64, inst| Some(sum.saturating_add(size(inst)?));
    (returns && takes_and_gives_numbers(function))
        .then(|| function.insts().into_iter().try_fold(0, add))?
}

pub fn takes_and_gives_numbers(function: Function) -> bool {
    let ty = function.value_type();
    let is_number = |ty: &Type| matches!(ty.scalar().kind(), TypeKind::Int(_) | TypeKind::Float);
    is_number(&ty.return_type()) && ty.params().iter().all(is_number)
}

/// One work-item's lines of output belong together, so lanes must part before this. A failed assertion
/// has only one line.
pub fn prints(inst: Inst) -> bool {
    inst.is_call() && inst.attributes().has(CALLS_HOST) && !precedes_fault(inst)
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

fn without_sub_groups(order: &Order, variant: &Variant) -> Legality {
    let insts = order.function().insts();
    if variant.width == Some(1) {
        return Legality::Scalar(ScalarCause::Requested);
    }
    if variant.items() == 1 {
        return Legality::Scalar(ScalarCause::SingleItem);
    }
    if let Some(inst) = insts.iter().find(|&&inst| has_odd_type(inst)) {
        return Legality::Scalar(ScalarCause::OddType(inst.location()));
    }
    let mut cause = None;
    let marker = insts.iter().copied().find(|&it| CrossLane::of(it) == Some(CrossLane::Yield));
    let polls = marker.is_some() || insts.iter().copied().any(may_poll);
    let spins = if polls { spin_loops(&Cfg::of(order.function())) } else { Vec::new() };
    if let Some(place) = spins.first().map(|spin| spin.polls[0]).or(marker) {
        // Lanes that really wait for one another would be suspended every time, and with no marker never.
        if marker.is_none() || !spins.iter().all(|spin| spin.works_to_an_end) {
            return Legality::Scalar(ScalarCause::MaySpin(place.location()));
        }
        cause = Some(ScalarCause::MaySpin(place.location()));
    }
    for (block, call) in order.insts().filter(|&(_, inst)| prints(inst)) {
        if order.is_unconditional(block) {
            return Legality::Scalar(ScalarCause::Prints(call.location()));
        }
        cause.get_or_insert(ScalarCause::Prints(call.location()));
    }
    let warp = warp_size(order.function()).and_then(|size| GroupAxes::of(variant).warp(size));
    cause.map_or(warp.map_or(Legality::Free, Legality::SubGroup), Legality::Suspendable)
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
