//! Why a launch was refused or did not finish.

use std::fmt;

use lanefold_abi::group::Fault;

/// A failure, in words for a person.
#[derive(Clone, Debug)]
pub struct Error {
    /// Whose it is to mend.
    pub kind: ErrorKind,
    /// Each is a complete diagnostic.
    pub messages: Vec<String>,
    /// The output of `printf` until then.
    pub printed: Vec<u8>,
    /// What has stopped a kernel that was running.
    pub fault: Option<Fault>,
}

/// Whose an [`Error`] is to mend.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorKind {
    /// The request makes no sense, whatever the kernel.
    Request,
    /// The kernel or its launch is wrong, unsupported or too large.
    Input,
    /// Something that generating code needs is missing.
    Environment,
    /// A fault of lanefold's own.
    Bug,
}

impl Error {
    /// The words that introduce what was printed.
    pub const PRINTED: &str = "the kernel printed:";

    /// With one complete diagnostic.
    pub fn new(kind: ErrorKind, message: String) -> Error {
        Error { kind, messages: vec![message], printed: Vec::new(), fault: None }
    }

    pub(crate) fn input(cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Input, format!("error: {cause}"))
    }

    pub(crate) fn request(cause: impl fmt::Display) -> Error {
        Error { kind: ErrorKind::Request, ..Error::input(cause) }
    }

    /// For a caller that does not show what was printed by itself.
    pub fn with_printed_as_note(mut self) -> Error {
        let text = String::from_utf8_lossy(&self.printed);
        if let Some(last) = self.messages.last_mut().filter(|_| !text.trim_end().is_empty()) {
            *last += &format!("\n  note: {}\n{}", Error::PRINTED, text.trim_end());
        }
        self
    }
}

impl From<lanefold_abi::Error> for Error {
    fn from(error: lanefold_abi::Error) -> Error {
        match error {
            lanefold_abi::Error::Request(cause) => Error::request(cause),
            lanefold_abi::Error::Input(cause) => Error::input(cause),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.messages.join("\n"))
    }
}
