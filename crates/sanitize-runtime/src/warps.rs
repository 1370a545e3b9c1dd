//! Finds a thread that comes late to a warp function.
//!
//! On NVIDIA's GPUs a call waits for all threads that its mask names, unless they end first. On the CPU it also
//! goes on without those that can never come: they wait at a barrier, or in a call with another mask. The two
//! agree as long as an absent thread can end without those that would wait for it.

use rustc_hash::FxHashMap;

use crate::place::SitePointer;

/// One thread's call of a warp function.
#[derive(Clone, Copy)]
pub(crate) struct WarpCall {
    pub item: u64,
    pub site: SitePointer,
    pub lane: u64,
    /// The lanes that its mask names.
    pub members: u64,
}

impl WarpCall {
    pub fn names(&self, lane: u64) -> bool {
        lane < u64::BITS.into() && self.members >> lane & 1 == 1
    }
}

/// For each thread of a group, by its linear id, the first call in which each other lane has missed it.
#[derive(Default)]
pub(crate) struct Warps(FxHashMap<u64, Vec<WarpCall>>);

impl Warps {
    pub fn are_whole(&self) -> bool {
        self.0.is_empty()
    }

    /// The calls that would still be waiting for a thread.
    pub fn missed_by(&self, linear_id: u64) -> &[WarpCall] {
        self.0.get(&linear_id).map_or(&[], Vec::as_slice)
    }

    /// Returns the call in which a member of this one would still be waiting for its caller.
    pub fn meet(&mut self, linear_id: u64, active: u64, call: WarpCall) -> Option<WarpCall> {
        let (first, absent) = (linear_id.wrapping_sub(call.lane), call.members & !active);
        for lane in (0..u64::BITS).filter(|lane| absent >> lane & 1 == 1) {
            let missed = self.0.entry(first.wrapping_add(lane.into())).or_default();
            if missed.iter().all(|earlier| earlier.lane != call.lane) {
                missed.push(call);
            }
        }
        self.missed_by(linear_id).iter().find(|missed| call.names(missed.lane)).copied()
    }
}
