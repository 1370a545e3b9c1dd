//! A GPU kernel compiler that also runs kernels on the CPU.

mod error;
mod program;

pub use error::{Diagnostic, Error, ErrorKind, Severity};
pub use program::{Emit, Output, Program};
