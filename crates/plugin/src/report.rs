//! The passes' names and findings, as LLVM's users see them.

use lanefold_llvm::{Module, Report, ReportKind};
use lanefold_passes::{Diagnostic, Pass, Severity};

/// Sets our names apart from those of LLVM's passes.
const PREFIX: &str = "lanefold-";

pub const PROMOTE_ALLOCA: &str = "promote-alloca";
pub const LOWER_LDS: &str = "lower-lds";

/// The pass that has this name in `-passes`.
pub fn pass_named(name: &str) -> Option<Pass> {
    let name = name.strip_prefix(PREFIX)?;
    // `Pass::named` would also take the aliases.
    Pass::ALL.iter().copied().find(|pass| pass.name == name)
}

/// The reports of a pass that has just run, with an error if it has broken the IR.
pub fn verified(pass: &str, module: &Module, mut findings: Vec<Diagnostic>) -> Vec<Report> {
    if !findings.iter().any(Diagnostic::is_error)
        && let Err(cause) = module.verify()
    {
        let message = format!("internal error in lanefold: {pass} left invalid IR: {cause}");
        findings.push(Diagnostic::error(message));
    }
    reports(pass, findings)
}

/// One report for each finding of a pass.
pub fn reports(pass: &str, findings: Vec<Diagnostic>) -> Vec<Report> {
    findings.into_iter().map(|finding| report(pass, finding)).collect()
}

/// Puts all errors into the first, and that last, for a host that exits as soon as it has one.
pub fn with_errors_joined(reports: Vec<Report>) -> Vec<Report> {
    let (errors, mut others): (Vec<_>, Vec<_>) =
        reports.into_iter().partition(|report| report.kind == ReportKind::Error);
    others.extend(errors.into_iter().reduce(|mut first, next| {
        let place = next.location.map(|location| format!("{location}: ")).unwrap_or_default();
        let function =
            next.function.map(|name| format!("in function {name}: ")).unwrap_or_default();
        first.message += &format!("\nerror: {place}{function}{}", next.message);
        first
    }));
    others
}

fn report(pass: &str, finding: Diagnostic) -> Report {
    let kind = match finding.severity {
        Severity::Remark if finding.is_missed => ReportKind::Missed,
        Severity::Remark => ReportKind::Applied,
        Severity::Warning => ReportKind::Warning,
        Severity::Error => ReportKind::Error,
    };
    // LLVM's diagnostics have no notes.
    let message = [vec![finding.message], finding.notes].concat().join("; ");
    let pass = format!("{PREFIX}{pass}");
    Report { kind, pass, message, function: finding.function, location: finding.location }
}
