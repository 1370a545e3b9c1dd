//! The built-ins that are written in OpenCL C. Each file of `library/` is embedded as a bitcode
//! module, small enough to open in a fraction of a millisecond.

use std::collections::HashSet;

use lanefold_llvm::{Function, Module};
use lanefold_passes::analysis::references::is_list;

use crate::Error;

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The symbols that one target has, sorted, each with the number of its module.
pub(crate) struct Library(&'static [(&'static str, usize)]);

/// Whether the CPU's library leaves this function to the C library of the process.
pub(crate) fn is_from_host(name: &str) -> bool {
    ["clock_gettime", "cos", "fmod", "lgamma_r", "sin", "tan", "tgamma"].contains(&name)
        || ["j0", "j1", "jn", "y0", "y1", "yn"].contains(&name)
}

impl Library {
    /// Defines the built-ins that the module declares. Its modules call each other, so linking one may call
    /// for another.
    pub fn link(&self, module: &mut Module) -> Result<(), Error> {
        let start = std::time::Instant::now();
        loop {
            lanefold_cpu::derive_overloads(module, |symbol| self.defines(symbol));
            let mut missing = module.globals().into_iter().filter(|global| global.is_declaration());
            let Some(part) = missing.find_map(|global| self.module_with(&global.name())) else {
                tracing::debug!("finished linking the library, in {:.2?}", start.elapsed());
                return Ok(());
            };
            module.link_library(part)?;
        }
    }

    pub fn defines(&self, symbol: &str) -> bool {
        self.module_with(symbol).is_some()
    }

    fn module_with(&self, symbol: &str) -> Option<&'static [u8]> {
        let at = self.0.binary_search_by_key(&symbol, |&(symbol, _)| symbol).ok()?;
        Some(PIECES[self.0[at].1])
    }
}

/// Runs `link`, makes the symbols that it defined internal, and returns the functions among them.
pub(crate) fn add_library(
    module: &mut Module,
    link: impl FnOnce(&mut Module) -> Result<(), Error>,
) -> Result<Vec<Function<'_>>, Error> {
    let own: HashSet<_> =
        module.globals().iter().filter(|it| !it.is_declaration()).map(|it| it.name()).collect();
    link(module)?;
    let mut added = module.globals();
    added.retain(|&it| !it.is_declaration() && !own.contains(&it.name()) && !is_list(it));
    added.iter().for_each(|symbol| symbol.internalize());
    Ok(added.into_iter().filter_map(|symbol| symbol.as_function()).collect())
}
