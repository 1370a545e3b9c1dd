//! What there is to say about a plan.

use std::cmp::Reverse;

use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_ir::space;
use lanefold_llvm::{Global, Opcode, Variable};

use super::plan::{KernelFrame, LdsPlan};
use super::uses::{KernelNeeds, LdsUses, Role};
use crate::analysis::graph::reachable;
use crate::analysis::references::symbols_in;
use crate::decision::{Decision, FrameVariable};
use crate::{Diagnostic, Processor, Severity};

/// How many of a kernel's variables are named when it exceeds the limit.
const VARIABLES_NAMED: usize = 5;
/// How many such kernels get call paths, each of which takes a search.
const KERNELS_WITH_PATHS: usize = 20;
/// How many steps are shown at each end of a long path.
const PATH_END: usize = 6;

/// The reasons why the plan cannot be carried out.
pub fn errors(uses: &LdsUses, plan: &LdsPlan, chosen: Option<&Processor>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (kernel, frame) in uses.kernels.iter().zip(&plan.frames) {
        let (name, size) = (kernel.function.name(), frame.size);
        let processor = chosen.or(Processor::of(kernel.function)).unwrap_or(Processor::GENERIC);
        let limit = processor.lds_bytes;
        let error = if name.is_empty() {
            Diagnostic::error("anonymous kernels cannot use LDS variables")
        } else if size > limit {
            let text =
                format!("local memory ({size}) exceeds limit ({limit}) in function '{name}'");
            let notes = largest_variables(uses, kernel, errors.len() < KERNELS_WITH_PATHS);
            Diagnostic { notes, ..Diagnostic::error(text) }
        } else if overruns_placed_dynamic(kernel, frame) {
            Diagnostic::error(format!("cannot add to the local memory of function '{name}'"))
                .note("its dynamic memory has an address already: run lower-lds once, and last")
        } else {
            continue;
        };
        errors.push(error.within(kernel.function));
    }
    errors.extend(uses.shared_with_graphics.iter().map(|&shared| serves_graphics_too(shared)));
    errors
}

fn serves_graphics_too(shared: Global) -> Diagnostic {
    let name = shared.name();
    let text = format!("'{name}' needs LDS, and both a kernel and a graphics entry point use it");
    let error = Diagnostic::error(text)
        .note("only the kernel would reserve that LDS: inline it, or give each a copy of its own");
    match shared.as_function() {
        Some(function) => error.within(function),
        None => Diagnostic { location: shared.location(), ..error },
    }
}

fn overruns_placed_dynamic(kernel: &KernelNeeds, frame: &KernelFrame) -> bool {
    kernel.placed.iter().any(|range| range.is_empty() && range.start < frame.own.range().end)
}

fn largest_variables<'m>(uses: &LdsUses<'m>, kernel: &KernelNeeds<'m>, paths: bool) -> Vec<String> {
    let mut locals: Vec<_> = kernel.statics.iter().map(|&it| uses.variables[it].local).collect();
    locals.sort_by_key(|local| Reverse(local.item.size));
    let mut notes = Vec::new();
    for local in locals.iter().take(VARIABLES_NAMED) {
        let mut note = format!("'{}' takes {} bytes", local.variable.name(), local.item.size);
        if paths && let Some(path) = uses.reach.path(kernel.function, local.variable.global()) {
            let mut steps: Vec<_> = path[..path.len() - 1].iter().map(|step| step.name()).collect();
            if steps.len() > 2 * PATH_END + 1 {
                steps.splice(PATH_END..steps.len() - PATH_END, ["...".into()]);
            }
            note += &format!(", through {}", steps.join(" -> "));
        }
        notes.push(note);
    }
    notes
}

/// Warnings about what the back end will not accept or run, and remarks on the decisions.
pub fn advice(uses: &LdsUses, plan: &LdsPlan) -> Vec<Diagnostic> {
    let mut advice = Vec::new();
    for &holder in uses.holders.iter().filter(|&&holder| holds_flat_address(uses, holder)) {
        let text = format!("the initialiser of '{}' casts an LDS address", holder.name());
        let warning = Diagnostic::warning(text).note(
            "the code generator rejects that, since a flat address is known only at run time",
        );
        advice.push(Diagnostic { location: holder.location(), ..warning });
    }
    for user in &uses.users {
        let finding = match user.role {
            Role::Unreached => {
                Diagnostic::remark("no kernel reaches this function, so no LDS is reserved for it")
            }
            Role::Library => Diagnostic::remark(
                "no kernel reaches this function, so its LDS is left until one is linked in",
            ),
            Role::Stranded => Diagnostic::warning(
                "no kernel reaches this function, so it has no LDS and a call of its address traps",
            ),
            Role::Kernel(_) | Role::Callee | Role::Graphics => continue,
        };
        advice.push(finding.within(user.function));
    }
    for &function in uses.hidden.iter().filter(|function| !function.is_local()) {
        let text =
            format!("'{}' needs LDS and gets none, so it is no longer exported", function.name());
        // Clang exports a copy of every OpenCL kernel, which the author has not asked for.
        let is_implicit = function.name().starts_with(KERNEL_BODY_PREFIX);
        let severity = if is_implicit { Severity::Remark } else { Severity::Warning };
        advice.push(Diagnostic::new(severity, text).within(function));
    }
    for (kernel, frame) in uses.kernels.iter().zip(&plan.frames) {
        let remark = format!("the LDS frame takes {} bytes", frame.size);
        let decision = Decision::Frame(contents(uses, plan, kernel, frame));
        advice.push(Diagnostic::remark(remark).reporting(decision).within(kernel.function));
    }
    advice
}

fn contents(
    uses: &LdsUses,
    plan: &LdsPlan,
    kernel: &KernelNeeds,
    frame: &KernelFrame,
) -> Vec<FrameVariable> {
    let shared = if frame.has_module_part { &plan.module_part.fields[..] } else { &[] };
    let statics = shared.iter().chain(&frame.own.fields).map(|it| (it.variable, Some(it.range())));
    let dynamics = kernel.dynamics.iter().map(|&variable| (variable, None));
    let name = |variable: usize| uses.variables[variable].local.variable.name();
    statics.chain(dynamics).map(|(it, range)| FrameVariable { name: name(it), range }).collect()
}

fn holds_flat_address<'m>(uses: &LdsUses<'m>, holder: Variable<'m>) -> bool {
    let parts = reachable(holder.initializer(), |value| {
        value.operands().filter(|part| part.is_compound_constant())
    });
    let casts = parts.into_iter().filter(|part| {
        part.operation() == Some(Opcode::AddrSpaceCast)
            && part.operand(0).ty().address_space() == Some(space::LOCAL)
    });
    let mut named = casts.flat_map(symbols_in).filter_map(|symbol| uses.index_of(symbol));
    named.any(|variable| !uses.variables[variable].kernels.is_empty())
}
