//! The pipeline for NVIDIA GPUs.

mod accuracy;
mod builtins;
mod constants;
mod copies;
mod entry;
mod inline_ptx;
mod limits;
mod ordering;
mod printf;
mod raise;
mod signature;

use lanefold_llvm::{FileKind, Machine, Module};
use lanefold_passes::{BlockBuiltin, Diagnostic};

use crate::frontends::nvidia_arguments::{generation, ptx_feature};
use crate::targets::gpu::{self, GpuBuild, Vendor, retarget};
use crate::{Emit, Error, Options, TargetId};

pub(crate) use self::raise::raise;

const TRIPLE: &str = "nvptx64-nvidia-cuda";

pub(crate) struct Nvidia;

impl Vendor for Nvidia {
    fn machine(&self, TargetId { processor, .. }: TargetId, level: u8) -> Result<Machine, Error> {
        Ok(Machine::new(TRIPLE, processor.name, &ptx_feature(processor), level)?)
    }

    fn lower_blocks(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error> {
        let message = format!("{} does not support device-side enqueue", build.processor.name);
        let enqueues = module.declarations().filter(|&it| BlockBuiltin::clang(it).is_some());
        let calls = enqueues.flat_map(|function| function.users());
        build.log.record(calls.map(|call| Diagnostic::error(&message).at(call)).collect())?;
        build.record("lower-blocks", module, lanefold_passes::lower_blocks(module, None))
    }

    fn complete(&self, module: &mut Module, build: &mut GpuBuild) -> Result<(), Error> {
        // This fails for a parameter that cannot be passed, whose uses would give worse messages.
        signature::of_program(module)?;
        let is_opencl = build.job.is_opencl();
        // These two rename or rewrite calls that the library would otherwise define.
        accuracy::choose_functions(module, &build.job.options, is_opencl);
        build.log.record(printf::lower(module, is_opencl))?;
        copies::widen_copies_of_values(module);
        builtins::link(module)?;
        // The library has tables of its own, and brings in the calls that the next two define.
        constants::move_to_global_memory(module)?;
        entry::adapt_kernels(module);
        gpu::local_memory::define_scratch(module);
        retarget::finish(module, build.processor, |function| {
            function.attributes().set_text("target-features", &build.machine.features());
        });
        ordering::let_barriers_order_restricted_pointers(module, build.job.options.level())?;
        build.record("adapting the kernels", module, Vec::new())
    }

    fn promotes(&self, options: &Options) -> bool {
        options.promotes_on_nvidia
    }

    fn driver_has(&self, symbol: &str) -> bool {
        [printf::VPRINTF, "__assertfail", "malloc", "free"].contains(&symbol)
    }

    fn finish(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error> {
        accuracy::relax_divisions(module);
        copies::widen_all_copies(module);
        ordering::fence_atomics(module, generation(build.processor));
        build.record("ordering atomics", module, limits::find_excesses(module, build.processor))
    }

    fn emit(&self, module: Module, emit: Emit, build: &mut GpuBuild) -> Result<Vec<u8>, Error> {
        entry::make_names_valid(&module);
        let signature = signature::of_program(&module)?;
        // The IR that is handed out stays free of assembly, so that it runs on the CPU.
        if matches!(emit, Emit::Object | Emit::Assembly) {
            inline_ptx::write_as_assembly(&module, generation(build.processor));
        }
        let output = gpu::generate(module, emit, FileKind::Assembly, build)?;
        Ok(match emit {
            Emit::Object | Emit::Assembly => [signature.to_line().into_bytes(), output].concat(),
            Emit::Ir | Emit::Bitcode => output,
        })
    }
}
