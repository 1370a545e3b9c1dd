//! Chooses what is inlined: everything, unless the kernel would grow beyond reason.
//!
//! In a large kernel, maths functions with many callers stay functions, and get vector variants. In a huge
//! one so do other big helpers, which lanes call in turn.

use lanefold_abi::limits::INLINED_INSTRUCTIONS;
use lanefold_ir::space::LOCAL;
use lanefold_ir::{CrossLane, ImageFunction, Placeholder, Query, edit};
use lanefold_llvm::{Function, Global, Inst, Module, Opcode, Type, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::{callees, callees_first};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::analysis::spin::may_poll;
use rustc_hash::FxHashMap;

/// Past this many instructions, maths functions stay.
const MAX_INSTS_WITH_MATHS: u64 = 6000;
/// The size from which a maths function is worth a call.
const MIN_MATHS_INSTS: u64 = 40;
/// Past this many instructions, big helpers that can stay functions do, and lanes call them in turn.
const MAX_FLAT_INSTS: u64 = 40_000;
/// The size from which a helper counts as big.
const MIN_OUTLINED_INSTS: u64 = 400;

const HAS_EFFECTS: &str = "lanefold-has-effects";

/// A function with all that it calls.
#[derive(Clone, Copy)]
struct Closure {
    insts: u64,
    /// Whether it uses what only the kernel has: queries, barriers, traps, images and local variables.
    /// Volatile accesses and loops that poll count too, since only the kernel's work-items can wait.
    needs_group: bool,
    polls: bool,
    /// Whether it is a function from numbers to floating-point numbers.
    is_maths: bool,
}

/// Marks the functions for inlining. Returns whether the kernel is large.
pub(super) fn choose(kernel: Function, may_keep_calls: bool) -> Result<bool, Diagnostic> {
    let exceeds = |limit, stays: &dyn Fn(Closure) -> bool| {
        may_keep_calls && closures(kernel, stays)[&kernel].insts > limit
    };
    let is_large = exceeds(MAX_INSTS_WITH_MATHS, &|_| false);
    let stays_as_maths =
        |it: Closure| is_large && it.is_maths && !it.needs_group && it.insts >= MIN_MATHS_INSTS;
    let is_huge = is_large && exceeds(MAX_FLAT_INSTS, &stays_as_maths);
    let stays = |it: Closure| {
        stays_as_maths(it) || (is_huge && !it.needs_group && it.insts >= MIN_OUTLINED_INSTS)
    };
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
    Ok(is_large)
}

fn is_maths(function: Function) -> bool {
    let ty = function.value_type();
    let is_number = |ty: &Type| matches!(ty.scalar().kind(), TypeKind::Int(_) | TypeKind::Float);
    ty.return_type().scalar().kind() == TypeKind::Float
        && ty.params().iter().all(is_number)
        && !function.attributes().has(HAS_EFFECTS)
}

/// Marks the maths functions that have turned out to write memory or to keep variables there.
pub(super) fn disqualify_impure_maths(module: &Module) {
    let is_impure = |inst: &Inst| {
        (inst.has_side_effects() && inst.opcode() != Opcode::Call)
            || inst.opcode() == Opcode::Alloca
    };
    for function in module.definitions().filter(|it| it.insts().iter().any(is_impure)) {
        function.attributes().add(HAS_EFFECTS);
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
    stays: impl Fn(Closure) -> bool,
) -> FxHashMap<Function<'m>, Closure> {
    let mut closures = FxHashMap::<_, Closure>::default();
    for function in callees_first([kernel]).into_iter().filter(|it| !it.is_declaration()) {
        let insts = function.insts();
        let mut own = Closure {
            insts: insts.len() as u64,
            needs_group: insts.iter().any(|&inst| needs_group(inst) || inst.is_volatile()),
            polls: insts.into_iter().any(may_poll),
            is_maths: is_maths(function),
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
