//! Chooses the variables that lie at address 0 in every kernel that needs them.
//!
//! A kernel that needs one of them reserves them all, so they must be needed by exactly the same
//! kernels. They must also not cost any of those kernels more padding than it would have had.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::plan::FramePart;
use super::uses::LdsUses;
use crate::analysis::frame::{lay_out, lay_out_around};
use crate::analysis::local::Storage;

/// How many groups of variables are tried. Each try lays out the frames of the group's kernels.
const GROUPS_TRIED: usize = 16;

pub fn choose(uses: &LdsUses) -> FramePart {
    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for (variable, usage) in uses.variables.iter().enumerate() {
        let is_shared = usage.kernels.len() > 1 && (usage.in_callee || usage.is_pinned);
        if is_shared && usage.local.storage == Storage::Static {
            groups.entry(&usage.kernels[..]).or_default().push(variable);
        }
    }
    groups.retain(|kernels, _| kernels.iter().all(|&it| uses.kernels[it].placed.is_empty()));
    groups.sort_by_cached_key(|kernels, variables| {
        Reverse((any_pinned(uses, variables), kernels.len() * variables.len()))
    });
    let mut tried = groups.iter().take(GROUPS_TRIED);
    tried.find_map(|(kernels, variables)| best_of(uses, kernels, variables)).unwrap_or_default()
}

/// The whole group if it is free, or else the members that cannot cause padding. A pinned variable
/// is taken in any case, since it needs a fixed address wherever it goes.
fn best_of(uses: &LdsUses, kernels: &[usize], group: &[usize]) -> Option<FramePart> {
    let is_free =
        |part: &FramePart| kernels.iter().all(|&kernel| costs_nothing(uses, kernel, part));
    let whole = FramePart::lay_out(uses, group, &[]);
    if is_free(&whole) {
        return Some(whole);
    }
    let needed = kernels.iter().flat_map(|&kernel| uses.items(&uses.kernels[kernel].statics));
    let alignment = needed.map(|item| item.alignment).max()?;
    let mut members = group.to_vec();
    members.retain(|&variable| {
        let usage = &uses.variables[variable];
        usage.is_pinned || usage.local.item.size.is_multiple_of(alignment)
    });
    let part = FramePart::lay_out(uses, &members, &[]);
    (!members.is_empty() && (any_pinned(uses, &members) || is_free(&part))).then_some(part)
}

fn any_pinned(uses: &LdsUses, variables: &[usize]) -> bool {
    variables.iter().any(|&variable| uses.variables[variable].is_pinned)
}

fn costs_nothing(uses: &LdsUses, kernel: usize, part: &FramePart) -> bool {
    let statics = &uses.kernels[kernel].statics;
    let inside: FxHashSet<_> = part.fields.iter().map(|field| field.variable).collect();
    let others: Vec<_> = statics.iter().copied().filter(|it| !inside.contains(it)).collect();
    lay_out_around(&uses.items(&others), &[part.range()]).size <= lay_out(&uses.items(statics)).size
}
