//! Failures and diagnostics.

use std::fmt;

/// Why something could not be done. Its text is a complete message for a person.
#[derive(Clone, thiserror::Error)]
#[error("{}", diagnostics.iter().map(|each| &*each.text).collect::<Vec<_>>().join("\n"))]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// Whose an [`Error`] is to mend.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request makes no sense, whatever the source: an unknown pass, target or option.
    Request,
    /// The source, or a launch of one of its kernels, is wrong or unsupported.
    Input,
    /// A program or library that lanefold needs is missing or does not work.
    Environment,
    /// A fault of lanefold's own.
    Bug,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// A decision of the compiler, such as where a private array went.
    Remark,
    /// The result is usable, but may not be what was meant.
    Warning,
    /// There is no result.
    Error,
}

/// One message of the compiler. Its text has the form `file:line:column: severity: message`.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    text: String,
}

impl Error {
    /// Whose it is to mend.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The messages that make it up.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn from_compiler(error: lanefold_compiler::Error) -> Error {
        Error::from_device(lanefold_jit::device_error(error))
    }

    pub(crate) fn from_device(error: lanefold_device::Error) -> Error {
        let kind = match error.kind {
            lanefold_device::ErrorKind::Request => ErrorKind::Request,
            lanefold_device::ErrorKind::Input => ErrorKind::Input,
            lanefold_device::ErrorKind::Environment => ErrorKind::Environment,
            lanefold_device::ErrorKind::Bug => ErrorKind::Bug,
        };
        let diagnostic = |text| Diagnostic { severity: Severity::Error, text };
        Error { kind, diagnostics: error.messages.into_iter().map(diagnostic).collect() }
    }
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    fn from_finding(finding: &lanefold_passes::Diagnostic) -> Diagnostic {
        let severity = match finding.severity {
            lanefold_passes::Severity::Remark => Severity::Remark,
            lanefold_passes::Severity::Warning => Severity::Warning,
            lanefold_passes::Severity::Error => Severity::Error,
        };
        Diagnostic { severity, text: finding.to_string() }
    }

    pub(crate) fn from_log(log: lanefold_compiler::Log) -> Vec<Diagnostic> {
        let warning = |text| Diagnostic { severity: Severity::Warning, text };
        let front_end = log.front_end.into_iter().map(warning);
        front_end.chain(log.diagnostics.iter().map(Diagnostic::from_finding)).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same as `Display`, so that returning the error from `main` prints it legibly.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
