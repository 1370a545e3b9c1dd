//! What each home costs: the [work](prices) of the array's accesses, and the occupancy that it takes.
//!
//! Work is priced alike for both vendors, at the rates of each. They differ in whether a saving can
//! be worth a fall in occupancy.

pub(super) mod divergence;
mod frequency;
mod occupancy;
mod prices;
mod profile;

use lanefold_llvm::{Block, Function, Value};
use rustc_hash::FxHashSet;

use super::limits::Limits;
use crate::analysis::cfg::Cfg;
use crate::analysis::graph::{Nodes, reachable};
use frequency::{Frequencies, LONG_LOOP, SHORT_LOOP};
use occupancy::Occupancy;
pub(super) use prices::Rates;
pub(super) use profile::AccessProfile;

/// What is known of how one function runs. An edit of its blocks or addresses makes this stale.
pub(super) struct Costs<'m> {
    pub rates: Rates,
    pub occupancy: Occupancy,
    pub cfg: Cfg<'m>,
    frequencies: Frequencies<'m>,
    short_frequencies: Frequencies<'m>,
    divergent: FxHashSet<Value<'m>>,
    in_vector_registers: Nodes<Value<'m>>,
}

impl<'m> Costs<'m> {
    pub fn of(function: Function<'m>, limits: Limits) -> Self {
        let cfg = Cfg::of(function);
        let [frequencies, short_frequencies] =
            [LONG_LOOP, SHORT_LOOP].map(|trips| Frequencies::of(&cfg, trips));
        let divergent = divergence::divergent(function, &cfg, limits.platform);
        Costs {
            rates: Rates::of(&limits),
            occupancy: Occupancy::of(function, limits, &frequencies, &divergent),
            in_vector_registers: divergence::in_vector_registers(function),
            cfg,
            frequencies,
            short_frequencies,
            divergent,
        }
    }

    /// Whether an iteration of the loop around a block can miss it.
    fn can_be_skipped(&self, block: Block<'m>) -> bool {
        let cfg = &self.cfg;
        let Some(block) = cfg.number(block) else { return false };
        cfg.loop_of[block]
            .is_some_and(|header| cfg.latches(header).any(|it| !cfg.dominates(block, it)))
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

    /// Whether one block can be reached from another within one iteration.
    fn leads_to(&self, from: usize, to: usize) -> bool {
        let forward = |block: usize| {
            self.cfg.successors[block].iter().copied().filter(move |&it| block < it && it <= to)
        };
        reachable([from], forward).contains(&to)
    }
}
