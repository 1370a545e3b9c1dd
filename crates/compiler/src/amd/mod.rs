//! The pipeline for AMD GPUs.

mod builtins;
mod code;
mod retarget;
mod unsupported;

use lanefold_llvm::{Function, Inst, Machine, Module};
use lanefold_passes::{Architecture, Diagnostic, Processor};

use crate::job::verify_after;
use crate::{Emit, Error, Job, Log, undefined};

const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// Clang's calls for device-side enqueue, which the ROCm libraries implement as they stand.
const ENQUEUE_PREFIXES: [&str; 2] = ["__enqueue_kernel_", "__get_kernel_"];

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

pub(crate) fn build(
    job: &Job,
    processor: &'static Processor,
    emit: Emit,
    log: &mut Log,
    observe: Observer,
) -> Result<Vec<u8>, Error> {
    let (mut module, machine) = link(job, processor, log, observe)?;
    lower(&mut module, &machine, processor, job.options.level, log, observe)?;
    code::generate(module, &machine, emit, &job.options, log)
}

/// A program at three points, as bitcode. Floating-point arithmetic rounds as it is written in each.
pub struct Stages {
    /// With its built-ins, and not optimised.
    pub linked: Vec<u8>,
    /// Optimised without our passes.
    pub before: Vec<u8>,
    /// Optimised with them, which must give the same results bit for bit.
    pub after: Vec<u8>,
}

/// Compiles a program with and without our passes.
pub fn stages(job: &Job, processor: &'static Processor, log: &mut Log) -> Result<Stages, Error> {
    let (mut after, machine) = link(job, processor, log, &mut |_, _, _| {})?;
    after.functions().into_iter().flat_map(Function::insts).for_each(Inst::drop_fast_math);
    let bitcode = after.to_bitcode();
    // C++ reaches every variable through a generic pointer, which would keep even scalars in memory.
    let mut linked = Module::parse(&bitcode, "linked")?;
    linked.run_passes("function(infer-address-spaces,dce)", Some(&machine))?;
    let mut before = Module::parse(&bitcode, "before")?;
    before.optimize(&machine, job.options.level, |_| false)?;
    lower(&mut after, &machine, processor, job.options.level, log, &mut |_, _, _| {})?;
    Ok(Stages {
        linked: linked.to_bitcode(),
        before: before.to_bitcode(),
        after: after.to_bitcode(),
    })
}

/// The sources and the built-ins that their kernels use, as one module.
fn link(
    job: &Job,
    processor: &'static Processor,
    log: &mut Log,
    observe: Observer,
) -> Result<(Module, Machine), Error> {
    check_processor(processor)?;
    let machine = Machine::new(TRIPLE, processor.name, "", job.options.level)?;
    let mut module = job.link(&front_end_arguments(processor), log)?;
    retarget::adopt(&module, &machine, processor)?;
    // Selection empties a module that has no kernel, so it follows linking.
    step("selection", &module, log, lanefold_passes::select_device_code(&module))?;
    if !enqueues_kernels(&module) {
        step("lower-blocks", &module, log, lanefold_passes::lower_blocks(&module, None))?;
    }
    observe(Milestone::Written, &module, log);
    builtins::link(&mut module, &machine, processor, &job.options, log)?;
    retarget::finish(&module, processor);
    Ok((module, machine))
}

/// Optimises, and places private arrays and LDS.
fn lower(
    module: &mut Module,
    machine: &Machine,
    processor: &'static Processor,
    level: u8,
    log: &mut Log,
    observe: Observer,
) -> Result<(), Error> {
    // Arrays that are in registers early let the optimiser see through their loads and stores.
    module.optimize(machine, level, |function| {
        let moved = lanefold_passes::promote_to_registers(function, processor);
        log.diagnostics.extend_from_slice(&moved);
        !moved.is_empty()
    })?;
    module.run_passes("globaldce", Some(machine))?;
    // Only now is it known what is really used.
    undefined::check(module, |_| false)?;
    log.record(unsupported::find(module, processor))?;
    observe(Milestone::Optimised, module, log);

    if level > 0 {
        let remarks = lanefold_passes::promote_alloca(module, Some(processor));
        step("promote-alloca", module, log, remarks)?;
    }
    // Promotion adds LDS variables, and a kernel cannot have some placed and some not.
    step("lower-lds", module, log, lanefold_passes::lower_lds(module, Some(processor)))
}

fn check_processor(processor: &Processor) -> Result<(), Error> {
    let name = processor.name;
    match processor.architecture {
        Architecture::Amdgcn if processor != Processor::GENERIC => Ok(()),
        Architecture::Amdgcn => Err(Error::Request(format!(
            "a code object is for one processor or family: give one such as 'gfx90a', not '{name}'"
        ))),
        Architecture::Nvptx => Err(Error::Request(format!("'{name}' is not one of AMD's"))),
        Architecture::R600 => Err(Error::Request(format!(
            "'{name}' is an R600 processor, which has no code objects: only passes can run for it"
        ))),
    }
}

/// What clang needs to compile for a processor.
pub(crate) fn front_end_arguments(processor: &Processor) -> [String; 4] {
    [
        format!("--target={TRIPLE}"),
        format!("-mcpu={}", processor.name),
        "-nogpulib".into(),
        // Remarks call arrays by their names.
        "-fno-discard-value-names".into(),
    ]
}

/// The processor that some [`front_end_arguments`] are for.
pub(crate) fn processor_in(arguments: &[String]) -> Option<&'static Processor> {
    arguments.iter().find_map(|word| Processor::named(word.strip_prefix("-mcpu=")?))
}

/// Whether the module has calls that `lower-blocks` would turn into SPIR-V's, which AMD lacks.
fn enqueues_kernels(module: &Module) -> bool {
    let is_enqueue = |name: &str| ENQUEUE_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    module.functions().iter().any(|function| is_enqueue(&function.name()))
}

/// Records the findings of a pass that has just run, and checks what it left.
fn step(name: &str, module: &Module, log: &mut Log, found: Vec<Diagnostic>) -> Result<(), Error> {
    log.record(found)?;
    verify_after(name, module)
}
