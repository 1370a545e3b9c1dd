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
mod place;
mod warps;

use std::ffi::c_char;

use lanefold_abi::group::{Group, Object, SanitizerEvent, Site};

use barriers::{Arrival, Barriers};
use findings::{
    blame, describe_access, describe_divergence, describe_lateness, describe_misalignment,
};
use ids::{items, linear_id};
use place::SitePointer;
use warps::{WarpCall, Warps};

pub use arguments::{ArgumentObjects, object_names};
pub use escaped::EscapedPointers;
pub use findings::Finding;

/// Those of a [`SanitizerCallback`](lanefold_abi::group::SanitizerCallback).
#[allow(missing_docs)]
pub struct CallbackArguments {
    pub event: SanitizerEvent,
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
    /// Whether there is nothing to [finish](GroupChecker::finish).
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
    /// The call must come from generated code that stays loaded until [`GroupChecker::finish`].
    pub unsafe fn handle(
        &mut self,
        group: &Group,
        escaped: &EscapedPointers,
        call: CallbackArguments,
    ) -> *const Object {
        let CallbackArguments { event, item, site, number, offset, size, name } = call;
        // SAFETY: the caller's promise.
        let (site, object_name) = (SitePointer(site), || unsafe { place::text(name) });
        let fault = |action: &str| Some(blame(group, item, site, action));
        let out_of_bounds =
            |verb| fault(&describe_access(verb, number, offset, size, object_name()));
        self.finding = match event {
            SanitizerEvent::Recover => return escaped.object_of(number),
            _ if self.has_finding() => return std::ptr::null(),
            SanitizerEvent::Escape => {
                let start = number.wrapping_sub(offset as u64);
                escaped.note(number, Object { start, size, name });
                None
            }
            SanitizerEvent::Arrive => {
                self.barriers.arrive(Arrival { item, barrier: number, site });
                let missed = self.warps.missed_by(linear_id(group, item)).first();
                missed.map(|&it| describe_lateness(group, item, site, "waits at a barrier", it))
            }
            SanitizerEvent::Depart => {
                self.barriers.depart(|| items(group)).map(|it| describe_divergence(group, it))
            }
            SanitizerEvent::WarpSync => {
                let call = WarpCall { item, site, lane: offset as u64, members: number };
                self.check_warp_call(group, call, size)
            }
            SanitizerEvent::OutOfBoundsRead => out_of_bounds("reads"),
            SanitizerEvent::OutOfBoundsWrite => out_of_bounds("writes"),
            SanitizerEvent::OutOfBoundsUpdate => out_of_bounds("atomically updates"),
            SanitizerEvent::Misaligned => {
                fault(&describe_misalignment(number, offset, object_name()))
            }
            SanitizerEvent::Trap => fault("executes a trap"),
            SanitizerEvent::Unreachable => fault("reaches code that is marked as unreachable"),
        };
        std::ptr::null()
    }

    /// The fault of a group that has ended. The next starts afresh.
    pub fn finish(&mut self, group: &Group) -> Option<Finding> {
        self.warps = Warps::default();
        let divergent = self.barriers.finish(|| items(group));
        self.finding.take().or_else(|| Some(describe_divergence(group, divergent?)))
    }

    fn check_warp_call(&mut self, group: &Group, call: WarpCall, active: u64) -> Option<Finding> {
        let WarpCall { item, site, lane, members } = call;
        if !call.names(lane) {
            let action = "calls a warp function with a mask that does not name it";
            return Some(blame(group, item, site, action));
        }
        if let Some(missed) = self.warps.meet(linear_id(group, item), active, call) {
            return Some(describe_lateness(group, item, site, "calls a warp function", missed));
        }
        // An absent thread may have come to its barrier first.
        let mut waiting = self.barriers.arrivals().iter().filter(|_| members & !active != 0);
        let absent =
            waiting.find(|it| !self.warps.missed_by(linear_id(group, it.item)).is_empty())?;
        Some(describe_lateness(group, absent.item, absent.site, "waits at a barrier", call))
    }
}
