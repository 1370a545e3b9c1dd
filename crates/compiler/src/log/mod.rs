//! What a compilation yields besides its output.

pub(crate) mod dependencies;

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use indexmap::IndexSet;
use lanefold_llvm::clang::Translation;
use lanefold_passes::Diagnostic;

use self::dependencies::FileDependencies;
use crate::Error;

/// What a compilation had to say short of an error.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Clang's warnings, ready to print, one entry for each source that has any.
    pub front_end: Vec<String>,
    /// Warnings and remarks of later steps.
    pub diagnostics: Vec<Diagnostic>,
    /// What the result depends on besides the job.
    pub(crate) dependencies: FileDependencies,
    /// If there is a list, the files that the sources include are added to it.
    pub includes: Option<Includes>,
    /// Where to report progress.
    pub progress: Option<Sender<Progress>>,
}

/// A list of the files that sources include, to be filled by a compilation.
#[derive(Clone, Debug, Default)]
pub struct Includes {
    /// Whether the system's headers count.
    pub with_system_headers: bool,
    /// In the order in which they were first read. None is one of lanefold's own.
    pub files: IndexSet<PathBuf>,
}

/// A point that a compilation has reached.
#[derive(Clone, Debug)]
pub enum Progress {
    /// The front end starts on the source of this name.
    Reading(String),
    /// All sources are one module.
    Linked,
}

impl Log {
    pub(crate) fn report(&self, progress: Progress) {
        self.progress.iter().for_each(|sender| _ = sender.send(progress.clone()));
    }

    /// Keeps clang's warnings and returns its bitcode, or fails with its errors.
    pub(crate) fn accept(&mut self, translation: Translation) -> Result<Vec<u8>, Error> {
        let Translation { bitcode, messages, .. } = translation;
        let Some(bitcode) = bitcode else { return Err(Error::FrontEnd(messages)) };
        self.front_end.extend(Some(messages).filter(|text| !text.is_empty()));
        Ok(bitcode)
    }

    /// Keeps a step's findings, and fails if any is an error.
    pub(crate) fn record(&mut self, findings: Vec<Diagnostic>) -> Result<(), Error> {
        let (errors, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(Diagnostic::is_error);
        self.diagnostics.extend(others);
        Error::unless_empty(errors)
    }
}
