//! What a pass has to say, as data.

use std::fmt;

use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_llvm::{Function, Inst, Location, Value};

use crate::decision::Decision;

/// How much a diagnostic matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// A decision, shown only on request.
    Remark,
    /// The output is usable, but may not be what was meant.
    Warning,
    /// There is no usable output.
    Error,
}

/// One finding about the input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What was found.
    pub message: String,
    /// Where in the source, if the module says.
    pub location: Option<Location>,
    /// The function concerned, by its name in the module.
    pub function: Option<String>,
    /// Whether it is a remark on something that could not be done.
    pub is_missed: bool,
    /// Further lines: causes, call paths, what to change.
    pub notes: Vec<String>,
    /// The decision that a remark puts into words.
    pub decision: Option<Box<Decision>>,
}

impl Diagnostic {
    /// A diagnostic with no place yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Diagnostic {
            severity,
            message: message.into(),
            location: None,
            function: None,
            is_missed: false,
            notes: Vec::new(),
            decision: None,
        }
    }

    /// An error.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A warning.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// A remark.
    pub fn remark(message: impl Into<String>) -> Self {
        Self::new(Severity::Remark, message)
    }

    /// Marks a remark as one on something that could not be done.
    pub fn missed(self) -> Self {
        Diagnostic { is_missed: true, ..self }
    }

    /// Places it in a function.
    pub fn within(self, function: Function) -> Self {
        Diagnostic { location: function.location(), function: Some(function.name()), ..self }
    }

    /// Places it at an instruction.
    pub fn at(self, inst: Inst) -> Self {
        let placed = self.within(inst.function());
        Diagnostic { location: inst.location().or(placed.location), ..placed }
    }

    /// Places it at the first instruction that uses a value, if any does.
    pub fn at_first_use(self, value: Value) -> Self {
        // LLVM lists the latest use first.
        value.users().pop().into_iter().fold(self, Self::at)
    }

    /// Adds a note.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds the decision that it reports.
    pub fn reporting(self, decision: Decision) -> Self {
        Diagnostic { decision: Some(Box::new(decision)), ..self }
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The form that compilers share, `file:line:column: error: message`, and then the notes.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        if let Some(function) = self.function.as_ref().filter(|name| !name.is_empty()) {
            let place =
                format!("in function '{}'", function.trim_start_matches(KERNEL_BODY_PREFIX));
            if !self.message.ends_with(&place) {
                write!(f, "\n  note: {place}")?;
            }
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
