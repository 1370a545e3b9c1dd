//! Puts a work-item's fault into words.

use std::ffi::{CStr, c_char};

use lanefold_abi::group::{Group, Site};
use lanefold_abi::show_sizes;

use crate::barriers::DivergentBarrier;
use crate::ids::{global_id, local_id};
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

/// # Safety
/// `name` must be null or a C string.
pub(crate) unsafe fn describe_access(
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
/// `name` must be null or a C string.
pub(crate) unsafe fn describe_misalignment(
    alignment: u64,
    offset: i64,
    name: *const c_char,
) -> String {
    // SAFETY: the caller's promise.
    let place = match (!name.is_null()).then(|| unsafe { text(name) }) {
        Some(name) => format!(" at offset {offset} of {name}"),
        None => String::new(),
    };
    format!("makes a misaligned access{place}: its type needs a multiple of {alignment} bytes")
}

/// # Safety
/// The sites must be null or valid.
pub(crate) unsafe fn describe_divergence(
    group: &Group,
    DivergentBarrier { first, absent, elsewhere }: DivergentBarrier,
) -> Finding {
    let other = global_id(group, absent);
    let is_same_barrier = elsewhere == Some(first.site) && !first.site.is_null();
    let action = match elsewhere {
        Some(_) if is_same_barrier => {
            format!(
                "waits at a barrier that work-item {other} reaches in another iteration of a loop"
            )
        }
        Some(_) => format!("waits at a barrier, while work-item {other} waits at another"),
        None => format!("waits at a barrier that work-item {other} ends without reaching"),
    };
    let elsewhere = elsewhere.filter(|_| !is_same_barrier).unwrap_or(std::ptr::null());
    // SAFETY: the caller's promise.
    unsafe { point_to(blame(group, first.item, first.site, &action), "barrier", elsewhere) }
}

/// A work-item does `action` in place of the call that it has missed.
///
/// # Safety
/// The sites must be null or valid.
pub(crate) unsafe fn describe_lateness(
    group: &Group,
    item: u64,
    site: *const Site,
    action: &str,
    missed: WarpCall,
) -> Finding {
    let other = global_id(group, missed.item);
    let action =
        format!("{action}, while work-item {other} waits for it in an earlier warp function");
    // SAFETY: the caller's promise.
    let mut finding = unsafe { point_to(blame(group, item, site, &action), "call", missed.site) };
    let rule = "all threads that a mask names must make a like call with the same mask, or end";
    finding.notes.push(rule.into());
    finding
}

/// # Safety
/// The site must be null or valid.
unsafe fn point_to(mut finding: Finding, other: &str, site: *const Site) -> Finding {
    // SAFETY: the caller's promise.
    let places = unsafe { locations(site) };
    let note = format!("the other {other} is at {}", places.join(", called from "));
    finding.notes.extend((!places.is_empty()).then_some(note));
    finding
}

/// # Safety
/// The site must be null or valid.
pub(crate) unsafe fn blame(group: &Group, item: u64, site: *const Site, action: &str) -> Finding {
    // SAFETY: the caller's promise.
    let mut places = unsafe { locations(site) }.into_iter();
    let location = places.next();
    let ids = format!(
        "its local id is {}, in group {}",
        show_sizes(&local_id(group, item)),
        show_sizes(&group.id[..group.dimensions as usize])
    );
    let notes = places.map(|call| format!("called from {call}")).chain([ids]).collect();
    Finding { location, message: format!("work-item {} {action}", global_id(group, item)), notes }
}

/// # Safety
/// The site must be null or valid.
unsafe fn locations(site: *const Site) -> Vec<String> {
    // SAFETY: the caller's promise covers the sites and names that it leads to.
    unsafe {
        std::iter::successors(site.as_ref(), |site| site.caller.as_ref())
            .map(|&Site { file, line, column, .. }| match column {
                0 => format!("{}:{line}", text(file)),
                _ => format!("{}:{line}:{column}", text(file)),
            })
            .collect()
    }
}

/// # Safety
/// It must be a C string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
