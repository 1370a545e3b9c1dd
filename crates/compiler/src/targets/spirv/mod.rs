//! The pipeline for SPIR-V, in the flavour that OpenCL drivers load.

mod binary;
mod builtins;
mod codegen;
mod legalise;
mod retarget;
mod traps;
mod unsupported;
mod workarounds;

use lanefold_llvm::Module;
use lanefold_passes::Diagnostic;

use crate::checks::verify_after;
use crate::frontends::ClangTarget;
use crate::{Emit, Error, Job, Log};

/// What even level 0 runs. Images and samplers must be values, not variables, and the code generator
/// must see the constants that built-ins are given.
const LEAST_PASSES: &str = "function(mem2reg),always-inline,globaldce";

pub(crate) fn build(job: &Job, emit: Emit, log: &mut Log) -> Result<Vec<u8>, Error> {
    let linked = link(job, log)?.to_bitcode();
    let attempt = |passes: &str| lower(Module::parse(&linked, "linked")?, passes, emit);
    if job.options.level() == 0 {
        return attempt(LEAST_PASSES);
    }
    // This half of LLVM's pipeline only simplifies. The driver knows the device, and does the rest.
    let passes = format!("thinlto-pre-link<O{}>,globaldce", job.options.level());
    attempt(&passes).or_else(|error| {
        // The optimiser may have brought in what SPIR-V lacks, such as an integer of 96 bits.
        let output = attempt(LEAST_PASSES).map_err(|_| error.clone())?;
        let remark = Diagnostic::remark("optimising is left to the driver").missed();
        log.diagnostics.push(remark.note(format!("the optimised module gave: {error}")));
        Ok(output)
    })
}

/// The sources as one module, with direct calls in place of blocks.
fn link(job: &Job, log: &mut Log) -> Result<Module, Error> {
    retarget::check_languages(&job.sources)?;
    let mut module = job.link(&ClangTarget::described_by(retarget::front_end_arguments()), log)?;
    retarget::adopt(&module)?;
    // A module with no kernel is a library for `clLinkProgram`, and keeps what it exports.
    let is_program = module.functions().iter().any(|it| it.is_kernel());
    if is_program {
        log.record(lanefold_passes::select_device_code(&module))?;
    }
    retarget::hide_symbols(&module, is_program);
    log.record(lanefold_passes::lower_blocks(&module, None))?;
    verify_after("lower-blocks", &module)?;
    traps::keep_apart(&module);
    builtins::link(&mut module)?;
    verify_after("linking the built-ins", &module)?;
    Ok(module)
}

fn lower(mut module: Module, passes: &str, emit: Emit) -> Result<Vec<u8>, Error> {
    let machine = retarget::machine_for(&module, 0)?;
    module.run_passes(passes, Some(&machine))?;
    traps::lower(&mut module)?;
    legalise::run(&mut module, &machine)?;
    verify_after("legalising for SPIR-V", &module)?;
    // Only now is it known what is really used.
    unsupported::check(&module)?;
    codegen::generate(&module, emit)
}
