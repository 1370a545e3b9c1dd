//! Puts a work-item's fault into words.

use lanefold_abi::group::Group;
use lanefold_abi::show_sizes;

use crate::barriers::DivergentBarrier;
use crate::ids::{global_id, local_id};
use crate::place::SitePointer;
use crate::warps::WarpCall;

/// A fault of a work-item.
#[derive(Default)]
pub struct Finding {
    /// Its place in the source, as `file:line:column`.
    pub location: Option<String>,
    /// It continues "in kernel 'k', ".
    pub message: String,
    /// Further lines.
    pub notes: Vec<String>,
}

pub(crate) fn describe_access(
    verb: &str,
    bytes: u64,
    offset: i64,
    size: u64,
    name: Option<String>,
) -> String {
    let count = |bytes| if bytes == 1 { "1 byte".into() } else { format!("{bytes} bytes") };
    let place = match name {
        Some(name) => format!("at offset {offset} of {name}, which has {}", count(size)),
        None => "through a pointer that is null or was never set".into(),
    };
    format!("{verb} {} {place}", count(bytes))
}

pub(crate) fn describe_misalignment(alignment: u64, offset: i64, name: Option<String>) -> String {
    let place = name.map_or(String::new(), |name| format!(" at offset {offset} of {name}"));
    format!("makes a misaligned access{place}: its type needs a multiple of {alignment} bytes")
}

pub(crate) fn describe_divergence(
    group: &Group,
    DivergentBarrier { first, absent, elsewhere }: DivergentBarrier,
) -> Finding {
    let other = global_id(group, absent);
    let is_same_barrier = elsewhere == Some(first.site) && !first.site.0.is_null();
    let action = match elsewhere {
        Some(_) if is_same_barrier => format!(
            "waits at a barrier that work-item {other} reaches in another iteration of a loop"
        ),
        Some(_) => format!("waits at a barrier, while work-item {other} waits at another"),
        None => format!("waits at a barrier that work-item {other} ends without reaching"),
    };
    let elsewhere = elsewhere.filter(|_| !is_same_barrier).unwrap_or(SitePointer(std::ptr::null()));
    point_to(blame(group, first.item, first.site, &action), "barrier", elsewhere)
}

/// A work-item does `action` in place of the call that it has missed.
pub(crate) fn describe_lateness(
    group: &Group,
    item: u64,
    site: SitePointer,
    action: &str,
    missed: WarpCall,
) -> Finding {
    let other = global_id(group, missed.item);
    let action =
        format!("{action}, while work-item {other} waits for it in an earlier warp function");
    let mut finding = point_to(blame(group, item, site, &action), "call", missed.site);
    let rule = "all threads that a mask names must make a like call with the same mask, or end";
    finding.notes.push(rule.into());
    finding
}

fn point_to(mut finding: Finding, other: &str, site: SitePointer) -> Finding {
    let places = site.locations();
    let note = format!("the other {other} is at {}", places.join(", called from "));
    finding.notes.extend((!places.is_empty()).then_some(note));
    finding
}

pub(crate) fn blame(group: &Group, item: u64, site: SitePointer, action: &str) -> Finding {
    let mut places = site.locations().into_iter();
    let location = places.next();
    let group_id = show_sizes(&group.id[..group.dimensions as usize]);
    let ids =
        format!("its local id is {}, in group {group_id}", show_sizes(&local_id(group, item)));
    let notes = places.map(|call| format!("called from {call}")).chain([ids]).collect();
    Finding { location, message: format!("work-item {} {action}", global_id(group, item)), notes }
}
