//! Chooses what is inlined: everything, unless the kernel would grow beyond reason.
//!
//! In a large kernel, maths functions with many callers stay functions, and get vector variants. In a huge
//! one so do other big helpers, which lanes call in turn.

use lanefold_abi::limits::INLINED_INSTRUCTIONS;
use lanefold_ir::space::LOCAL;
use lanefold_ir::{CrossLane, ImageFunction, Placeholder, Query, edit};
use lanefold_llvm::{Function, Global, Inst, Opcode, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::{callees, callees_first};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::analysis::spin::may_poll;
use rustc_hash::FxHashMap;

use crate::plan::takes_and_gives_numbers;

/// Past this many instructions, maths functions stay.
const MAX_INSTS_WITH_MATHS: u64 = 6000;
/// Each must then save this many, at so many for each call.
const MIN_SAVED_INSTS: u64 = 250;
const CALL_INSTS: u64 = 4;
/// The size from which a function that is declared `noinline` stays.
const MIN_NOINLINE_INSTS: u64 = 40;
/// Past this many instructions, big helpers that can stay functions do, and lanes call them in turn.
const MAX_FLAT_INSTS: u64 = 40_000;
/// The size from which a helper counts as big.
const MIN_OUTLINED_INSTS: u64 = 400;

const IMPURE: &str = "lanefold-impure";

/// A function with all that it calls.
#[derive(Clone, Copy)]
struct Closure {
    insts: u64,
    /// Whether it uses what only the kernel has: queries, barriers, traps, images and local variables.
    /// Volatile accesses and loops that poll count too, since only the kernel's work-items can wait.
    needs_group: bool,
    polls: bool,
}

/// Marks the functions for inlining. Returns whether any may stay.
pub(super) fn choose(kernel: Function, may_keep_calls: bool) -> Result<bool, Diagnostic> {
    let exceeds = |limit, stays: &dyn Fn(Function, Closure) -> bool| {
        may_keep_calls && closures(kernel, stays)[&kernel].insts > limit
    };
    let is_large = exceeds(MAX_INSTS_WITH_MATHS, &|_, _| false);
    let gets_variants = |function: Function, closure: Closure| {
        // Unoptimised IR asks for no inlining anywhere.
        let is_asked_for =
            function.attributes().has("noinline") && !function.attributes().has("optnone");
        let saving = (function.uses().len() as u64)
            .saturating_sub(1)
            .saturating_mul(closure.insts.saturating_sub(CALL_INSTS));
        let is_maths = function.value_type().return_type().scalar().kind() == TypeKind::Float;
        let pays = (is_large && is_maths && saving >= MIN_SAVED_INSTS)
            || (is_asked_for && closure.insts >= MIN_NOINLINE_INSTS);
        may_keep_calls && pays && !closure.needs_group && is_arithmetic(function)
    };
    let is_huge = is_large && exceeds(MAX_FLAT_INSTS, &gets_variants);
    let stays = |function: Function, closure: Closure| {
        let is_big = !closure.needs_group && closure.insts >= MIN_OUTLINED_INSTS;
        gets_variants(function, closure) || (is_huge && is_big && function.uses().len() > 1)
    };
    let closures = closures(kernel, &stays);
    if closures[&kernel].insts > INLINED_INSTRUCTIONS {
        let cause =
            "functions that use ids, barriers, printf or local variables are always inlined";
        return Err(too_much_inlining(kernel).note(cause));
    }
    let others = closures.into_iter().filter(|&(function, _)| function != kernel);
    let (kept, inlined): (Vec<_>, Vec<_>) = others.partition(|&(it, closure)| stays(it, closure));
    inlined.into_iter().for_each(|(function, _)| edit::mark_inline(function));
    kept.iter().for_each(|(function, _)| function.attributes().remove("alwaysinline"));
    Ok(!kept.is_empty())
}

/// Whether it is a function from numbers to numbers, as far as is known.
fn is_arithmetic(function: Function) -> bool {
    takes_and_gives_numbers(function) && !function.attributes().has(IMPURE)
}

/// Marks the functions that have turned out to write memory or to keep variables there.
pub(super) fn disqualify_impure_maths(kernel: Function) {
    let is_impure = |inst: Inst| match inst.callee() {
        Some(callee) if !callee.is_declaration() => !is_arithmetic(callee),
        _ => {
            inst.has_side_effects() || matches!(inst.opcode(), Opcode::Alloca | Opcode::Unreachable)
        }
    };
    for function in callees_first([kernel]) {
        if function.insts().into_iter().any(is_impure) {
            function.attributes().add(IMPURE);
        }
    }
}

/// The error for a function that would grow past the limit.
pub fn too_much_inlining(function: Function) -> Diagnostic {
    let message = format!("inlining would make more than {INLINED_INSTRUCTIONS} instructions");
    Diagnostic::error(message).within(function)
}

/// The closure of each definition that the kernel reaches, not counting those that stay calls.
fn closures<'m>(
    kernel: Function<'m>,
    stays: &dyn Fn(Function, Closure) -> bool,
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
            if !stays(callee, theirs) {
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
