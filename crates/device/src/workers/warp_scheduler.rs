//! Chooses which lanes of a suspended warp go on, and carries out the cross-lane operations at which they meet.
//!
//! Lanes whose mask is complete go first. After them come the lanes that are furthest behind, which brings a
//! warp back into lockstep. Lanes that poll are tried again before others pull ahead of them, and for as long
//! as one of them gets out.

use lanefold_abi::group::{Step, Turn, Wait, Waiter};

/// After so many tries, the lanes that wait for pollers to catch up go on, and other warps get their turn.
const MAX_RETRIES: u64 = 1024;

pub(crate) fn schedule(lanes: &mut [Waiter], turn: &mut Turn) -> Step {
    let mut warp = Warp(lanes);
    if warp.in_state(Wait::Ready) != 0 || warp.release_complete_meetings() {
        return Step::Run;
    }
    let polling = warp.in_state(Wait::Poll);
    let first_poll = lanes_of(polling).map(|lane| warp.0[lane].point).min().unwrap_or(u32::MAX);
    let gathering = |lane: &Waiter| matches!(lane.wait, Wait::Lockstep | Wait::Converge);
    let behind_pollers = warp.earliest(|lane| gathering(lane) && lane.point < first_poll);
    let ahead_of_pollers = warp.earliest(|lane| lane.wait == Wait::Lockstep);
    if behind_pollers != 0 {
        warp.release(behind_pollers);
    } else if polling == 0 {
        // A GPU would hang here, or give any result. The lanes go on as if in lockstep.
        match warp.earliest(|lane| lane.wait != Wait::Done) {
            0 => return Step::Finish,
            stranded => warp.release(stranded),
        }
    } else if ahead_of_pollers == 0 && turn.retries > 0 {
        return Step::Yield;
    } else if turn.retries >= MAX_RETRIES {
        warp.release_all_in_lockstep();
        return Step::Yield;
    } else if turn.retried != polling {
        (turn.retried, turn.retries) = (polling, turn.retries + 1);
        warp.release(polling);
    } else {
        turn.retried = 0;
        warp.release(ahead_of_pollers);
    }
    Step::Run
}

struct Warp<'a>(&'a mut [Waiter]);

impl Warp<'_> {
    fn mask(&self, is_meant: impl Fn(&Waiter) -> bool) -> u64 {
        self.0.iter().rev().fold(0, |mask, lane| mask << 1 | u64::from(is_meant(lane)))
    }

    fn in_state(&self, wait: Wait) -> u64 {
        self.mask(|lane| lane.wait == wait)
    }

    /// Of some lanes, those at the first point.
    fn earliest(&self, is_meant: impl Fn(&Waiter) -> bool) -> u64 {
        let first = self.0.iter().filter(|lane| is_meant(lane)).map(|lane| lane.point).min();
        self.mask(|lane| is_meant(lane) && Some(lane.point) == first)
    }

    /// A meeting is the same kind of call with the same mask. It does not wait for lanes that are done.
    fn release_complete_meetings(&mut self) -> bool {
        let alive = self.mask(|lane| lane.wait != Wait::Done);
        let mut unseen =
            self.mask(|it| matches!(it.wait, Wait::Sync | Wait::Ballot | Wait::Shuffle));
        let mut has_released = false;
        while let Some(lane) = lanes_of(unseen).next() {
            let (wait, members) = (self.0[lane].wait, self.0[lane].members & alive);
            let present = self.mask(|other| other.wait == wait && other.members & alive == members);
            unseen &= !present;
            if members & !present == 0 {
                self.release(present);
                has_released = true;
            }
        }
        has_released
    }

    fn release_all_in_lockstep(&mut self) {
        while self.in_state(Wait::Lockstep) != 0 {
            self.release(self.earliest(|lane| lane.wait == Wait::Lockstep));
        }
    }

    /// Gives lanes that wait together their results, and makes them ready.
    fn release(&mut self, together: u64) {
        let mut given = [0; u64::BITS as usize];
        lanes_of(together).for_each(|lane| given[lane] = self.0[lane].value);
        let votes =
            lanes_of(together).fold(0, |all, lane| all | u64::from(given[lane] != 0) << lane);
        let count = self.0.len();
        for lane in lanes_of(together) {
            let lane = &mut self.0[lane];
            lane.value = match lane.wait {
                Wait::Shuffle => given[lane.source as usize % count],
                Wait::Ballot => votes,
                _ => together,
            };
            lane.wait = Wait::Ready;
        }
    }
}

fn lanes_of(mask: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
