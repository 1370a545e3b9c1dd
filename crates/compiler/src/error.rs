//! Why a compilation gave no result.

use lanefold_passes::Diagnostic;

/// A failure, by its cause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The request makes no sense, whatever the input: an unknown pass, target or option.
    #[error("error: {0}")]
    Request(String),
    /// The input is wrong or unsupported.
    #[error("{}", lines(.0))]
    Input(Vec<Diagnostic>),
    /// Clang rejected the source, in these words.
    #[error("{0}")]
    FrontEnd(String),
    /// A program, library or file that is needed is missing or does not work.
    #[error("error: {0}")]
    Environment(String),
    /// A fault of lanefold's own.
    #[error("internal error: {0}")]
    Bug(String),
}

impl Error {
    pub(crate) fn no_temporary_file(cause: std::io::Error) -> Error {
        Error::Environment(format!("cannot write a temporary file: {cause}"))
    }

    /// Fails if there are any errors.
    pub(crate) fn unless_empty(errors: Vec<Diagnostic>) -> Result<(), Error> {
        if errors.is_empty() { Ok(()) } else { Err(Error::Input(errors)) }
    }

    /// Ends the message with a note.
    pub fn note(mut self, note: String) -> Error {
        use Error::*;
        match &mut self {
            Input(findings) => _ = findings.last_mut().map(|last| last.notes.push(note)),
            Request(text) | FrontEnd(text) | Environment(text) | Bug(text) => {
                *text += &format!("\n  note: {note}")
            }
        }
        self
    }

    /// An error in the input that has no location.
    pub fn input(message: impl Into<String>) -> Error {
        Diagnostic::error(message).into()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Input(vec![diagnostic])
    }
}

impl From<lanefold_abi::Error> for Error {
    fn from(error: lanefold_abi::Error) -> Error {
        match error {
            lanefold_abi::Error::Request(cause) => Error::Request(cause),
            lanefold_abi::Error::Input(cause) => Error::input(cause),
        }
    }
}

impl From<lanefold_llvm::Error> for Error {
    fn from(error: lanefold_llvm::Error) -> Error {
        Error::input(format!("LLVM cannot compile this: {error}"))
    }
}

fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
}

/// A failed operation on a file.
pub(crate) fn cannot(action: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Error {
    Error::Environment(format!("cannot {action} {}: {cause}", path.display()))
}
