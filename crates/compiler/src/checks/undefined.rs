//! Reports the functions and variables that are used but that nothing has defined.

use lanefold_ir::names::symbol::INTERNAL_PREFIX;
use lanefold_ir::{Builtin, mangling, space};
use lanefold_llvm::clang::DECLARED_IN_SOURCE;
use lanefold_llvm::{Function, Global, Inst, Linkage, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::references::symbols_in;

use crate::{Error, demangle};

/// Names each such symbol once, at its first use. `is_supplied` tells those that a later step defines.
pub(crate) fn check(module: &Module, is_supplied: impl Fn(&str) -> bool) -> Result<(), Error> {
    let is_missing = |symbol: &Global| {
        symbol.is_declaration()
            && symbol.linkage() != Linkage::ExternalWeak
            && symbol.address_space() != space::LOCAL
            && symbol.as_function().is_none_or(|function| function.intrinsic_name().is_none())
            && !is_supplied(&symbol.name())
    };
    let mut missing: Vec<_> = module.globals().into_iter().filter(is_missing).collect();
    let mut errors = Vec::new();
    for inst in module.insts() {
        if missing.is_empty() {
            break;
        }
        let used = symbols_in(inst.value());
        let met = missing.extract_if(.., |symbol| used.contains(symbol));
        errors.extend(met.map(|symbol| describe(symbol).at(inst)));
    }
    let in_data: Vec<_> =
        module.variables().into_iter().flat_map(|variable| symbols_in(variable.value())).collect();
    errors.extend(missing.into_iter().filter(|symbol| in_data.contains(symbol)).map(describe));
    Error::unless_empty(errors)
}

/// Whether the module uses something that is unlike any built-in, before those are linked.
pub(crate) fn may_remain(module: &Module) -> bool {
    use Builtin::{AddressSpace, Image, Print};
    let is_built_in = |function: Function| {
        let name = function.name();
        !function.attributes().has(DECLARED_IN_SOURCE)
            && (matches!(Builtin::of(function), Some(Print | AddressSpace(_) | Image(_)))
                || function.intrinsic_name().is_some()
                || mangling::split(&name).is_some()
                || name.starts_with(INTERNAL_PREFIX))
    };
    let mut declared = module.globals().into_iter().filter(|symbol| symbol.is_declaration());
    declared.any(|symbol| !symbol.as_function().is_some_and(is_built_in))
        || module.insts().any(Inst::calls_assembly)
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
