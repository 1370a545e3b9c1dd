//! The pipeline for AMD GPUs.

mod builtins;
mod code_modes;
mod linker;
mod modf;
mod substitutes;
#[cfg(test)]
mod tests;
mod version;

use lanefold_llvm::{FileKind, Machine, Module};
use lanefold_passes::rewrite::features::{NO_PROMOTION, add_feature};
use lanefold_passes::{Architecture, BlockBuiltin, Diagnostic, Processor};

use crate::targets::gpu::{self, GpuBuild, Vendor, retarget};
use crate::toolchain::AMD_TRIPLE;
use crate::{Emit, Error, Options, TargetId};

pub(crate) struct Amd;

impl Vendor for Amd {
    fn machine(&self, id: TargetId, level: u8) -> Result<Machine, Error> {
        let (processor, name) = (id.processor, id.processor.name);
        if processor.architecture == Architecture::R600 {
            return Err(Error::Request(format!(
                "'{name}' is an R600 processor, which has no code objects: only passes can run for it"
            )));
        }
        if processor == Processor::GENERIC {
            return Err(Error::Request(format!(
                "a code object is for one processor or family: give one such as 'gfx90a', not '{name}'"
            )));
        }
        let features: Vec<_> = id.features().map(|(name, sign)| format!("{sign}{name}")).collect();
        Ok(Machine::new(AMD_TRIPLE, name, &features.join(","), level)?)
    }

    fn lower_blocks(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error> {
        // The ROCm libraries implement clang's calls as they stand, and the pass would make them SPIR-V's.
        if module.declarations().any(|function| BlockBuiltin::clang(function).is_some()) {
            return Ok(());
        }
        build.record("lower-blocks", module, lanefold_passes::lower_blocks(module, None))
    }

    fn complete(&self, module: &mut Module, build: &mut GpuBuild) -> Result<(), Error> {
        check_features(module, build.id)?;
        modf::expand(module);
        builtins::link(module, build)?;
        retarget::finish(module, build.processor, |function| {
            for (name, sign) in build.id.features() {
                add_feature(function, &format!("{sign}{name}"));
            }
            add_feature(function, NO_PROMOTION);
        });
        Ok(())
    }

    fn promotes(&self, _: &Options) -> bool {
        true
    }

    fn driver_has(&self, _: &str) -> bool {
        false
    }

    /// Promotion adds LDS variables, and a kernel cannot have some placed and some not.
    fn finish(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error> {
        build.record("lower-lds", module, lanefold_passes::lower_lds(module, Some(build.processor)))
    }

    fn emit(&self, module: Module, emit: Emit, build: &mut GpuBuild) -> Result<Vec<u8>, Error> {
        let output = gpu::generate(module, emit, FileKind::Object, build)?;
        if emit == Emit::Object { linker::link(&output) } else { Ok(output) }
    }
}

/// Refuses IR that was compiled for the opposite of a feature that the target id sets.
fn check_features(module: &Module, id: TargetId) -> Result<(), Diagnostic> {
    for function in module.definitions() {
        let own = function.attributes().text("target-features").unwrap_or_default();
        for (name, sign) in id.features() {
            let last = own.rsplit(',').find_map(|feature| feature.strip_suffix(name));
            if let Some(other) = last.filter(|other| !other.starts_with(sign)) {
                let message = format!("the IR was compiled for {name}{other}, not for {id}");
                return Err(Diagnostic::error(message).within(function));
            }
        }
    }
    Ok(())
}
