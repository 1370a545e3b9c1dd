//! Why a module was not translated.

/// A failure, by its cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The module breaks a rule of SPIR-V.
    #[error("is not valid SPIR-V: {0}")]
    Invalid(String),
    /// It uses this, which has no translation.
    #[error("uses {0}, which is not supported")]
    Unsupported(String),
    /// It has this, which exceeds a limit.
    #[error("is too large: it has {0}")]
    Limit(&'static str),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::Invalid(cause.into())
}

pub fn unsupported(what: impl Into<String>) -> Error {
    Error::Unsupported(what.into())
}

/// Fails with the cause unless a rule of SPIR-V holds.
pub fn ensure(holds: bool, cause: &str) -> Result {
    if holds { Ok(()) } else { Err(invalid(cause)) }
}
