//! Reports the functions and variables that are used but that nothing has defined.

use lanefold_llvm::clang::DECLARED_IN_SOURCE;
use lanefold_llvm::{Global, Inst, Linkage, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::local::LOCAL_SPACE;
use lanefold_passes::analysis::mentions::symbols_in;

use crate::{Error, demangle};

/// How the names of the built-ins that the CPU has start. Those of pipes start otherwise.
const BUILT_IN_PREFIXES: [&str; 6] =
    ["_Z", "__to_", "__translate_sampler_initializer", "lanefold.", "llvm.", "printf"];

/// Names each such symbol once, at its first use. `is_supplied` tells those that a later step defines.
pub(crate) fn check(module: &Module, is_supplied: impl Fn(&str) -> bool) -> Result<(), Error> {
    let is_missing = |symbol: &Global| {
        symbol.is_declaration()
            && symbol.linkage() != Linkage::ExternalWeak
            && symbol.address_space() != LOCAL_SPACE
            && symbol.as_function().is_none_or(|function| function.intrinsic_name().is_none())
            && !is_supplied(&symbol.name())
    };
    let mut missing: Vec<_> = module.globals().into_iter().filter(is_missing).collect();
    let mut faults = Vec::new();
    for inst in module.functions().into_iter().flat_map(|function| function.insts()) {
        if missing.is_empty() {
            break;
        }
        let used = symbols_in(inst.value());
        faults.extend(
            missing
                .extract_if(.., |symbol| used.contains(symbol))
                .map(|symbol| describe(symbol).at(inst)),
        );
    }
    let in_data: Vec<_> =
        module.variables().into_iter().flat_map(|variable| symbols_in(variable.value())).collect();
    faults.extend(missing.into_iter().filter(|symbol| in_data.contains(symbol)).map(describe));
    if faults.is_empty() { Ok(()) } else { Err(Error::Input(faults)) }
}

/// Whether the module uses something that is unlike any built-in, before those are linked.
pub(crate) fn may_remain(module: &Module) -> bool {
    let is_built_in =
        |name: String| BUILT_IN_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let is_the_users = |symbol: Global| {
        symbol.as_function().is_none_or(|it| it.attributes().has(DECLARED_IN_SOURCE))
    };
    let is_assembly = |inst: Inst| inst.is_call() && inst.called_operand().is_inline_asm();
    module.globals().into_iter().any(|symbol| {
        symbol.is_declaration() && (is_the_users(symbol) || !is_built_in(symbol.name()))
    }) || module.functions().into_iter().flat_map(|function| function.insts()).any(is_assembly)
}

fn describe(symbol: Global) -> Diagnostic {
    let name = symbol.name();
    Diagnostic::error(match (symbol.as_function(), demangle::with_parameters(&name)) {
        (Some(_), Some(readable)) => {
            format!("the function '{readable}' is not available for this target")
        }
        (Some(_), None) => format!("the function '{name}' is not defined"),
        (None, _) => format!("the variable '{name}' is not defined"),
    })
}
