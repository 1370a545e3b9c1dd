//! Finds a kernel by its name.

use crate::Error;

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
        [] => {
            let names: Vec<_> = kernels.collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            Err(Error::Input(format!("there is no kernel '{wanted}': the program has {known}")))
        }
        [only] => Ok(only),
        _ => {
            Err(Error::Input(format!("'{wanted}' may be any of the kernels {}", names.join(", "))))
        }
    }
}
