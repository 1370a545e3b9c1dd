//! Chooses the variables that lie at address 0 in every kernel that needs them.
//!
//! A kernel that needs one of them reserves them all, so they must be needed by exactly the same
//! kernels. They must also not cost any of those kernels more padding than it would have had.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::plan::Part;
use super::survey::Survey;
use crate::analysis::frame::{lay_out, lay_out_around};
use crate::analysis::local::Storage;

/// How many groups of variables are tried. Each try lays out the frames of the group's kernels.
const GROUPS_TRIED: usize = 16;

pub fn choose(survey: &Survey) -> Part {
    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for (variable, usage) in survey.variables.iter().enumerate() {
        let is_shared = usage.kernels.len() > 1 && (usage.in_callee || usage.is_pinned);
        if is_shared && usage.local.storage == Storage::Static {
            groups.entry(&usage.kernels[..]).or_default().push(variable);
        }
    }
    groups.retain(|kernels, _| kernels.iter().all(|&it| survey.kernels[it].placed.is_empty()));
    groups.sort_by_cached_key(|kernels, variables| {
        Reverse((any_pinned(survey, variables), kernels.len() * variables.len()))
    });
    let mut tried = groups.iter().take(GROUPS_TRIED);
    tried.find_map(|(kernels, variables)| best_of(survey, kernels, variables)).unwrap_or_default()
}

/// The whole group if it is free, or else the members that cannot cause padding. A pinned variable
/// is taken in any case, since it needs a fixed address wherever it goes.
fn best_of(survey: &Survey, kernels: &[usize], group: &[usize]) -> Option<Part> {
    let is_free = |part: &Part| kernels.iter().all(|&kernel| costs_nothing(survey, kernel, part));
    let whole = Part::lay_out(survey, group, &[]);
    if is_free(&whole) {
        return Some(whole);
    }
    let needed = kernels.iter().flat_map(|&kernel| survey.items(&survey.kernels[kernel].statics));
    let alignment = needed.map(|item| item.alignment).max()?;
    let mut members = group.to_vec();
    members.retain(|&variable| {
        let usage = &survey.variables[variable];
        usage.is_pinned || usage.local.item.size.is_multiple_of(alignment)
    });
    let part = Part::lay_out(survey, &members, &[]);
    (!members.is_empty() && (any_pinned(survey, &members) || is_free(&part))).then_some(part)
}

fn any_pinned(survey: &Survey, variables: &[usize]) -> bool {
    variables.iter().any(|&variable| survey.variables[variable].is_pinned)
}

fn costs_nothing(survey: &Survey, kernel: usize, part: &Part) -> bool {
    let statics = &survey.kernels[kernel].statics;
    let inside: FxHashSet<_> = part.fields.iter().map(|field| field.variable).collect();
    let others: Vec<_> = statics.iter().copied().filter(|it| !inside.contains(it)).collect();
    lay_out_around(&survey.items(&others), &[part.range()]).size
        <= lay_out(&survey.items(statics)).size
}
