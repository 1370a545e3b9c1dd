//! Whether a kernel gives the same results however its work-items are put into lanes.

use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_llvm::{Inst, Module};

/// For a flattened kernel. A plan decides the order of the work-items, which atomics, `volatile` accesses and calls of
/// the run time can see, and what the optimiser makes of any licence to round otherwise.
pub(super) fn is_independent_of_plan(module: &Module) -> bool {
    let can_tell = |inst: Inst| {
        inst.has_fast_math()
            || inst.address().is_some() && !inst.is_plain_access()
            || inst.is_call() && inst.attributes().has(CALLS_HOST)
    };
    !module.definitions().flat_map(|function| function.insts()).any(can_tell)
}
