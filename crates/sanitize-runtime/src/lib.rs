//! The sanitizer's run-time library: the shadow state that instrumented kernels call, and its reports.
//! It is apart from the instrumentation so that launching needs no LLVM.
//!
//! Internal to lanefold: this interface may change in any release.

#![allow(unsafe_code, reason = "this is the border to generated code")]

mod arguments;
mod barriers;
mod escaped;
mod findings;
mod ids;
mod warps;

use std::ffi::c_char;

use lanefold_abi::group::{Event, Group, Object, Site};

use barriers::{Arrival, Barriers};
use findings::{
    blame, describe_access, describe_divergence, describe_lateness, describe_misalignment,
};
use ids::{items, linear_id};
use warps::{WarpCall, Warps};

pub use arguments::{ArgumentObjects, object_names};
pub use escaped::EscapedPointers;
pub use findings::Finding;

/// Those of a [`WatchFunction`](lanefold_abi::group::WatchFunction).
#[allow(missing_docs)]
pub struct CallbackArguments {
    pub event: Event,
    pub item: u64,
    pub site: *const Site,
    pub number: u64,
    pub offset: i64,
    pub size: u64,
    pub name: *const c_char,
}

/// What is known of the group that a thread runs.
#[derive(Default)]
pub struct GroupChecker {
    barriers: Barriers,
    warps: Warps,
    /// The first fault.
    finding: Option<Finding>,
}

impl GroupChecker {
    /// Whether there is nothing to [finish](Watch::finish).
    pub fn is_idle(&self) -> bool {
        !self.has_finding() && self.barriers.are_empty() && self.warps.are_whole()
    }

    /// Whether the group has met a fault.
    pub fn has_finding(&self) -> bool {
        self.finding.is_some()
    }

    /// Answers a callback.
    ///
    /// # Safety
    /// The call must come from generated code that is still loaded.
    pub unsafe fn handle(
        &mut self,
        group: &Group,
        escaped: &EscapedPointers,
        call: CallbackArguments,
    ) -> *const Object {
        let CallbackArguments { event, item, site, number, offset, size, name } = call;
        // SAFETY: the caller's promise, here and below.
        let out_of_bounds = |verb| unsafe { describe_access(verb, number, offset, size, name) };
        let late = |item, site, action, missed| {
            // SAFETY: as above.
            unsafe { describe_lateness(group, item, site, action, missed) }
        };
        let action = match event {
            Event::Recover => return escaped.object_of(number),
            _ if self.has_finding() => None,
            Event::Escape => {
                escaped
                    .note(number, Object { start: number.wrapping_sub(offset as u64), size, name });
                None
            }
            Event::Arrive => {
                self.barriers.arrive(Arrival { item, barrier: number, site });
                let missed = self.warps.missed_by(linear_id(group, item)).first();
                self.finding = missed.map(|&missed| late(item, site, "waits at a barrier", missed));
                None
            }
            Event::Depart => {
                let split = self.barriers.depart(|| items(group));
                // SAFETY: as above.
                self.finding = split.map(|split| unsafe { describe_divergence(group, split) });
                None
            }
            Event::Meet => {
                let meeting = WarpCall { item, site, lane: offset as u64, members: number };
                let missed = self.warps.meet(linear_id(group, item), size, meeting);
                self.finding = missed
                    .map(|missed| late(item, site, "calls a warp function", missed))
                    .or_else(|| {
                        // An absent thread may have come to its barrier first.
                        let mut waiting =
                            self.barriers.arrivals().iter().filter(|_| number & !size != 0);
                        let absent = waiting.find(|it| {
                            !self.warps.missed_by(linear_id(group, it.item)).is_empty()
                        })?;
                        Some(late(absent.item, absent.site, "waits at a barrier", meeting))
                    });
                (!meeting.names(meeting.lane))
                    .then(|| "calls a warp function with a mask that does not name it".into())
            }
            Event::StrayRead => Some(out_of_bounds("reads")),
            Event::StrayWrite => Some(out_of_bounds("writes")),
            Event::StrayUpdate => Some(out_of_bounds("atomically updates")),
            // SAFETY: as above.
            Event::Misaligned => Some(unsafe { describe_misalignment(number, offset, name) }),
            Event::Trap => Some("executes a trap".into()),
            Event::Unreachable => Some("reaches code that is marked as unreachable".into()),
        };
        if let Some(action) = action {
            // SAFETY: as above.
            self.finding = Some(unsafe { blame(group, item, site, &action) });
        }
        std::ptr::null()
    }

    /// The fault of a group that has ended. The next starts afresh.
    ///
    /// # Safety
    /// The code that has called must still be loaded.
    pub unsafe fn finish(&mut self, group: &Group) -> Option<Finding> {
        self.warps = Warps::default();
        let split = self.barriers.finish(|| items(group));
        // SAFETY: the caller's promise.
        self.finding
            .take()
            .or_else(|| split.map(|split| unsafe { describe_divergence(group, split) }))
    }
}
