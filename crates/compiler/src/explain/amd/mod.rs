//! The kernels of an AMD code object, whose metadata has their resources.

mod bundle;
mod code_object;
mod lds;
mod metadata;
mod occupancy;

pub use self::code_object::code_object_kernels;
use self::metadata::KernelMetadata;
use super::gpu::{Recording, arrays};
use super::report::AmdKernel;
use crate::{Error, Job, Log, TargetId};

/// Builds a code object, and describes its kernels.
pub fn amd_kernels(job: &Job, id: TargetId, log: &mut Log) -> Result<Vec<AmdKernel>, Error> {
    let (recording, object) = Recording::build(job, id, false, log)?;
    let describe = |metadata: &KernelMetadata| {
        let history = recording.history(&metadata.name, log)?;
        Some(AmdKernel {
            source: history.source(),
            resources: metadata.resources(),
            occupancy: occupancy::of_built(metadata, history.optimised),
            lds: lds::map(&history, metadata),
            arrays: arrays::list(&history, &job.options),
        })
    };
    let metadata = metadata::read(&object)
        .map_err(|cause| Error::Bug(format!("cannot read the code object: {cause}")))?;
    // The back end adds kernels of its own, such as one that runs constructors.
    Ok(metadata.kernels.iter().filter_map(describe).collect())
}
