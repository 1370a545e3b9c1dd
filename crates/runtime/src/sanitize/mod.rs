//! Listens to a kernel that checks itself, and puts its first fault into words.

#![allow(unsafe_code, reason = "this is the border to generated code")]

mod arguments;
mod barriers;
mod escaped;

use std::ffi::{CStr, c_char};

use lanefold_cpu::abi::{Event, Group, ID_BITS, Object, Site};
use lanefold_launch::show_sizes;
use lanefold_llvm::Location;
use lanefold_passes::Diagnostic;

pub(crate) use arguments::{Arguments, names};
use barriers::{Arrival, Barriers, Split};
pub(crate) use escaped::Escaped;

/// What a work-item has told, in the terms of a [`WatchFunction`](lanefold_cpu::abi::WatchFunction).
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
    /// Its message continues "in kernel 'k', ".
    finding: Option<Diagnostic>,
}

impl Watch {
    /// Whether there is nothing to [finish](Watch::finish).
    pub fn is_idle(&self) -> bool {
        !self.has_finding() && self.barriers.are_empty()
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
                None
            }
            Event::Depart => {
                let split = self.barriers.depart(|| items(group));
                // SAFETY: as above.
                self.finding = split.map(|split| unsafe { describe_split(group, split) });
                None
            }
            Event::StrayRead => Some(stray("reads")),
            Event::StrayWrite => Some(stray("writes")),
            Event::StrayUpdate => Some(stray("atomically updates")),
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
        let split = self.barriers.finish(|| items(group));
        // SAFETY: the caller's promise.
        self.finding.take().or_else(|| split.map(|split| unsafe { describe_split(group, split) }))
    }
}

/// The local ids of the group in ascending order, as work-items tell them.
fn items(group: &Group) -> impl Iterator<Item = u64> + use<> {
    let [length, height, depth] = [0, 1, 2].map(|at| {
        let whole = u64::from(group.local_size[at]);
        whole.min(group.global_size[at] - group.id[at] * whole)
    });
    (0..length * height * depth).map(move |linear| {
        let (x, y, z) = (linear % length, linear / length % height, linear / length / height);
        (z << ID_BITS | y) << ID_BITS | x
    })
}

fn local_id(group: &Group, item: u64) -> Vec<u64> {
    (0..group.dimensions).map(|at| item >> (at * ID_BITS) & ((1 << ID_BITS) - 1)).collect()
}

fn global_id(group: &Group, item: u64) -> String {
    let first = |at: usize| group.offset[at] + group.id[at] * u64::from(group.local_size[at]);
    let ids = local_id(group, item).into_iter().enumerate().map(|(at, id)| first(at) + id);
    show_sizes(&ids.collect::<Vec<_>>())
}

/// # Safety
/// `name` must be null or a C string.
unsafe fn describe_access(
    verb: &str,
    bytes: u64,
    offset: i64,
    size: u64,
    name: *const c_char,
) -> String {
    let count = |bytes| if bytes == 1 { "1 byte".into() } else { format!("{bytes} bytes") };
    // SAFETY: the caller's promise.
    let place = match (!name.is_null()).then(|| unsafe { text(name) }) {
        Some(name) => format!("at offset {offset} of {name}, which has {}", count(size)),
        None => "through a pointer that is null or was never set".into(),
    };
    format!("{verb} {} {place}", count(bytes))
}

/// # Safety
/// The sites must be null or valid.
unsafe fn describe_split(group: &Group, Split { first, absent, elsewhere }: Split) -> Diagnostic {
    let other = global_id(group, absent);
    let is_same_barrier = elsewhere == Some(first.site) && !first.site.is_null();
    let deed = match elsewhere {
        Some(_) if is_same_barrier => {
            format!("waits at a barrier that work-item {other} reaches in another round of a loop")
        }
        Some(_) => format!("waits at a barrier, while work-item {other} waits at another"),
        None => format!("waits at a barrier that work-item {other} ends without reaching"),
    };
    // SAFETY: the caller's promise.
    let (mut finding, places) = unsafe {
        (blame(group, first.item, first.site, &deed), elsewhere.map(|site| locations(site)))
    };
    if let Some(places) = places.filter(|places| !places.is_empty() && !is_same_barrier) {
        let places: Vec<_> = places.iter().map(Location::to_string).collect();
        finding =
            finding.note(format!("the other barrier is at {}", places.join(", called from ")));
    }
    finding
}

/// # Safety
/// The site must be null or valid.
unsafe fn blame(group: &Group, item: u64, site: *const Site, deed: &str) -> Diagnostic {
    // SAFETY: the caller's promise.
    let mut places = unsafe { locations(site) }.into_iter();
    let error = Diagnostic::error(format!("work-item {} {deed}", global_id(group, item)));
    let error = Diagnostic { location: places.next(), ..error };
    places.fold(error, |error, call| error.note(format!("called from {call}"))).note(format!(
        "its local id is {}, in group {}",
        show_sizes(&local_id(group, item)),
        show_sizes(&group.id[..group.dimensions as usize])
    ))
}

/// # Safety
/// The site must be null or valid.
unsafe fn locations(site: *const Site) -> Vec<Location> {
    // SAFETY: the caller's promise covers the sites and names that it leads to.
    unsafe {
        std::iter::successors(site.as_ref(), |site| site.caller.as_ref())
            .map(|&Site { file, line, column, .. }| Location { file: text(file), line, column })
            .collect()
    }
}

/// # Safety
/// It must be a C string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
