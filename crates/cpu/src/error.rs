//! Why a kernel does not compile.

use lanefold_passes::Diagnostic;

/// Why there is no work-group function.
#[derive(Debug)]
pub enum Error {
    /// The kernel does something that the CPU back end cannot.
    Unsupported(Vec<Diagnostic>),
    /// A step has failed that should not.
    Bug(String),
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Unsupported(vec![diagnostic])
    }
}

impl From<lanefold_llvm::Error> for Error {
    fn from(error: lanefold_llvm::Error) -> Error {
        match error.to_string() {
            cause if cause == "out of memory" || cause == "Allocation failed" => {
                Diagnostic::error("there is not enough memory to compile the kernel").into()
            }
            cause => Error::Bug(cause),
        }
    }
}
