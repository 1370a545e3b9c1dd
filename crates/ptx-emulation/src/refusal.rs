//! Why some PTX cannot be translated.

use std::fmt;

pub type Result<T> = std::result::Result<T, Refusal>;

pub enum Refusal {
    /// The instruction, or one of its modifiers or types, has no translation.
    Unsupported,
    /// Its operands are too few, too many or of the wrong kind.
    Operands,
    /// A name is no register, label or special register that is known.
    Unknown(String),
}

/// What follows the instruction's name in a message.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::Unsupported => write!(f, "cannot run on the CPU"),
            Refusal::Operands => write!(f, "cannot run on the CPU with these operands"),
            Refusal::Unknown(name) => write!(f, "names '{name}', which is unknown on the CPU"),
        }
    }
}
