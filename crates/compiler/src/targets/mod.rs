//! One pipeline for each kind of device. `gpu` has what those of `amd` and `nvidia` share.

mod amd;
pub mod cpu;
pub mod cxx;
pub(crate) mod gpu;
mod nvidia;
pub mod programs;
mod spirv;
mod stages;
#[cfg(test)]
mod tests;

use lanefold_llvm::{FileKind, Machine, Module};
use lanefold_passes::{Architecture, Pass};

use self::gpu::{GpuBuild, Vendor};
use crate::checks::verify_after;
use crate::frontends::ClangTarget;
use crate::{Emit, Error, Job, Log, Target, TargetId};

pub use self::stages::{Stages, stages};

impl Job {
    /// Runs named passes and nothing else.
    pub fn run_passes(
        &self,
        names: &[&str],
        target: Option<Target>,
        log: &mut Log,
    ) -> Result<Module, Error> {
        let passes = Pass::all_named(names.iter().copied()).map_err(Error::Request)?;
        let gpu = target.and_then(Target::gpu);
        let processor = gpu.map(|id| id.processor);
        let device = match gpu.filter(|id| id.processor.architecture != Architecture::R600) {
            Some(id) => ClangTarget::gpu(id, &self.options),
            None => ClangTarget::described_by(vec!["--target=spir64".into()]),
        };
        let module = self.link(&device, log)?;
        for pass in passes {
            log.record((pass.run)(&module, processor))?;
            verify_after(pass.name, &module)?;
        }
        Ok(module)
    }

    /// Compiles for a device.
    pub fn build(&self, target: Target, emit: Emit, log: &mut Log) -> Result<Vec<u8>, Error> {
        match target {
            Target::Cpu => cpu::build(self, emit, log),
            Target::Spirv => spirv::build(self, emit, log),
            Target::Amd(id) | Target::Nvidia(id) => {
                GpuBuild::new(vendor_of(id), self, id, log, &mut |_, _, _| {})?.run(emit)
            }
        }
    }
}

impl Emit {
    /// A finished module in this form. `object` is what the target's loader takes.
    fn write(
        self,
        module: &mut Module,
        machine: &Machine,
        object: FileKind,
    ) -> Result<Vec<u8>, lanefold_llvm::Error> {
        match self {
            Emit::Ir => Ok(module.to_string().into_bytes()),
            Emit::Bitcode => Ok(module.to_bitcode()),
            Emit::Assembly => machine.emit(module, FileKind::Assembly),
            Emit::Object => machine.emit(module, object),
        }
    }
}

pub(crate) fn vendor_of(id: TargetId) -> &'static dyn Vendor {
    match id.processor.architecture {
        Architecture::Amdgcn | Architecture::R600 => &amd::Amd,
        Architecture::Nvptx => &nvidia::Nvidia,
    }
}
