//! An event object, and OpenCL's numbers for the device's statuses.

use std::sync::Arc;

use lanefold_device::stream::{Cause, Event, EventOwner, Status};
use opencl_sys::*;

use super::{Context, Queue};
use crate::boundary::{Callback, Handle, OnStatus, object};

pub struct EventObject {
    pub context: Arc<Context>,
    /// A user event has none.
    pub queue: Option<Arc<Queue>>,
    pub kind: cl_command_type,
    pub event: Event,
    handle: Handle,
}

object!(EventObject, CL_INVALID_EVENT);

impl EventOwner for EventObject {
    fn event(&self) -> &Event {
        &self.event
    }
}

impl EventObject {
    pub fn new(context: Arc<Context>, queue: Option<Arc<Queue>>, kind: cl_command_type) -> Self {
        let event = Event::new(queue.as_ref().map(|queue| queue.stream.clone()));
        EventObject { context, queue, kind, event, handle: Handle::default() }
    }

    pub fn add_callback(&self, trigger: cl_int, callback: Callback<OnStatus>) {
        let handle = self.handle.address();
        self.event
            .add_callback(status_of(trigger), move |status| callback.call(handle, code_of(status)));
    }
}

pub fn status_of(code: cl_int) -> Status {
    match code {
        CL_SUBMITTED => Status::Submitted,
        CL_RUNNING => Status::Running,
        CL_COMPLETE => Status::Complete,
        error => Status::Failed(Cause::Code(error)),
    }
}

pub fn code_of(status: Status) -> cl_int {
    match status {
        Status::Submitted => CL_SUBMITTED,
        Status::Running => CL_RUNNING,
        Status::Complete => CL_COMPLETE,
        Status::Failed(Cause::Code(code)) => code,
        // Clients take `CL_OUT_OF_RESOURCES` from a blocking read as a reason to read again.
        Status::Failed(Cause::Predecessor) => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        Status::Failed(Cause::Lost) => CL_OUT_OF_RESOURCES,
    }
}
