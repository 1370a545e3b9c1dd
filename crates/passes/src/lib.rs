//! The analyses and the six passes. Internal to lanefold: this interface may change in any release.
//!
//! A pass edits a verified module and returns its findings as [`Diagnostic`]s. If one of them is an
//! error, the module must not be used further.

#![forbid(unsafe_code)]

pub mod analysis;
mod diagnostic;
mod interpose_allocations;
mod pass;
mod processor;
pub mod rewrite;

pub use diagnostic::{Diagnostic, Severity};
pub use interpose_allocations::interpose_allocations;
pub use pass::Pass;
pub use processor::{Architecture, Processor};
