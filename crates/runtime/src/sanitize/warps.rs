//! Finds a thread that comes late to a warp function.
//!
//! A mask may name threads that have ended, or that will end first. On NVIDIA's GPUs the call waits for
//! all others, which warps that run in step cannot do.

use lanefold_cpu::abi::Site;
use rustc_hash::FxHashMap;

/// One thread's call of a warp function.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub item: u64,
    pub site: *const Site,
    /// The lanes that its mask names, and that do not take part.
    pub absent: u64,
}

/// For each thread of a group that was absent from a meeting, by its linear id, the first such.
#[derive(Default)]
pub(super) struct Warps(FxHashMap<u64, Meeting>);

impl Warps {
    pub fn are_whole(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the earlier meeting that this thread has missed, if it has.
    pub fn meet(&mut self, linear_id: u64, lane: u64, meeting: Meeting) -> Option<Meeting> {
        let first = linear_id.wrapping_sub(lane);
        for absent in (0..u64::BITS).filter(|lane| meeting.absent >> lane & 1 == 1) {
            self.0.entry(first.wrapping_add(absent.into())).or_insert(meeting);
        }
        self.0.get(&linear_id).copied()
    }
}
