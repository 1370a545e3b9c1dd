//! Finds kernels that were linked to code whose LDS had been laid out already.
//!
//! The addresses in that code hold only for the kernels that the earlier run saw. Any other kernel
//! would not reserve them, or would give two variables one address.

use lanefold_llvm::{Function, Module, TypeKind, Variable};
use rustc_hash::FxHashSet;

use super::tables::{DYNAMIC_TABLE, KERNEL_ID, STATIC_TABLE};
use super::uses::gets_frame;
use crate::Diagnostic;
use crate::analysis::launch_bounds::number;
use crate::analysis::local::Local;
use crate::analysis::reach::Reach;
use crate::analysis::references::symbols_in;

/// Starts the name of each part of a frame.
const PART_PREFIX: &str = "llvm.amdgcn.";

pub fn errors(module: &Module) -> Vec<Diagnostic> {
    let mut earlier = module.variables();
    earlier.retain(|&variable| is_table(variable) || part(variable).is_some());
    if earlier.is_empty() {
        return Vec::new();
    }
    let marks: Vec<_> = earlier.iter().map(|variable| variable.value()).zip(0..).collect();
    let reach = Reach::of(module);
    let reached = reach.gather(&marks);
    let mut taken_rows = FxHashSet::default();
    let kernels = module.functions().into_iter().filter(|&function| gets_frame(function));
    let errors = kernels.filter_map(|kernel| {
        let (tables, parts): (Vec<_>, Vec<_>) =
            reached.of(kernel).into_iter().map(|it| earlier[it]).partition(|&it| is_table(it));
        // A row from another run is out of the table's range, or is some other kernel's too.
        let foreign_table = tables.iter().copied().find(|&table| {
            row_in(table, kernel).is_none_or(|row| !taken_rows.insert((table, row)))
        });
        // LLVM's tables and a called kernel name the parts of other frames, and do not use them.
        let names_other_parts = || {
            let callees = || reach.beyond([kernel]).into_iter().filter_map(|it| it.as_function());
            let has_symbols = |table: &Variable| !symbols_in(table.value()).is_empty();
            !tables.is_empty() && (tables.iter().any(has_symbols) || callees().any(gets_frame))
        };
        let missing = foreign_table
            .or_else(|| unreserved(kernel, &parts).filter(|_| !names_other_parts()))?;
        let path = reach.path(kernel, missing.global())?;
        let steps: Vec<_> = path.iter().map(|step| step.name()).collect();
        let (name, user) = (&steps[0], &steps[steps.len() - 2]);
        let text = format!("the LDS of '{user}' was laid out without kernel '{name}'");
        let error = Diagnostic::error(text).note(format!("through {}", steps.join(" -> ")));
        Some(error.note("run lower-lds only on the fully linked module").within(kernel))
    });
    errors.collect()
}

/// A kernel's row, if the table has that many.
fn row_in(table: Variable, kernel: Function) -> Option<u64> {
    let TypeKind::Array(_, height) = table.value_type().kind() else { return None };
    kernel.metadata_integers(KERNEL_ID)?.first().copied().filter(|&row| row < height)
}

/// One of the parts that a kernel needs, and for which its frame has no room.
fn unreserved<'m>(kernel: Function<'m>, parts: &[Variable<'m>]) -> Option<Variable<'m>> {
    let size = number(kernel, "amdgpu-lds-size", 0).unwrap_or(0);
    let mut parts: Vec<_> = parts.iter().filter_map(|&it| Some((part(it)?, it))).collect();
    parts.sort_by_key(|(range, _)| range.start);
    let beyond = parts.iter().find(|(range, _)| range.end > size).map(|it| it.1);
    parts.retain(|(range, _)| !range.is_empty());
    beyond.or(parts.windows(2).find(|it| it[1].0.start < it[0].0.end).map(|pair| pair[1].1))
}

fn part(variable: Variable) -> Option<std::ops::Range<u64>> {
    Local::of(variable)?.placed_range().filter(|_| variable.name().starts_with(PART_PREFIX))
}

fn is_table(variable: Variable) -> bool {
    [STATIC_TABLE, DYNAMIC_TABLE].iter().any(|name| variable.name().starts_with(name))
}
