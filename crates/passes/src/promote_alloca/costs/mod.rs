//! Whether a home that has room for an array is worth its price, which depends on the vendor.

mod amd;
mod divergence;
mod nvidia;

use lanefold_llvm::{Function, Inst};

use super::layout::Layout;
use super::lds::Slices;
use super::limits::{Limits, Platform};
use super::outcome::{Loss, Obstacle};
use crate::analysis::cfg::Cfg;
use crate::analysis::private::PrivateArray;

/// An instruction in a loop counts this many times more than one outside.
const LOOP_WEIGHT: u64 = 8;

/// Up to this many rows, registers can be worth a select for each at a run-time index.
const FEW_ROWS: u64 = 8;

/// The judgements for one function, which any edit of it makes stale.
pub(super) trait Costs<'m> {
    /// Whether the array's indices cost less in registers than in LDS.
    fn prefers_registers(&self, array: &PrivateArray<'m>, layout: &Layout<'m>) -> bool;

    /// Judges registers for an indexed array, in a function that has `in_use` without it.
    fn allow_registers(
        &self,
        array: &PrivateArray<'m>,
        layout: &Layout<'m>,
        in_use: u64,
        lds_bytes: u64,
    ) -> Result<(), Obstacle>;

    /// Judges LDS. The answer has the occupancy that it costs, if any.
    fn allow_lds(
        &self,
        array: &PrivateArray<'m>,
        slices: &Slices,
    ) -> Result<Option<Loss>, Obstacle>;
}

pub(super) fn of<'m>(function: Function<'m>, limits: Limits) -> Box<dyn Costs<'m> + 'm> {
    match limits.platform {
        Platform::Nvidia => Box::new(nvidia::Cycles::of(function, limits)),
        _ => Box::new(amd::FullOccupancy(limits)),
    }
}

/// A guess at how often an instruction runs.
pub(super) fn weight<'m>(cfg: &Cfg<'m>, inst: Inst<'m>) -> u64 {
    let depth = |block| cfg.loops_around(block).count() as u32;
    cfg.number(inst.block()).map_or(0, |block| LOOP_WEIGHT.saturating_pow(depth(block)))
}
