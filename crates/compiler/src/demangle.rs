//! Symbols as the source spells them.

use cpp_demangle::{DemangleOptions, Symbol};
use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;

/// The name and parameters that a mangled symbol stands for.
pub(crate) fn with_parameters(symbol: &str) -> Option<String> {
    demangle(symbol, &DemangleOptions::new())
}

/// A function's name alone, less what the compiler has added to it.
pub(crate) fn of_function(symbol: &str) -> String {
    let symbol = symbol.trim_start_matches(KERNEL_BODY_PREFIX);
    demangle(symbol, &DemangleOptions::new().no_params().no_return_type())
        .unwrap_or_else(|| symbol.into())
}

/// A variable's name, less the function that declares it and what the compiler has added.
pub(crate) fn of_variable(symbol: &str) -> String {
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let own = symbol.rsplit('.').find(|part| !is_number(part)).unwrap_or_default();
    let own = of_function(own);
    own.rsplit_once(")::").map_or(own.as_str(), |(_, name)| name).into()
}

/// In relocatable device code, clang appends the id of their file to the `static` names that the host needs.
pub(crate) fn without_unit_id(symbol: &str) -> &str {
    let split = ["__static__", "__intern__"].into_iter().find_map(|mark| symbol.rsplit_once(mark));
    split.map_or(symbol, |(name, _)| name)
}

fn demangle(symbol: &str, options: &DemangleOptions) -> Option<String> {
    let symbol = without_unit_id(symbol);
    let parsed = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?;
    parsed.demangle_with_options(options).ok()
}
