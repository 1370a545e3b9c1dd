//! Turns a kernel into a function that runs one work-group, with work-items in SIMD lanes. Internal
//! to lanefold: this interface may change in any release.
//!
//! [`flatten`] does what is the same for every launch, and [`specialise`] the rest.

#![forbid(unsafe_code)]

mod analysis;
mod bind;
mod builtins;
mod combine;
mod enqueue;
pub mod flatten;
mod frame;
mod group;
mod grouping;
mod images;
mod inputs;
mod long_blocks;
mod loop_bounds;
mod lower;
mod masks;
mod param_types;
mod pipeline;
mod plan;
mod regions;
mod signature;
mod simd;
mod simplify;
mod stages;
mod tile;
mod vectorise;
mod waiting;
mod walks;
mod words;

pub use builtins::{derive_overloads, tell_library, use_device_heap};
pub use enqueue::lower_enqueues;
pub use flatten::too_much_inlining;
pub use frame::check_local;
use lanefold_passes::Diagnostic;
pub use param_types::members_of;
pub use pipeline::{Specialised, specialise};
pub use plan::{Fallback, FallbackKind, Mode, RegionSummary, ScalarCause};
pub use signature::signature_of;
pub use simd::Simd;

/// Why there is no work-group function.
#[derive(Debug)]
pub enum Error {
    /// The kernel does something that the CPU back end cannot.
    Unsupported(Vec<Diagnostic>),
    /// A step has failed that should not.
    Bug(String),
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Unsupported(vec![diagnostic])
    }
}

impl From<lanefold_llvm::Error> for Error {
    fn from(error: lanefold_llvm::Error) -> Error {
        match error.to_string() {
            cause if cause == "out of memory" || cause == "Allocation failed" => {
                Diagnostic::error("there is not enough memory to compile the kernel").into()
            }
            cause => Error::Bug(cause),
        }
    }
}
