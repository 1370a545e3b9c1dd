//! A kernel's arguments and results on a command line, whatever device runs it. There is no LLVM in
//! it. Internal to lanefold: this interface may change in any release.

pub mod arguments;
pub mod files;
pub mod interrupt;
mod request;
mod results;

pub use request::{Request, Trial, no_single_kernel};
pub use results::Outcome;
