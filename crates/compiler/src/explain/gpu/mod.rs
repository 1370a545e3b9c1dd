//! What is said of a kernel on any GPU: its functions, and the fate of its private arrays.
//!
//! That comes from outlines of the module from before and after the optimiser, and from the
//! decisions that the passes logged.

pub mod arrays;
pub mod outline;
mod verdicts;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lanefold_llvm::Module;
use lanefold_passes::Diagnostic;

use super::report::{Callee, KernelSource, LdsKind, LdsVariable, Location};
use crate::targets::gpu::{GpuBuild, Milestone};
use crate::targets::vendor_of;
use crate::{Emit, Error, Job, Log, TargetId, demangle};
use outline::{KernelOutline, Outline};

/// What was seen of a build.
#[derive(Default)]
pub struct Recording {
    written: Outline,
    optimised: Outline,
    /// How much had been logged when the optimiser ended.
    early: usize,
    /// The optimised module, if it was asked for.
    pub bitcode: Option<Vec<u8>>,
}

impl Recording {
    /// Builds what the GPU's loader takes.
    pub fn build(
        job: &Job,
        id: TargetId,
        keeps_bitcode: bool,
        log: &mut Log,
    ) -> Result<(Recording, Vec<u8>), Error> {
        let mut seen = Recording::default();
        let mut observe = |milestone, module: &Module, log: &Log| match milestone {
            Milestone::Written => seen.written = Outline::of(module, id.processor),
            Milestone::Optimised => {
                seen.optimised = Outline::of(module, id.processor);
                seen.early = log.diagnostics.len();
                seen.bitcode = keeps_bitcode.then(|| module.to_bitcode());
            }
        };
        let output = GpuBuild::new(vendor_of(id), job, id, log, &mut observe)?.run(Emit::Object)?;
        Ok((seen, output))
    }

    /// The history of a kernel, if the source has it. `log` is that of the finished build.
    pub fn history<'a>(&'a self, kernel: &str, log: &'a Log) -> Option<History<'a>> {
        let (written, optimised) = (self.written.kernel(kernel)?, self.optimised.kernel(kernel)?);
        let (early, late) = log.diagnostics.split_at(self.early);
        Some(History { written, optimised, early, late })
    }

    /// Those of all the source's kernels, in order.
    pub fn histories<'a>(&'a self, log: &'a Log) -> impl Iterator<Item = History<'a>> {
        self.written.kernels.iter().filter_map(|kernel| self.history(&kernel.itself.symbol, log))
    }
}

/// One kernel on its way through the pipeline.
pub struct History<'a> {
    pub written: &'a KernelOutline,
    pub optimised: &'a KernelOutline,
    /// What was logged for the whole module until the optimiser ended, when calls were still inlined.
    pub early: &'a [Diagnostic],
    /// What was logged after that.
    pub late: &'a [Diagnostic],
}

impl LdsVariable {
    /// One that only the kernel uses, and that has no place yet.
    pub(super) fn of_kernel(kernel: &str, name: &str, kind: LdsKind) -> LdsVariable {
        let used_by = vec![demangle::of_function(kernel)];
        LdsVariable { name: name.into(), kind, offset: None, bytes: None, used_by }
    }
}

impl History<'_> {
    pub fn source(&self) -> KernelSource {
        KernelSource {
            name: self.written.itself.symbol.clone(),
            location: self.written.itself.location.clone().map(Location::from),
            functions: self.functions(),
            builtins: self.builtins(),
        }
    }

    /// The functions that name a variable in LDS, as written or after optimisation.
    pub fn users_of(&self, symbol: &str) -> Vec<String> {
        let functions = self.written.functions().chain(self.optimised.functions());
        let users = functions.filter(|function| function.lds.contains(symbol));
        let names: IndexSet<_> = users.map(|user| demangle::of_function(&user.symbol)).collect();
        names.into_iter().collect()
    }

    /// What the source calls a variable in LDS.
    pub fn name_of(&self, symbol: &str) -> String {
        let prefix = format!("{}.", self.written.itself.symbol);
        let own = symbol.strip_prefix(&prefix).unwrap_or(symbol);
        demangle::with_parameters(own).unwrap_or_else(|| own.into())
    }

    fn functions(&self) -> Vec<Callee> {
        let kernel = demangle::of_function(&self.written.itself.symbol);
        // The optimiser names the copies that it specialises by adding a suffix.
        let remains = |symbol: &str| {
            let mut suffixes =
                self.optimised.callees.iter().filter_map(|it| it.symbol.strip_prefix(symbol));
            suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with('.'))
        };
        let own = self.written.callees.iter().filter(|callee| callee.is_defined);
        // The functions of the header for HIP and CUDA have no lines.
        let has_lines = self.written.itself.location.is_some();
        let own = own.filter(|callee| callee.location.is_some() || !has_lines);
        let callees = own.map(|callee| Callee {
            name: demangle::of_function(&callee.symbol),
            location: callee.location.clone().map(Location::from),
            inlined: !remains(&callee.symbol),
        });
        callees.filter(|function| function.name != kernel).collect()
    }

    fn builtins(&self) -> Vec<String> {
        let callees = self.written.callees.iter().filter(|callee| callee.is_builtin);
        let names: BTreeSet<_> = callees.map(|it| demangle::of_function(&it.symbol)).collect();
        names.into_iter().collect()
    }
}
