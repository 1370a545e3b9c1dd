//! The steps between the optimiser and the code generator, for AMD GPUs.

use lanefold_llvm::{CodegenSettings, Function, Module, Report, ReportKind};
use lanefold_passes::rewrite::features::{NO_PROMOTION, add_feature};
use lanefold_passes::{Diagnostic, lower_lds, promote_alloca};

use crate::linking;
use crate::private_copies::with_private_copies;
use crate::report::{LOWER_LDS, PROMOTE_ALLOCA, verified};

/// Does what LLVM's promotion and LDS lowering are about to do, and leaves them nothing.
pub fn prepare(module: &Module, generator: &CodegenSettings) -> Vec<Report> {
    for function in module.definitions() {
        take_over(function, generator);
    }
    // This hides and deletes functions, which leaves promotion more freedom and less work.
    let closed = linking::close(module).map_err(|obstacle| obstacle.remark());
    let mut reports = Vec::new();
    if generator.optimizes {
        reports = verified(PROMOTE_ALLOCA, module, promote(module, closed.is_ok()));
    }
    // Promotion adds LDS variables, and a kernel cannot have some placed and some not.
    if !reports.iter().any(|report| report.kind == ReportKind::Error) {
        let findings = closed.map_or_else(|remark| vec![remark], |()| lower_lds(module, None));
        reports.extend(verified(LOWER_LDS, module, findings));
    }
    reports
}

/// Turns LLVM's promotion off, and tells our passes the processor.
fn take_over(function: Function, generator: &CodegenSettings) {
    // The generator's settings count only for a function that has none of its own.
    let defaults = [("target-cpu", &generator.processor), ("target-features", &generator.features)];
    for (name, value) in defaults {
        if !function.attributes().has(name) && !value.is_empty() {
            function.attributes().set_text(name, value);
        }
    }
    add_feature(function, NO_PROMOTION);
}

fn promote(module: &Module, is_closed: bool) -> Vec<Diagnostic> {
    let run = || promote_alloca(module, None);
    // In an open module an exported function may need LDS, which it has only while a kernel calls it.
    let mut remarks = if is_closed { with_private_copies(module, run) } else { run() };
    remarks.retain(|remark| {
        let function = remark.function.as_deref().and_then(|name| module.function(name));
        function.is_some_and(|function| !linking::is_spare_kernel_body(function))
    });
    remarks
}
