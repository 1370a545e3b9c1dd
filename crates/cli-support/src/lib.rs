//! What the commands `lanefold` and `lanefold-ptx` share: a kernel's arguments and results, files and
//! interrupts. There is no LLVM in it.
//!
//! Internal to lanefold: this interface may change in any release.

pub mod arguments;
pub mod files;
pub mod interrupt;
mod request;
mod results;

pub use request::{LaunchRequest, Trial, no_single_kernel};
pub use results::Measurement;
