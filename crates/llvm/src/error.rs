//! What LLVM reports when it cannot do its work.

/// A failure of a whole-module operation.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Text that is not LLVM IR.
    #[error("{message}")]
    Syntax {
        /// Counted from 1.
        line: u32,
        /// Counted from 1.
        column: u32,
        /// The parser's words.
        message: String,
    },
    /// LLVM refused the input.
    #[error("{0}")]
    Refused(String),
    /// LLVM would have aborted the process. The module has been emptied.
    #[error("{0}")]
    Fatal(String),
}
