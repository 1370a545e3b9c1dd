//! The parameters that every `clEnqueue...` function ends with.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use crate::boundary::{Address, Created, In, List, Object, Out, Reply, Result, heap, release};
use crate::objects::{Command, EventObject};

impl Reply for Command {
    type Tail = (cl_uint, *const cl_event, *mut cl_event);
    type Rest = (cl_uint, In<cl_event>, Out<cl_event>);
    type Return = cl_int;

    fn succeed(self, (count, list, event): Self::Rest) -> Result<cl_int> {
        let handles = list.optional_list(count).ok_or(CL_INVALID_EVENT_WAIT_LIST)?;
        let awaited =
            super::find_all::<EventObject>(handles).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
        enqueue(self, awaited, Some(event))?.succeed(())
    }

    fn fail(code: cl_int, _: Self::Rest) -> cl_int {
        code
    }
}

/// A command that maps memory, and the address to return.
pub struct Mapping(pub Command, pub Address);

impl Reply for Mapping {
    type Tail = (cl_uint, *const cl_event, *mut cl_event, *mut cl_int);
    type Rest = (cl_uint, In<cl_event>, Out<cl_event>, Out<cl_int>);
    type Return = *mut c_void;

    fn succeed(self, (count, list, event, error): Self::Rest) -> Result<*mut c_void> {
        Created(self.1, self.0.succeed((count, list, event))?).succeed((error,))
    }

    fn fail(code: cl_int, (.., error): Self::Rest) -> *mut c_void {
        Created::fail(code, (error,))
    }
}

pub fn enqueue(
    command: Command,
    awaited: Vec<Arc<EventObject>>,
    out: Option<Out<cl_event>>,
) -> Result {
    awaited.iter().try_for_each(|event| event.context.ensure_is(&command.queue.context))?;
    heap::ensure_enough()?;
    let event = command.new_event();
    let Some(out) = out.filter(|out| !out.is_null()) else {
        return command.submit(&event, awaited);
    };
    // Publishing may fail, which it must not once the command is in the queue.
    let handle = event.clone().publish()?;
    command.submit(&event, awaited).inspect_err(|_| _ = release(event))?;
    out.set(handle.pointer());
    Ok(())
}
