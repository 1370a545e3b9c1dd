//! The kernels of an AMD code object, whose metadata has their resources.

mod lds;
mod metadata;
mod occupancy;

use lanefold_passes::Processor;

use super::gpu::{Recording, arrays};
use super::report::AmdKernel;
use crate::{Emit, Error, Job, Log, gpu};

/// Builds a code object, and describes its kernels.
pub fn amd_kernels(
    job: &Job,
    processor: &'static Processor,
    log: &mut Log,
) -> Result<Vec<AmdKernel>, Error> {
    let mut recording = Recording::default();
    let object = gpu::build(job, processor, Emit::Object, log, &mut |milestone, module, log| {
        recording.note(milestone, module, log, processor);
    })?;
    let describe = |metadata: &metadata::Kernel| {
        let history = recording.history(&metadata.name, log)?;
        Some(AmdKernel {
            source: history.source(),
            resources: metadata.resources(),
            occupancy: occupancy::of(metadata, history.optimised),
            lds: lds::map(&history, metadata),
            arrays: arrays::list(&history, &job.options),
        })
    };
    // The back end adds kernels of its own, such as one that runs constructors.
    Ok(metadata::read(&object)?.iter().filter_map(describe).collect())
}
