//! Reads a module of SPIR-V, as the IR that clang would have made of its source for the same device.

use lanefold_llvm::Module;
use lanefold_passes::Architecture;
use lanefold_spirv_reader::{Settings, Target};

use crate::checks::size_limits;
use crate::{Error, Options, Source, TargetId};

pub(super) fn read(
    source: &Source,
    options: &Options,
    gpu: Option<TargetId>,
) -> Result<Module, Error> {
    let is_for_amd = gpu.is_some_and(|id| id.processor.architecture != Architecture::Nvptx);
    let settings = Settings {
        target: if is_for_amd { Target::Amdgcn } else { Target::Nvptx },
        spec_constants: &options.spec_constants,
        has_uniform_groups: options.has_any(&["-cl-uniform-work-group-size"]),
    };
    let module = lanefold_spirv_reader::translate(&source.bytes, &source.name, &settings)
        .map_err(|cause| Error::input(format!("{} {cause}", source.name)))?;
    size_limits::check_values(&module)?;
    Ok(module)
}
