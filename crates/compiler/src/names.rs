//! Symbols as the source spells them.

use cpp_demangle::{DemangleOptions, Symbol};
use lanefold_passes::KERNEL_BODY_PREFIX;

use crate::Error;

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

fn demangle(symbol: &str, options: &DemangleOptions) -> Option<String> {
    Symbol::new(symbol)
        .ok()
        .filter(|_| symbol.starts_with("_Z"))?
        .demangle_with_options(options)
        .ok()
}

/// The position of the kernel that a user means. A C++ kernel's namespaces, template
/// arguments or parameters may be left out if that leaves only one.
pub fn find_kernel<'a>(
    wanted: &str,
    kernels: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Error> {
    if let Some(at) = kernels.clone().position(|name| name == wanted) {
        return Ok(at);
    }
    let short = wanted.replace(", ", ",");
    let fits = |name: &str| {
        let scopes = name[..name.find(['<', '(']).unwrap_or(name.len())].match_indices("::");
        let mut starts = [0].into_iter().chain(scopes.map(|(at, _)| at + 2));
        let is_end = |rest: &str| rest.is_empty() || rest.starts_with(['<', '(']);
        starts.any(|start| name[start..].strip_prefix(&short).is_some_and(is_end))
    };
    let (positions, names): (Vec<_>, Vec<_>) =
        kernels.clone().enumerate().filter(|(_, name)| fits(name)).unzip();
    match positions[..] {
        [] => Err(Error::no_such_kernel(wanted, kernels)),
        [only] => Ok(only),
        _ => {
            Err(Error::input(format!("'{wanted}' may be any of the kernels {}", names.join(", "))))
        }
    }
}
