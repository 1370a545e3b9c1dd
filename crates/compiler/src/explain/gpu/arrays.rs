//! The private arrays of a kernel and of its callees, each with its fate.

use lanefold_passes::Diagnostic;
use lanefold_passes::decision::{Decision, PrivateVariable};

use super::History;
use super::outline::KernelOutline;
use super::verdicts::Wording;
use crate::Options;
use crate::explain::count_equals;
use crate::explain::report::{Array, Location};

/// In the order of the source.
pub fn list(history: &History, options: &Options) -> Vec<Array> {
    let (level, wording) = (options.level(), Wording::new(history.optimised, options));
    let declared: Vec<_> = history.written.functions().flat_map(|it| &it.arrays).collect();
    // An early decision holds wherever its function was inlined afterwards. A late one does not.
    let remarks =
        within(history.early, history.written).chain(within(history.late, history.optimised));

    let (mut arrays, mut decided) = (Vec::new(), Vec::new());
    for remark in remarks {
        let Some(Decision::Array { variables, outcome }) = remark.decision.as_deref() else {
            continue;
        };
        for variable in variables {
            let verdict = wording.of(variables, outcome, remark.location.as_ref());
            let same_named: Vec<_> = declared.iter().filter(|it| is_same(it, variable)).collect();
            let location = match same_named[..] {
                [only] => only.location.as_ref(),
                _ => variable.location.as_ref(),
            };
            arrays.push(describe(variable, location.or(remark.location.as_ref()), verdict));
            decided.push(variable);
        }
    }
    // Clang's own temporaries have no declaration, except that at level 0 nothing has one.
    let is_authors = |it: &PrivateVariable| level == 0 || it.location.is_some();
    for variable in declared.into_iter().filter(|it| is_authors(it)) {
        if !decided.iter().any(|other| is_same(variable, other)) {
            let verdict = if level == 0 { wording.unoptimised() } else { Array::optimised_away() };
            arrays.push(describe(variable, variable.location.as_ref(), verdict));
        }
    }
    arrays.sort();
    count_equals(arrays, |array| &mut array.count)
}

fn within<'a>(
    remarks: &'a [Diagnostic],
    kernel: &'a KernelOutline,
) -> impl Iterator<Item = &'a Diagnostic> {
    remarks.iter().filter(|it| it.function.as_ref().is_some_and(|it| kernel.function(it).is_some()))
}

/// Whether `later` may be what the optimiser has made of `declared`. It can lose a declaration.
fn is_same(declared: &PrivateVariable, later: &PrivateVariable) -> bool {
    declared.name == later.name && (later.location.is_none() || later.location == declared.location)
}

fn describe(
    variable: &PrivateVariable,
    location: Option<&lanefold_llvm::Location>,
    verdict: Array,
) -> Array {
    let (name, location) = (variable.name.clone(), location.cloned().map(Location::from));
    Array { location, name, bytes: variable.bytes, ..verdict }
}
