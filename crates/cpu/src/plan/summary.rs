//! What was decided for a region, in terms of the source.

use std::collections::BTreeSet;

use lanefold_ir::CrossLane;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_llvm::{Function, Inst, Location, Opcode};

use super::{Execution, Plan};
use crate::analysis::{Divergence, Shape};
use crate::vectorise::{Access, is_serial};

/// One region of a work-group function.
#[derive(Clone, Debug)]
pub struct RegionSummary {
    /// Where its instructions come from.
    pub locations: BTreeSet<Location>,
    /// How it runs.
    pub mode: Mode,
    /// Its slow instructions. For vector code, they are those of the fast version.
    pub fallbacks: Vec<Fallback>,
}

/// How a region runs over the work-items of a group.
#[derive(Clone, Debug)]
pub enum Mode {
    /// Once for all of them.
    Once,
    /// For one after another.
    Scalar(ScalarCause),
    /// In tiles of this size in each dimension of the group.
    Vector([u32; 3]),
}

/// Why a region is scalar code.
#[derive(Clone, Debug)]
pub enum ScalarCause {
    /// The variant asks for a width of 1.
    Requested,
    /// The group has one work-item.
    SingleItem,
    /// A loop uses the result of this atomic or volatile access.
    MaySpin(Option<Location>),
    /// It calls `printf` here.
    Prints(Option<Location>),
    /// A value here has a type that cannot be spread over lanes.
    OddType(Option<Location>),
    /// Every tile is estimated to be slower.
    Cheaper,
}

/// An instruction that does not become one operation on all lanes.
#[derive(Clone, Debug)]
pub struct Fallback {
    /// Where it stands in the source.
    pub location: Option<Location>,
    /// What it becomes.
    pub kind: FallbackKind,
}

/// What is emitted in place of a vector operation.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum FallbackKind {
    /// A load for each lane.
    Gather,
    /// A store for each lane.
    Scatter,
    /// A loop over the active lanes, around the operation so described.
    Serial(String),
    /// A call, of the function with this symbol if it is direct.
    Call(Option<String>),
}

impl RegionSummary {
    pub(crate) fn of(region: Function, plan: &Plan) -> RegionSummary {
        let insts = region.insts();
        let mut fallbacks: Vec<_> = insts.iter().filter_map(|&inst| call(inst)).collect();
        let mode = match &plan.execution {
            Execution::Once => Mode::Once,
            Execution::Scalar(cause) => Mode::Scalar(cause.clone()),
            Execution::Vector { fast, lane_by_lane, .. } => {
                fallbacks.extend_from_slice(lane_by_lane);
                Mode::Vector(fast.tile.extent())
            }
        };
        let locations = insts.iter().filter_map(|inst| inst.location()).collect();
        RegionSummary { locations, mode, fallbacks }
    }

    /// The work-items that run at the same time.
    pub fn width(&self) -> u32 {
        if let Mode::Vector(tile) = self.mode { tile.iter().product() } else { 1 }
    }
}

/// The instructions other than calls that the vectoriser emits for each lane in turn.
pub(super) fn lane_by_lane(divergence: &Divergence) -> Vec<Fallback> {
    let insts = divergence.order.blocks.iter().flat_map(|block| block.insts());
    let fallback = |inst| {
        let is_scattered =
            |address| Access::of(inst, divergence.shape(address)) == Access::Scattered;
        let kind = match inst.opcode() {
            _ if call(inst).is_some() => return None,
            _ if is_serial(inst, divergence) => FallbackKind::Serial(operation(inst)),
            Opcode::Store if is_scattered(inst.address()?) => FallbackKind::Scatter,
            Opcode::Load
                if divergence.shape(inst.value()) == Shape::Varying
                    && is_scattered(inst.address()?) =>
            {
                FallbackKind::Gather
            }
            _ => return None,
        };
        Some(Fallback { location: inst.location(), kind })
    };
    insts.filter_map(fallback).collect()
}

fn call(inst: Inst) -> Option<Fallback> {
    (inst.is_call() && inst.intrinsic_name().is_none() && CrossLane::of(inst).is_none()).then(
        || {
            let callee = match inst.attributes().has(CALLS_HOST) {
                true => Some("printf".into()),
                false => inst.callee().map(|callee| callee.name()),
            };
            Fallback { location: inst.location(), kind: FallbackKind::Call(callee) }
        },
    )
}

fn operation(inst: Inst) -> String {
    inst.intrinsic_name().unwrap_or_else(|| match inst.address() {
        Some(_) if inst.is_atomic() => "an atomic access".into(),
        Some(_) if inst.is_volatile() => "a volatile access".into(),
        Some(_) => format!("an access to {}", inst.accessed_type()),
        None if inst.opcode() == Opcode::GetElementPtr => "an address computation".into(),
        None => "reading a variadic argument".into(),
    })
}
