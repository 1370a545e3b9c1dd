//! Loads kernels and launches them on the CPU. Internal to lanefold: this interface may change in any
//! release.

mod arguments;
mod arithmetic;
mod enqueue;
mod executable;
mod heap;
mod history;
mod image;
mod loaded;
mod logging;
mod printf;
mod sanitize;
mod stall;
mod transcript;
mod warp_scheduler;
mod workers;

pub use arguments::Argument;
pub use arithmetic::StandardArithmetic;
pub use enqueue::{MAX_EVENTS, Queue};
pub use executable::{Executable, Failure, Launch, Ready, Report};
pub use image::Image;
pub use lanefold_abi::limits;
pub use lanefold_abi::{Element, Number, Param, ParamKind, Signature, images};
pub use lanefold_abi::{GuardedBytes, NULL_PAGE_BYTES, Range};
pub use lanefold_threads::{STACK_BYTES, cores};
pub use logging::start_logging;
pub use workers::{is_in_kernel, prepare_thread, salvage_printed};
