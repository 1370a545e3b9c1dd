//! What each home costs: the [work](prices) of the array's accesses, and the occupancy that it takes.
//!
//! Work is priced alike for both vendors, at the rates of each. They differ in whether a saving can
//! be worth a fall in occupancy.

mod amd;
pub(super) mod divergence;
mod frequency;
mod nvidia;
mod prices;
mod usage;

use lanefold_llvm::{Block, Function, Value};
use rustc_hash::FxHashSet;

use super::lds::Slices;
use super::limits::{Limits, Platform};
use super::outcome::{Loss, Obstacle};
use crate::analysis::cfg::Cfg;
use frequency::{Frequencies, LONG_LOOP, SHORT_LOOP};
pub(super) use prices::Rates;
pub(super) use usage::Usage;

/// What is known of how one function runs. An edit of its blocks or addresses makes this stale.
pub(super) struct Costs<'m> {
    pub rates: Rates,
    pub occupancy: Box<dyn Occupancy>,
    pub cfg: Cfg<'m>,
    frequencies: Frequencies<'m>,
    short_frequencies: Frequencies<'m>,
    divergent: FxHashSet<Value<'m>>,
    in_vector_registers: FxHashSet<Value<'m>>,
}

/// Judges the occupancy that a home takes, given the work that it saves against scratch.
pub(super) trait Occupancy {
    /// `registers` are the function's, without the array and with it.
    fn allow_registers(
        &self,
        gain: f64,
        registers: [u64; 2],
        lds_bytes: u64,
    ) -> Result<(), Obstacle>;

    /// The answer has the occupancy that is lost, if any.
    fn allow_lds(
        &self,
        usage: &Usage,
        gain: f64,
        slices: &Slices,
    ) -> Result<Option<Loss>, Obstacle>;
}

impl<'m> Costs<'m> {
    pub fn of(function: Function<'m>, limits: Limits) -> Self {
        let cfg = Cfg::of(function);
        let [frequencies, short_frequencies] =
            [LONG_LOOP, SHORT_LOOP].map(|trips| Frequencies::of(&cfg, trips));
        let divergent = divergence::divergent(function, &cfg, limits.platform);
        let occupancy: Box<dyn Occupancy> = match limits.platform {
            Platform::Nvidia => {
                Box::new(nvidia::HiddenLatency::of(function, limits, &frequencies, &divergent))
            }
            _ => Box::new(amd::FullOccupancy(limits)),
        };
        let (rates, in_vector_registers) =
            (Rates::of(&limits), divergence::in_vector_registers(function));
        Costs {
            rates,
            occupancy,
            cfg,
            frequencies,
            short_frequencies,
            divergent,
            in_vector_registers,
        }
    }

    /// Whether an iteration of the loop around a block can miss it.
    fn can_be_skipped(&self, block: Block<'m>) -> bool {
        let cfg = &self.cfg;
        let Some(block) = cfg.number(block) else { return false };
        cfg.loop_of[block].is_some_and(|header| {
            cfg.predecessors[header].iter().any(|&it| it >= header && !cfg.dominates(block, it))
        })
    }

    /// Whether the loop around `rest` can run after that around `main` or instead of it, or be
    /// skipped, as unrolling and vectorising arrange it. The back end structurises these edges with
    /// two phis for each value, one for the remainder and one for the way past it.
    fn is_remainder_of(&self, rest: usize, main: usize) -> bool {
        let cfg = &self.cfg;
        let (Some(rest), Some(main)) = (cfg.loop_of[rest], cfg.loop_of[main]) else { return false };
        let can_skip = |&it: &usize| cfg.dominates(main, it) && cfg.successors[it].len() > 1;
        let mut preheaders = cfg.predecessors[rest].iter().filter(|&&it| it < rest);
        !cfg.dominates(main, rest)
            && preheaders.any(|&it| cfg.predecessors[it].iter().any(can_skip))
    }

    /// Whether one block can be reached from another without going round a loop.
    fn leads_to(&self, from: usize, to: usize) -> bool {
        let mut reached = FxHashSet::from_iter([from]);
        for block in from..to {
            if reached.contains(&block) {
                reached.extend(&self.cfg.successors[block]);
            }
        }
        reached.contains(&to)
    }
}
