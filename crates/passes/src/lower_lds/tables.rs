//! The rows and columns of the tables in which functions look addresses up.

use lanefold_llvm::Function;
use rustc_hash::FxHashSet;

use super::plan::Fixed;
use super::uses::{LdsUses, Role};
use crate::analysis::local::Storage;

/// The attachment that gives a kernel's row.
pub const KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";
pub const STATIC_TABLE: &str = "llvm.amdgcn.lds.offset.table";
pub const DYNAMIC_TABLE: &str = "llvm.amdgcn.dynlds.offset.table";

/// Beyond this many entries, variables that no kernel has in common share a column. A column each
/// would make the table grow with the square of the module.
const MOST_PLAIN_ENTRIES: usize = 1 << 16;

/// The marks on functions that look up a static or a dynamic variable.
const STATIC: usize = 0;
const DYNAMIC: usize = 1;

pub struct Tables {
    /// For each kernel, its row if it reaches a lookup.
    pub rows: Vec<Option<usize>>,
    pub height: usize,
    /// For each static variable, its column if functions look it up.
    pub columns: Vec<Option<usize>>,
    pub width: usize,
    /// For each kernel, whether it reaches a lookup of dynamic memory.
    pub looks_up_dynamic: Vec<bool>,
}

impl Tables {
    pub fn of(uses: &LdsUses, fixed: &[Option<Fixed>]) -> Tables {
        let lookup = |variable: usize| {
            let usage = &uses.variables[variable];
            match (usage.local.storage, fixed[variable]) {
                _ if !usage.in_callee => None,
                (Storage::Dynamic, _) => Some(DYNAMIC),
                (_, Some(Fixed::InModulePart(_))) => None,
                _ => (usage.kernels.len() > 1).then_some(STATIC),
            }
        };
        let mut marks = Vec::new();
        for user in uses.users.iter().filter(|user| user.role == Role::Callee) {
            let lookups = user.variables.iter().filter_map(|&variable| lookup(variable));
            marks.extend(lookups.map(|mark| (user.function.value(), mark)));
        }
        let gathered = uses.reach.gather(&marks);
        let reached: Vec<_> = uses.kernels.iter().map(|it| gathered.of(it.function)).collect();

        let rows = number_rows(uses, &reached);
        let height = extent(&rows);
        let looked_up: Vec<_> = (0..fixed.len()).filter(|&it| lookup(it) == Some(STATIC)).collect();
        let columns = number_columns(uses, &looked_up, height);
        let looks_up_dynamic = reached.iter().map(|marks| marks.contains(&DYNAMIC)).collect();
        Tables { rows, height, width: extent(&columns), columns, looks_up_dynamic }
    }
}

fn extent(numbers: &[Option<usize>]) -> usize {
    numbers.iter().flatten().max().map_or(0, |last| last + 1)
}

/// A kernel that was lowered before keeps its row, since older tables are indexed by it.
fn number_rows(uses: &LdsUses, reached: &[Vec<usize>]) -> Vec<Option<usize>> {
    let row_of = |kernel: Function| Some(*kernel.metadata_integers(KERNEL_ID)?.first()? as usize);
    let earlier: Vec<_> = (uses.kernels.iter())
        .map(|kernel| row_of(kernel.function).filter(|_| !kernel.placed.is_empty()))
        .collect();
    let mut fresh = extent(&earlier)..;
    let row = |(earlier, marks): (Option<usize>, &Vec<usize>)| {
        if marks.is_empty() { None } else { earlier.or_else(|| fresh.next()) }
    };
    earlier.into_iter().zip(reached).map(row).collect()
}

fn number_columns(uses: &LdsUses, looked_up: &[usize], height: usize) -> Vec<Option<usize>> {
    let mut columns = vec![None; uses.variables.len()];
    if looked_up.len().saturating_mul(height) <= MOST_PLAIN_ENTRIES {
        looked_up.iter().zip(0..).for_each(|(&variable, column)| columns[variable] = Some(column));
        return columns;
    }
    let mut taken = FxHashSet::default();
    let mut first_free = vec![0; uses.kernels.len()];
    for &variable in looked_up {
        let kernels = &uses.variables[variable].kernels;
        let mut column = kernels.iter().map(|&kernel| first_free[kernel]).fold(0, usize::max);
        while kernels.iter().any(|&kernel| taken.contains(&(kernel, column))) {
            column += 1;
        }
        for &kernel in kernels {
            taken.insert((kernel, column));
            while taken.contains(&(kernel, first_free[kernel])) {
                first_free[kernel] += 1;
            }
        }
        columns[variable] = Some(column);
    }
    columns
}
