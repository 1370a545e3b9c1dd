//! What the libraries that implement a C API on the device share: the host program's pointers, boxes of bytes to copy,
//! the heap's reserve, the disk cache and facts about the machine. It knows no API's objects or error codes.
//!
//! Internal to lanefold: this interface may change in any release.

mod block;
pub mod compilation;
pub mod heap;
pub mod machine;
mod output;
mod pointer;

pub use block::{Block, Rect};
pub use output::print;
pub use pointer::{Address, In, Out};
