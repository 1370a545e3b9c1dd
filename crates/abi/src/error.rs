//! Why a kernel cannot be launched as asked.

/// A failure, by whose it is to mend.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request makes no sense, whatever the kernel.
    #[error("{0}")]
    Request(String),
    /// The request does not suit this kernel, these files or this machine.
    #[error("{0}")]
    Input(String),
}
