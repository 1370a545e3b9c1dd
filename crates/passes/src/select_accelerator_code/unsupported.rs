//! Finds what an accelerator cannot run: thread-local variables, and the markers that clang leaves
//! in place of inline assembly and host built-ins.

use indexmap::IndexSet;
use lanefold_llvm::{Global, Inst, Module};
use rustc_hash::FxHashSet;

use super::Live;
use crate::Diagnostic;
use crate::analysis::references::{Users, symbols_in};

const MARKER: &str = "__hipstdpar_unsupported";
const ASSEMBLY: &str = "__ASM";

pub fn is_thread_local(global: Global) -> bool {
    global.as_variable().is_some_and(|variable| variable.is_thread_local())
}

/// Erases each `llvm.assume` about a thread-local variable. It is only a hint, so it must not make
/// the variable live.
pub fn forget_assumptions(module: &Module) {
    let variables = module.variables().into_iter().map(|variable| variable.global());
    for inst in Users::of(variables.filter(|&variable| is_thread_local(variable))).insts {
        if inst.intrinsic_name().is_some_and(|name| name == "llvm.assume") {
            inst.erase();
        }
    }
}

/// An error for each use of an unsupported symbol in live code, and one for each such symbol that
/// is live for another reason.
pub fn report<'m>(module: &'m Module, live: &Live<'m>) -> Vec<Diagnostic> {
    let live_symbols = || module.globals().into_iter().filter(|global| live.contains(global));
    let offenders: IndexSet<_> =
        live_symbols().filter(|&it| is_thread_local(it) || marked_name(it).is_some()).collect();
    if offenders.is_empty() {
        return Vec::new();
    }
    let mut errors = Vec::new();
    let mut blamed = FxHashSet::default();
    for inst in live_symbols().filter_map(|it| it.as_function()).flat_map(|it| it.insts()) {
        for offender in symbols_in(inst.value()).into_iter().filter(|it| offenders.contains(it)) {
            errors.push(complaint(offender, Some(inst)).at(inst));
            blamed.insert(offender);
        }
    }
    for &offender in offenders.iter().filter(|offender| !blamed.contains(offender)) {
        let error = Diagnostic { location: offender.location(), ..complaint(offender, None) };
        let holder = Users::of([offender]).holders.into_iter().find(|it| live.contains(it));
        let notes = Vec::from_iter(holder.map(|it| format!("'{}' refers to it", it.name())));
        errors.push(Diagnostic { notes, ..error });
    }
    errors
}

/// What a marker function stands for.
fn marked_name(global: Global) -> Option<String> {
    Some(global.as_function()?.name().rsplit_once(MARKER)?.0.to_owned())
}

fn complaint(offender: Global, user: Option<Inst>) -> Diagnostic {
    let construct = match marked_name(offender) {
        Some(name) if name == ASSEMBLY => {
            let call = user.filter(|user| user.callee() == offender.as_function());
            let text = call.and_then(|call| call.args().first()?.as_text());
            format!("ASM block:\n{}", text.unwrap_or_default())
        }
        Some(name) => format!("{name} function."),
        None => format!("thread_local variable {}", offender.name()),
    };
    Diagnostic::error(format!("Accelerator does not support the {construct}"))
}
