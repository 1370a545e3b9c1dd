//! What the pipelines for AMD's and NVIDIA's GPUs share.

mod codegen;
pub(crate) mod local_memory;
pub(crate) mod retarget;
mod unsupported;
mod warps;

use lanefold_ir::Builtin;
use lanefold_llvm::{Function, Machine, Module};
use lanefold_passes::rewrite::prototype::allow_unset_arguments;
use lanefold_passes::{Architecture, Diagnostic, Processor};

use crate::checks::{sub_group_size, undefined, verify_after};
use crate::frontends::{ClangTarget, conversions};
use crate::{Emit, Error, Job, Log, Options, TargetId};

pub(crate) use self::codegen::generate;

/// A point of the pipeline at which the module can be looked at.
#[derive(Clone, Copy)]
pub(crate) enum Milestone {
    /// It holds the user's code alone, as written.
    Written,
    /// It has its final calls, and its arrays and LDS are about to be placed.
    Optimised,
}

/// Is shown the module, and the log so far, at each [`Milestone`].
pub(crate) type Observer<'a> = &'a mut dyn FnMut(Milestone, &Module, &Log);

/// One compilation for one GPU.
pub(crate) struct GpuBuild<'a> {
    pub job: &'a Job,
    pub id: TargetId,
    pub processor: &'static Processor,
    pub machine: Machine,
    pub log: &'a mut Log,
    observe: Observer<'a>,
    vendor: &'static dyn Vendor,
}

/// The steps in which the pipelines differ, in their order.
pub(crate) trait Vendor {
    /// The code generator, if there is one for the processor.
    fn machine(&self, id: TargetId, level: u8) -> Result<Machine, Error>;

    /// Turns blocks into direct calls.
    fn lower_blocks(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error>;

    /// Adds the built-ins that the module uses, and readies it for the optimiser.
    fn complete(&self, module: &mut Module, build: &mut GpuBuild) -> Result<(), Error>;

    /// Whether private arrays are promoted.
    fn promotes(&self, options: &Options) -> bool;

    /// Whether the GPU's driver defines a symbol.
    fn driver_has(&self, symbol: &str) -> bool;

    /// Does what must follow the optimiser and the promotion.
    fn finish(&self, module: &Module, build: &mut GpuBuild) -> Result<(), Error>;

    /// Generates the output.
    fn emit(&self, module: Module, emit: Emit, build: &mut GpuBuild) -> Result<Vec<u8>, Error>;
}

impl<'a> GpuBuild<'a> {
    pub fn new(
        vendor: &'static dyn Vendor,
        job: &'a Job,
        id: TargetId,
        log: &'a mut Log,
        observe: Observer<'a>,
    ) -> Result<Self, Error> {
        let machine = vendor.machine(id, job.options.level())?;
        Ok(GpuBuild { job, id, processor: id.processor, machine, log, observe, vendor })
    }

    /// The whole pipeline.
    pub fn run(mut self, emit: Emit) -> Result<Vec<u8>, Error> {
        let mut module = self.link()?;
        self.lower(&mut module)?;
        self.vendor.emit(module, emit, &mut self)
    }

    /// The sources and the built-ins that their kernels use, as one module.
    pub fn link(&mut self) -> Result<Module, Error> {
        let mut module = self.job.link(&ClangTarget::gpu(self.id, &self.job.options), self.log)?;
        retarget::adopt(&module, &self.machine, self.processor)?;
        // Selection empties a module that has no kernel, so it follows linking.
        self.record("selection", &module, lanefold_passes::select_device_code(&module))?;
        self.vendor.lower_blocks(&module, self)?;
        (self.observe)(Milestone::Written, &module, self.log);
        let wave_size = |kernel: Function| self.processor.running(kernel).wave_size;
        self.log.record(sub_group_size::check_required_size(&module, |it| [wave_size(it)]))?;
        let own = module.definitions().map(|function| function.name()).collect();
        conversions::expand_wide(&module);
        let is_collective = |it| matches!(Builtin::of(it), Some(Builtin::Collective(_)));
        // Once they are linked, they are no longer built-ins.
        let has_collectives = module.declarations().any(is_collective);
        self.vendor.complete(&mut module, self)?;
        if has_collectives {
            allow_unset_arguments(&module);
        }
        warps::prepare(&mut module, self.processor, &own)?;
        verify_after("checking warps", &module)?;
        Ok(module)
    }

    /// Optimises, and places private arrays and LDS.
    pub fn lower(&mut self, module: &mut Module) -> Result<(), Error> {
        let (processor, level) = (self.processor, self.job.options.level());
        let promotes = level > 0 && self.vendor.promotes(&self.job.options);
        // Arrays that are in registers early let the optimiser see through their loads and stores.
        module.optimize(&self.machine, level, |function| {
            let moved =
                promotes.then(|| lanefold_passes::promote_to_registers(function, processor));
            let moved = moved.unwrap_or_default();
            self.log.diagnostics.extend_from_slice(&moved);
            !moved.is_empty()
        })?;
        module.run_passes("globaldce", Some(&self.machine))?;
        warps::compute_active_masks(module, processor)?;
        // Only now is it known what is really used.
        undefined::check(module, |symbol| self.vendor.driver_has(symbol))?;
        self.log.record(unsupported::find(module, processor))?;
        (self.observe)(Milestone::Optimised, module, self.log);

        if promotes {
            let remarks = lanefold_passes::promote_alloca(module, Some(processor));
            self.record("promote-alloca", module, remarks)?;
        }
        if processor.architecture == Architecture::Amdgcn {
            conversions::leave_clamping_to_amd(module);
        }
        self.vendor.finish(module, self)
    }

    /// Records the findings of a step that has just run, and checks what it left.
    pub fn record(
        &mut self,
        step: &str,
        module: &Module,
        found: Vec<Diagnostic>,
    ) -> Result<(), Error> {
        self.log.record(found)?;
        verify_after(step, module)
    }
}
