//! The border to the host program.

#![allow(unsafe_code, reason = "this is the border to the OpenCL C API")]

mod callback;
mod entry;
mod handle;
pub mod heap;
mod info;
mod list;

pub use callback::*;
pub use entry::{Created, Reply, entry, refusal};
pub(crate) use handle::object;
pub use handle::{DISPATCH_TABLE, Handle, Object, release, retain};
pub use info::Info;
pub use lanefold_host_api::{Address, In, Out, print};
pub use list::{List, pointers};
use opencl_sys::cl_int;

/// A failure is one of OpenCL's error codes.
pub type Result<T = ()> = std::result::Result<T, cl_int>;

/// Fails with `code` unless the condition holds. The log tells which check it was.
#[track_caller]
pub fn ensure(condition: bool, code: cl_int) -> Result {
    if !condition {
        tracing::debug!("error {code} from the check at {}", std::panic::Location::caller());
    }
    if condition { Ok(()) } else { Err(code) }
}
