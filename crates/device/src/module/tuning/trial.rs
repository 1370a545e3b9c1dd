//! Decides which of two plans is faster, from the times of real launches.
//!
//! Launches are compared in pairs, one with each plan, and each pair is a vote. The two of a pair have the same range
//! and scalar arguments. If those *drift*, as a count of steps does, the two are successive launches over the same range,
//! and more votes are needed. The plans take turns at going first, so that no trend or short period favours one.
//!
//! All is in integers, since it runs on the host's threads, whose floating-point flags and traps are the host's.

use std::time::Duration;

/// A pair counts for the challenger if that takes less than this percentage of the incumbent's time.
const WORTHWHILE: u32 = 97;
/// From this percentage on, a pair of like launches counts twice against it, unless they are so short that noise may rule.
const HOPELESS: u32 = 130;
const NOISE: Duration = Duration::from_millis(1);
/// The scores at which the challenger has lost and won.
const LIMITS: [i32; 2] = [-2, 4];
const LIMITS_UNDER_DRIFT: [i32; 2] = [-3, 10];
const MOST_PAIRS: u32 = 48;
/// If this many launches have found no like one, the arguments are taken to drift.
const MOST_UNPAIRED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Side {
    Incumbent,
    Challenger,
}

/// Hashes of what the time of a launch depends on, beside the contents of memory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Likeness {
    pub range: u64,
    pub scalars: u64,
}

#[derive(Default)]
pub(super) struct Trial {
    unpaired: Vec<(Likeness, Side, Duration)>,
    drifts: bool,
    pairs: u32,
    score: i32,
    /// The times of all pairs by side, so that short launches cannot outvote long ones.
    totals: [Duration; 2],
}

impl Trial {
    /// The plan that a launch is to run with.
    pub fn side_for(&self, launch: Likeness) -> Side {
        let is_challengers_turn = match self.partner_of(launch) {
            Some(at) => self.unpaired[at].1 == Side::Incumbent,
            // The Thue-Morse sequence.
            None => self.unpaired.is_empty() && self.pairs.count_ones() % 2 == 1,
        };
        if is_challengers_turn { Side::Challenger } else { Side::Incumbent }
    }

    /// Returns the winner, once there is one.
    pub fn record(&mut self, launch: Likeness, side: Side, time: Duration) -> Option<Side> {
        match (self.partner_of(launch).map(|at| self.unpaired.swap_remove(at)), side) {
            (Some((_, Side::Incumbent, other)), Side::Challenger) => self.vote(other, time),
            (Some((_, Side::Challenger, other)), Side::Incumbent) => self.vote(time, other),
            _ => {
                self.drifts |= self.unpaired.len() == MOST_UNPAIRED;
                if self.drifts && !self.unpaired.is_empty() {
                    self.unpaired.clear();
                    self.pairs += 1;
                }
                self.unpaired.push((launch, side, time));
            }
        }
        let [lost, won] = if self.drifts { LIMITS_UNDER_DRIFT } else { LIMITS };
        let [incumbent, challenger] = self.totals;
        if self.score >= won && challenger * 100 < incumbent * WORTHWHILE {
            return Some(Side::Challenger);
        }
        (self.score <= lost || self.pairs >= MOST_PAIRS).then_some(Side::Incumbent)
    }

    fn partner_of(&self, launch: Likeness) -> Option<usize> {
        let is_like =
            |other: Likeness| other == launch || self.drifts && other.range == launch.range;
        self.unpaired.iter().position(|it| is_like(it.0))
    }

    fn vote(&mut self, incumbent: Duration, challenger: Duration) {
        self.score += match challenger * 100 {
            scaled if scaled < incumbent * WORTHWHILE => 1,
            scaled if scaled >= incumbent * HOPELESS && !self.drifts && incumbent > NOISE => -2,
            _ => -1,
        };
        self.totals = [self.totals[0] + incumbent, self.totals[1] + challenger];
        self.pairs += 1;
    }
}
