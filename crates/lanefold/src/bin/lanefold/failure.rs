//! How the command ends when it cannot do its work.

use lanefold_device::ErrorKind;

const WRONG_INPUT: u8 = 1;
const WRONG_COMMAND_LINE: u8 = 2;
pub const BUG: u8 = 70;

/// A message and an exit status.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub status: u8,
}

impl Failure {
    pub fn input(cause: impl std::fmt::Display) -> Failure {
        Failure { message: format!("error: {cause}"), status: WRONG_INPUT }
    }

    /// Both messages, with the graver status.
    pub fn and(self, other: Failure) -> Failure {
        let message = format!("{}\n{}", self.message, other.message);
        Failure { message, status: self.status.max(other.status) }
    }

    pub fn note(self, note: &str) -> Failure {
        Failure { message: format!("{}\n  note: {note}", self.message), ..self }
    }

    pub fn command_line(cause: impl std::fmt::Display) -> Failure {
        Failure { status: WRONG_COMMAND_LINE, ..Failure::input(cause) }
    }
}

impl From<lanefold_device::Error> for Failure {
    fn from(error: lanefold_device::Error) -> Failure {
        let status = match error.kind {
            ErrorKind::Request => WRONG_COMMAND_LINE,
            ErrorKind::Bug => BUG,
            _ => WRONG_INPUT,
        };
        Failure { message: error.to_string(), status }
    }
}

impl From<lanefold_compiler::Error> for Failure {
    fn from(error: lanefold_compiler::Error) -> Failure {
        lanefold_jit::device_error(error).into()
    }
}

impl From<lanefold_abi::Error> for Failure {
    fn from(error: lanefold_abi::Error) -> Failure {
        lanefold_device::Error::from(error).into()
    }
}

pub fn report_panics_as_bugs() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        lanefold_cli_support::files::report(
            "internal error: this is a bug in lanefold, not in your input",
        );
        report(panic);
    }));
}
