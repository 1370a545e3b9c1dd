//! What was decided for a region, in terms of the source.

use std::collections::BTreeSet;

use lanefold_abi::Preference;
use lanefold_ir::CrossLane;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_llvm::{Function, Inst, Location, Opcode};

use super::{Access, Lowering, Plan, RETRY_LOOP};

/// One region of a work-group function.
#[derive(Clone, Debug)]
pub struct RegionSummary {
    /// Where its instructions come from.
    pub locations: BTreeSet<Location>,
    /// How it runs.
    pub mode: Mode,
    /// Its slow instructions. For vector code, they are those of the fast version.
    pub fallbacks: Vec<Fallback>,
    pub(crate) alternatives: Vec<Preference>,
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
    /// A loop may wait for what this atomic or volatile access reads.
    MaySpin(Option<Location>),
    /// It calls `printf` here.
    Prints(Option<Location>),
    /// A value here has a type that cannot be spread over lanes.
    OddType(Option<Location>),
    /// The kernel is written in vectors that fill the registers as they are.
    OwnVectors,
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
    pub(crate) fn of<'m>(
        region: Function<'m>,
        plan: &Plan<'_, 'm>,
        alternatives: Vec<Preference>,
    ) -> RegionSummary {
        let (mode, fast) = match plan {
            Plan::Once => (Mode::Once, None),
            Plan::Scalar(cause) => (Mode::Scalar(cause.clone()), None),
            Plan::Vector { fast, .. } => (Mode::Vector(fast.tile.extent()), Some(fast)),
        };
        let fallback = |inst: Inst<'m>| {
            let kind = match fast {
                Some(version) => FallbackKind::of(inst, version.lowering(inst)),
                None => call(inst),
            }?;
            Some(Fallback { location: inst.location(), kind })
        };
        let insts = region.insts();
        let locations = insts.iter().filter_map(|inst| inst.location()).collect();
        RegionSummary {
            locations,
            alternatives,
            mode,
            fallbacks: insts.into_iter().filter_map(fallback).collect(),
        }
    }

    /// Whether it is scalar code whose own loops and statements are worth vectorising.
    pub(crate) fn may_use_own_lanes(&self) -> bool {
        use ScalarCause::*;
        matches!(self.mode, Mode::Scalar(SingleItem | OwnVectors | Cheaper))
    }

    /// The work-items that run at the same time.
    pub fn width(&self) -> u32 {
        if let Mode::Vector(tile) = self.mode { tile.iter().product() } else { 1 }
    }
}

impl FallbackKind {
    fn of(inst: Inst, lowering: Lowering) -> Option<FallbackKind> {
        match lowering {
            Lowering::LaneByLane => call(inst).or(Some(FallbackKind::Serial(operation(inst)))),
            Lowering::Memory(Access::Clustered | Access::Scattered, _) => {
                Some(match inst.opcode() {
                    Opcode::Load => FallbackKind::Gather,
                    _ => FallbackKind::Scatter,
                })
            }
            Lowering::Memory(Access::Uniform | Access::Strided(_) | Access::Selected(_), _) => None,
            Lowering::Control | Lowering::Scalar(_) | Lowering::Widen => None,
            Lowering::MergedAtomic(_) | Lowering::CrossLane(_) | Lowering::VectorCall => None,
        }
    }
}

/// A call that has not been inlined is slow in scalar code too.
fn call(inst: Inst) -> Option<FallbackKind> {
    (inst.is_call()
        && inst.intrinsic_name().is_none()
        && CrossLane::of(inst).is_none()
        && !is_retry_loop(inst))
    .then(|| {
        FallbackKind::Call(match inst.attributes().has(CALLS_HOST) {
            true => Some("printf".into()),
            false => inst.callee().map(|callee| callee.name()),
        })
    })
}

fn is_retry_loop(inst: Inst) -> bool {
    inst.callee().is_some_and(|callee| callee.attributes().has(RETRY_LOOP))
}

fn operation(inst: Inst) -> String {
    inst.intrinsic_name().unwrap_or_else(|| match inst.address() {
        _ if is_retry_loop(inst) => "a loop that retries a compare-exchange".into(),
        Some(_) if inst.is_atomic() => "an atomic access".into(),
        Some(_) if inst.is_volatile() => "a volatile access".into(),
        Some(_) => format!("an access to {}", inst.accessed_type()),
        None if inst.opcode() == Opcode::GetElementPtr => "an address computation".into(),
        None => "reading a variadic argument".into(),
    })
}
