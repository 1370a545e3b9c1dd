//! The kernels of an AMD code object.
//!
//! Three things are put together: outlines of the module from before and after the optimiser, the
//! decisions that the passes logged, and the metadata of the finished code object.

mod arrays;
mod lds;
mod metadata;
mod occupancy;
mod outline;
mod wording;

use std::collections::BTreeSet;

use lanefold_passes::{Diagnostic, Processor};

use super::report::{AmdKernel, Function, Location};
use crate::amd::{self, Milestone};
use crate::{Emit, Error, Job, Log, names};
use outline::{KernelOutline, Outline};

/// Builds a code object, and describes its kernels.
pub fn amd_kernels(
    job: &Job,
    processor: &'static Processor,
    log: &mut Log,
) -> Result<Vec<AmdKernel>, Error> {
    let (mut written, mut optimised, mut early) = (Outline::default(), Outline::default(), 0);
    let object =
        amd::build(
            job,
            processor,
            Emit::Object,
            log,
            &mut |milestone, module, log| match milestone {
                Milestone::Written => written = Outline::of(module, processor),
                Milestone::Optimised => {
                    (optimised, early) = (Outline::of(module, processor), log.diagnostics.len());
                }
            },
        )?;
    let (early, late) = log.diagnostics.split_at(early);
    let describe = |metadata: &metadata::Kernel| {
        let (written, optimised) =
            (written.kernel(&metadata.name)?, optimised.kernel(&metadata.name)?);
        let history = History { written, optimised, early, late };
        Some(AmdKernel {
            name: metadata.name.clone(),
            location: written.itself.location.clone().map(Location::from),
            functions: history.functions(),
            builtins: history.builtins(),
            resources: metadata.resources(),
            occupancy: occupancy::of(metadata, optimised),
            lds: lds::map(&history, metadata),
            arrays: arrays::list(&history, job.options.level),
        })
    };
    // The back end adds kernels of its own, such as one that runs constructors.
    Ok(metadata::read(&object)?.iter().filter_map(describe).collect())
}

/// One kernel on its way through the pipeline.
struct History<'a> {
    written: &'a KernelOutline,
    optimised: &'a KernelOutline,
    /// What was logged for the whole module until the optimiser ended, when calls were still inlined.
    early: &'a [Diagnostic],
    /// What was logged after that.
    late: &'a [Diagnostic],
}

impl History<'_> {
    fn functions(&self) -> Vec<Function> {
        let kernel = names::of_function(&self.written.itself.symbol);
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
        own.map(|callee| Function {
            name: names::of_function(&callee.symbol),
            location: callee.location.clone().map(Location::from),
            inlined: !remains(&callee.symbol),
        })
        .filter(|function| function.name != kernel)
        .collect()
    }

    /// Of LLVM's intrinsics, only the target's stand for something that the author wrote.
    fn builtins(&self) -> Vec<String> {
        let is_generic = |it: &str| it.starts_with("llvm.") && !it.starts_with("llvm.amdgcn.");
        let missing = self.written.callees.iter().filter(|callee| !callee.is_defined);
        let symbols = missing.map(|callee| callee.symbol.as_str()).filter(|it| !is_generic(it));
        symbols.map(names::of_function).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
