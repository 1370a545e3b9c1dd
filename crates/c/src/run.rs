//! Checks a request, and runs its passes.

use lanefold_llvm::Module;
use lanefold_passes::{Diagnostic, Pass, Processor};

/// `LanefoldStatus`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Status {
    Success,
    BadArgument,
    Refused,
    InternalError,
}

pub struct PassesRun {
    pub status: Status,
    /// Each with the name of its pass, if it has one.
    pub findings: Vec<(&'static str, Diagnostic)>,
}

impl PassesRun {
    pub fn failure(status: Status, cause: impl Into<String>) -> PassesRun {
        PassesRun { status, findings: vec![("", Diagnostic::error(cause))] }
    }

    pub fn bug(cause: &str) -> PassesRun {
        PassesRun::failure(Status::InternalError, format!("internal error in lanefold: {cause}"))
    }
}

pub fn run(module: &Module, passes: &str, processor: Option<&str>) -> PassesRun {
    let (passes, processor) = match check(module, passes, processor) {
        Ok(request) => request,
        Err(cause) => return PassesRun::failure(Status::BadArgument, cause),
    };
    let mut findings = Vec::new();
    for Pass { name, run, .. } in passes {
        let found = run(module, processor);
        let is_refused = found.iter().any(Diagnostic::is_error);
        findings.extend(found.into_iter().map(|finding| (name, finding)));
        if is_refused {
            return PassesRun { status: Status::Refused, findings };
        }
        if let Err(cause) = module.verify() {
            return PassesRun::bug(&format!("{name} left invalid IR: {cause}"));
        }
    }
    PassesRun { status: Status::Success, findings }
}

fn check(
    module: &Module,
    passes: &str,
    processor: Option<&str>,
) -> Result<(Vec<Pass>, Option<&'static Processor>), String> {
    let passes = Pass::all_named(passes.split(',').map(str::trim))?;
    // The features of a target id, as in `gfx90a:xnack-`, make no difference to a pass.
    let processor_named = |id: &str| {
        id.split(':').next().and_then(Processor::named).ok_or(format!("unknown processor '{id}'"))
    };
    let processor = processor.map(processor_named).transpose()?;
    // Sizes and alignments would be those of LLVM's default layout, and not the code generator's.
    if !module.triple().is_empty() && module.data_layout().is_empty() {
        return Err("the module has a target triple, and needs its data layout too: set it with \
            LLVMSetModuleDataLayout, from LLVMCreateTargetDataLayout of the target machine"
            .into());
    }
    module.verify().map_err(|cause| format!("the module is not valid: {cause}"))?;
    Ok((passes, processor))
}
