//! Chooses what is inlined: everything, unless the kernel would grow beyond reason.

use lanefold_abi::limits::INLINED_INSTRUCTIONS;
use lanefold_ir::space::LOCAL;
use lanefold_ir::{CrossLane, ImageFunction, Placeholder, Query, edit};
use lanefold_llvm::{Function, Global, Inst};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::{callees, callees_first};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::analysis::spin::may_poll;
use rustc_hash::FxHashMap;

/// Past this many instructions, big helpers that can stay functions do, and lanes call them in turn.
const MAX_FLAT_INSTS: u64 = 40_000;
/// The size from which a helper counts as big.
const MIN_OUTLINED_INSTS: u64 = 400;

/// A function with all that it calls.
#[derive(Clone, Copy)]
struct Closure {
    insts: u64,
    /// Whether it uses what only the kernel has: queries, barriers, traps, images and local variables.
    /// Volatile accesses and loops that poll count too, since only the kernel's work-items can wait.
    needs_group: bool,
    polls: bool,
}

/// Marks the functions for inlining.
pub(super) fn choose(kernel: Function, may_keep_calls: bool) -> Result<(), Diagnostic> {
    let is_huge = may_keep_calls && closures(kernel, |_| false)[&kernel].insts > MAX_FLAT_INSTS;
    let stays =
        |closure: Closure| is_huge && !closure.needs_group && closure.insts >= MIN_OUTLINED_INSTS;
    let closures = closures(kernel, stays);
    if closures[&kernel].insts > INLINED_INSTRUCTIONS {
        let cause =
            "functions that use ids, barriers, printf or local variables are always inlined";
        return Err(too_much_inlining(kernel).note(cause));
    }
    for (function, closure) in closures {
        if function != kernel && !(stays(closure) && function.uses().len() > 1) {
            edit::mark_inline(function);
        }
    }
    Ok(())
}

/// The error for a function that would grow past the limit.
pub fn too_much_inlining(function: Function) -> Diagnostic {
    let message = format!("inlining would make more than {INLINED_INSTRUCTIONS} instructions");
    Diagnostic::error(message).within(function)
}

/// The closure of each definition that the kernel reaches, not counting those that stay calls.
fn closures<'m>(
    kernel: Function<'m>,
    stays: impl Fn(Closure) -> bool,
) -> FxHashMap<Function<'m>, Closure> {
    let mut closures = FxHashMap::<_, Closure>::default();
    for function in callees_first([kernel]).into_iter().filter(|it| !it.is_declaration()) {
        let insts = function.insts();
        let mut own = Closure {
            insts: insts.len() as u64,
            needs_group: insts.iter().any(|&inst| needs_group(inst) || inst.is_volatile()),
            polls: insts.into_iter().any(may_poll),
        };
        for callee in callees(function) {
            let Some(&theirs) = closures.get(&callee) else { continue };
            own.needs_group |= theirs.needs_group;
            own.polls |= theirs.polls;
            if !(stays(theirs) && callee.uses().len() > 1) {
                own.insts = own.insts.saturating_add(theirs.insts);
            }
        }
        own.needs_group |= own.polls && Cfg::of(function).has_cycles();
        closures.insert(function, own);
    }
    closures
}

pub(super) fn needs_group(inst: Inst) -> bool {
    let is_of_group = |symbol: Global| match symbol.as_function() {
        Some(function) => {
            Query::of(function).is_some() || ImageFunction::reserved(function).is_some()
        }
        None => symbol.address_space() == LOCAL || Placeholder::named(&symbol.name()).is_some(),
    };
    // A `debugtrap` needs no group: outside the kernel it is the processor's own.
    inst.intrinsic_name().is_some_and(|name| name == "llvm.trap")
        || CrossLane::of(inst).is_some()
        || symbols_in(inst.value()).into_iter().any(is_of_group)
}
