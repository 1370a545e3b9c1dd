//! Listens to a kernel that checks itself, and keeps its first fault.

#![allow(unsafe_code, reason = "this is the border to generated code")]

mod arguments;
mod barriers;
mod escaped;
mod findings;
mod ids;
mod warps;

use std::ffi::c_char;

use lanefold_abi::group::{Event, Group, Object, Site};
use lanefold_passes::Diagnostic;

use barriers::{Arrival, Barriers};
use findings::{blame, describe_access, describe_lateness, describe_misalignment, describe_split};
use ids::{items, linear_id};
use warps::{Meeting, Warps};

pub(crate) use arguments::{Arguments, names};
pub(crate) use escaped::Escaped;

/// What a work-item has told, in the terms of a [`WatchFunction`](lanefold_abi::group::WatchFunction).
pub(crate) struct Notice {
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
pub(crate) struct Watch {
    barriers: Barriers,
    warps: Warps,
    /// Its message continues "in kernel 'k', ".
    finding: Option<Diagnostic>,
}

impl Watch {
    /// Whether there is nothing to [finish](Watch::finish).
    pub fn is_idle(&self) -> bool {
        !self.has_finding() && self.barriers.are_empty() && self.warps.are_whole()
    }

    pub fn has_finding(&self) -> bool {
        self.finding.is_some()
    }

    /// # Safety
    /// The notice must come from generated code that is still loaded.
    pub unsafe fn hear(
        &mut self,
        group: &Group,
        escaped: &Escaped,
        notice: Notice,
    ) -> *const Object {
        let Notice { event, item, site, number, offset, size, name } = notice;
        // SAFETY: the caller's promise, here and below.
        let stray = |verb| unsafe { describe_access(verb, number, offset, size, name) };
        // SAFETY: as above.
        let late = |deed, missed| unsafe { describe_lateness(group, item, site, deed, missed) };
        let deed = match event {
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
                self.finding = missed.map(|&missed| late("waits at a barrier", missed));
                None
            }
            Event::Depart => {
                let split = self.barriers.depart(|| items(group));
                // SAFETY: as above.
                self.finding = split.map(|split| unsafe { describe_split(group, split) });
                None
            }
            Event::Meet => {
                let meeting = Meeting { item, site, lane: offset as u64, members: number };
                let missed = self.warps.meet(linear_id(group, item), size, meeting);
                self.finding =
                    missed.map(|missed| late("calls a warp function", missed)).or_else(|| {
                        // An absent thread may have come to its barrier first.
                        let mut waiting =
                            self.barriers.arrivals().iter().filter(|_| number & !size != 0);
                        let absent = waiting.find(|it| {
                            !self.warps.missed_by(linear_id(group, it.item)).is_empty()
                        })?;
                        // SAFETY: as above.
                        Some(unsafe {
                            describe_lateness(
                                group,
                                absent.item,
                                absent.site,
                                "waits at a barrier",
                                meeting,
                            )
                        })
                    });
                (!meeting.names(meeting.lane))
                    .then(|| "calls a warp function with a mask that does not name it".into())
            }
            Event::StrayRead => Some(stray("reads")),
            Event::StrayWrite => Some(stray("writes")),
            Event::StrayUpdate => Some(stray("atomically updates")),
            // SAFETY: as above.
            Event::Misaligned => Some(unsafe { describe_misalignment(number, offset, name) }),
            Event::Trap => Some("executes a trap".into()),
            Event::Unreachable => Some("reaches code that is marked as unreachable".into()),
        };
        if let Some(deed) = deed {
            // SAFETY: as above.
            self.finding = Some(unsafe { blame(group, item, site, &deed) });
        }
        std::ptr::null()
    }

    /// The fault of a group that has ended. The next starts afresh.
    ///
    /// # Safety
    /// The code that was heard must still be loaded.
    pub unsafe fn finish(&mut self, group: &Group) -> Option<Diagnostic> {
        self.warps = Warps::default();
        let split = self.barriers.finish(|| items(group));
        // SAFETY: the caller's promise.
        self.finding.take().or_else(|| split.map(|split| unsafe { describe_split(group, split) }))
    }
}
