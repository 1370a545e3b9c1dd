//! The entry points. Each is named as in the specification, less the `cl`, and takes the same
//! parameters, less those that its result deals with:
//!
//! | Result | Deals with |
//! |---|---|
//! | `Arc<T>` | `errcode_ret` |
//! | `Info` | `param_value_size`, `param_value`, `param_value_size_ret` |
//! | `Command` | `num_events_in_wait_list`, `event_wait_list`, `event` |
//! | `Mapping` | those three, and `errcode_ret` |
//! | `Recorded` | `num_sync_points_in_wait_list`, `sync_point_wait_list`, `sync_point`, `mutable_handle` |

#![allow(clippy::too_many_arguments, reason = "the specification fixes them")]

pub mod buffer;
pub mod build;
mod command;
pub mod command_buffer;
pub mod context;
pub mod device;
pub mod device_queue;
pub mod event;
pub mod image;
pub mod image_transfer;
pub mod kernel;
pub mod kernel_info;
pub mod launch;
pub mod map;
pub mod pipe;
pub mod platform;
pub mod program;
pub mod queue;
pub mod recording;
pub mod sampler;
pub mod sub_device;
pub mod svm;
pub mod transfer;
pub mod usm;

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::cl_int;

use crate::boundary::{Address, Object, Result, ensure, release};

/// The objects in a list of handles.
fn find_all<T: Object>(handles: Vec<*mut c_void>) -> Result<Vec<Arc<T>>> {
    handles.into_iter().map(|handle| T::find(Address::of(handle))).collect()
}

/// The handles of new objects. If one cannot be published, none is.
fn publish_all<T: Object>(objects: Vec<Arc<T>>) -> Result<Vec<*mut c_void>> {
    let handles = objects.iter().map(|object| Ok(object.clone().publish()?.pointer()));
    let handles = handles.collect::<Result<Vec<_>>>();
    handles.inspect_err(|_| objects.into_iter().for_each(|object| _ = release(object)))
}

/// The names and values in a list of properties. A name that comes twice gives the error `code`.
fn pairs<T: Copy + PartialEq>(list: &[T], code: cl_int) -> Result<Vec<(T, T)>> {
    let pairs: Vec<_> = list.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let is_repeated = |at: usize| pairs[..at].iter().any(|(name, _)| *name == pairs[at].0);
    ensure(!(0..pairs.len()).any(is_repeated), code)?;
    Ok(pairs)
}
