//! What a kernel may run, and the errors for what no accelerator can.
//!
//! A function whose address the kernel takes, in code or in data, counts once the kernel has a call
//! through a pointer of its type. So an object's other virtual functions are no obstacle.

use indexmap::IndexMap;
use lanefold_llvm::{Function, Global, Inst, Module, Type};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::references::symbols_in;
use rustc_hash::{FxHashMap, FxHashSet};

use super::markers;
use crate::demangle;

/// Begins the name of the function that initialises and finds a `thread_local` variable.
const THREAD_LOCAL_WRAPPER: &str = "_ZTW";

pub(crate) struct KernelCallGraph<'m> {
    pub item: Function<'m>,
    /// Each definition, with the call by which it is first reached.
    functions: IndexMap<Function<'m>, Option<Inst<'m>>>,
    algorithm_calls: Vec<Inst<'m>>,
}

impl<'m> KernelCallGraph<'m> {
    /// That of each marked kernel.
    pub fn of_all(module: &'m Module) -> Vec<KernelCallGraph<'m>> {
        let of = |(item, calls): (_, Vec<_>)| {
            KernelCallGraph::of(item, markers::algorithm_calls(&calls))
        };
        markers::find(module).into_iter().map(of).collect()
    }

    fn of(item: Function<'m>, algorithm_calls: Vec<Inst<'m>>) -> Self {
        let mut functions = IndexMap::from([(item, None)]);
        let mut address_taken: Vec<_> = passed_functions(&algorithm_calls).collect();
        let mut indirect_calls = FxHashMap::<Type, Inst>::default();
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some((&function, _)) = functions.get_index(next) {
            let mut calls = Vec::new();
            for inst in function.insts() {
                calls.extend(inst.callee().map(|callee| (callee, inst)));
                if is_indirect_call(inst) {
                    indirect_calls.entry(inst.called_type()).or_insert(inst);
                }
                let mut symbols = symbols_in(inst.value());
                symbols.retain(|symbol| inst.callee().is_none_or(|it| it.global() != *symbol));
                while let Some(symbol) = symbols.pop() {
                    match symbol.as_function() {
                        _ if !seen.insert(symbol) => {}
                        Some(function) => address_taken.push(function),
                        None => symbols.extend(symbols_in(symbol.value())),
                    }
                }
            }
            let call_of =
                |&target: &Function<'m>| Some((target, *indirect_calls.get(&target.value_type())?));
            calls.extend(address_taken.iter().filter_map(call_of));
            for (callee, call) in calls {
                if !callee.is_declaration() && !is_opaque(callee) {
                    functions.entry(callee).or_insert(Some(call));
                }
            }
            next += 1;
        }
        KernelCallGraph { item, functions, algorithm_calls }
    }

    pub fn functions(&self) -> impl Iterator<Item = Function<'m>> {
        self.functions.keys().copied()
    }

    /// The functions that the program hands to the algorithm.
    pub fn passed_functions(&self) -> impl Iterator<Item = Function<'m>> {
        passed_functions(&self.algorithm_calls)
    }

    /// Places a finding at an instruction, with the calls that lead there.
    fn explain(&self, finding: Diagnostic, inst: Inst<'m>) -> Diagnostic {
        let place = |call: Inst| {
            let line = call.location().map(|location| format!(" at {location}"));
            let caller = demangle::of_function(&call.function().name());
            format!("'{caller}'{}", line.unwrap_or_default())
        };
        let caller = |call: &Inst<'m>| self.functions[&call.function()];
        let path = std::iter::successors(caller(&inst), caller);
        let path = path.filter(|call| !markers::is_ours(call.function()));
        let launch = self.algorithm_calls.first().map(|&call| {
            let algorithm = call.callee().map(|callee| markers::algorithm_name(&callee.name()));
            let algorithm = algorithm.unwrap_or_default();
            format!("in the kernel of std::{algorithm}, called from {}", place(call))
        });
        Diagnostic {
            function: Some(demangle::of_function(&inst.function().name())),
            notes: path.map(|call| format!("called from {}", place(call))).chain(launch).collect(),
            ..finding.at(inst)
        }
    }
}

fn passed_functions<'m>(calls: &[Inst<'m>]) -> impl Iterator<Item = Function<'m>> {
    calls.iter().flat_map(|call| call.args()).filter_map(|it| it.strip_casts().as_function())
}

/// What `judge` finds in the instructions that some kernels reach, each once and with its call path.
pub(crate) fn findings<'m>(
    kernels: &[KernelCallGraph<'m>],
    judge: impl Fn(Inst<'m>) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    let (mut seen, mut findings) = (FxHashSet::default(), Vec::new());
    for kernel in kernels {
        for function in kernel.functions().filter(|&function| seen.insert(function)) {
            let insts = function.insts().into_iter();
            let mut own: Vec<_> = insts.filter_map(|inst| Some((judge(inst)?, inst))).collect();
            own.dedup_by_key(|(finding, inst)| {
                (finding.message.clone(), inst.location().map(|it| it.line))
            });
            findings.extend(own.into_iter().map(|(finding, inst)| kernel.explain(finding, inst)));
        }
    }
    findings
}

/// The error for an instruction that no kernel may have. Landing pads must have been removed.
pub(crate) fn forbidden(inst: Inst) -> Option<Diagnostic> {
    let throws =
        |callee: Function| matches!(callee.name().as_str(), "__cxa_throw" | "__cxa_rethrow");
    let construct = if inst.calls_assembly() {
        "inline assembly (an ASM block)".into()
    } else if inst.callee().is_some_and(throws) {
        "throw".into()
    } else {
        let variable = symbols_in(inst.value()).into_iter().find_map(thread_local_name)?;
        format!("the thread_local variable {variable}")
    };
    Some(Diagnostic::error(format!("Accelerator does not support {construct}")))
}

fn thread_local_name(symbol: Global) -> Option<String> {
    let name = symbol.name();
    match name.strip_prefix(THREAD_LOCAL_WRAPPER) {
        Some(variable) => Some(demangle::of_function(&format!("_Z{variable}"))),
        None => symbol.as_variable()?.is_thread_local().then(|| demangle::of_function(&name)),
    }
}

pub(crate) fn is_indirect_call(inst: Inst) -> bool {
    inst.is_call() && inst.callee().is_none() && !inst.calls_assembly()
}

/// Whether a definition is not looked into.
fn is_opaque(function: Function) -> bool {
    let name = function.name();
    name.starts_with(THREAD_LOCAL_WRAPPER) || is_library_check(&name)
}

/// The standard library's checks fail through these, inline or not. That ends the program, as it would
/// with any compiler.
pub(crate) fn is_library_check(symbol: &str) -> bool {
    let name = symbol.strip_prefix("_ZSt").unwrap_or_default();
    name.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("__throw_")
}
