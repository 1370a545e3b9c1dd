//! Events.

use std::sync::Arc;

use opencl_sys::*;

use crate::boundary::{Address, Function, In, Info, List, Object, OnStatus, Result, ensure, heap};
use crate::objects::{Context, EventObject, code_of, status_of};

pub fn create_user_event(context: Arc<Context>) -> Result<Arc<EventObject>> {
    Ok(Arc::new(EventObject::new(context, None, CL_COMMAND_USER)))
}

pub fn set_user_event_status(event: Arc<EventObject>, status: cl_int) -> Result {
    ensure(event.kind == CL_COMMAND_USER, CL_INVALID_EVENT)?;
    ensure(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    ensure(event.event.set(status_of(status)), CL_INVALID_OPERATION)
}

pub fn wait_for_events(count: cl_uint, events: In<cl_event>) -> Result {
    let events = super::find_all::<EventObject>(events.required_list(count)?)?;
    events.iter().try_for_each(|event| event.context.ensure_is(&events[0].context))?;
    events
        .iter()
        .try_for_each(|it| it.event.wait().map_err(|refusal| it.context.report(refusal)))?;
    let has_failure = events.iter().any(|it| it.event.has_failed());
    ensure(!has_failure, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

pub fn set_event_callback(
    event: Arc<EventObject>,
    trigger: cl_int,
    notify: Function<OnStatus>,
    data: Address,
) -> Result {
    ensure(matches!(trigger, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    heap::ensure_enough()?;
    event.add_callback(trigger, notify.required(data)?);
    Ok(())
}

pub fn get_event_info(event: Arc<EventObject>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue.as_ref().into(),
        CL_EVENT_CONTEXT => (&event.context).into(),
        CL_EVENT_COMMAND_TYPE => event.kind.into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => code_of(event.event.query()).into(),
        CL_EVENT_REFERENCE_COUNT => event.handle().references().into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_event_profiling_info(event: Arc<EventObject>, name: cl_profiling_info) -> Result<Info> {
    let status = match name {
        CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    };
    event.event.time_of(status_of(status)).map(Info::from).ok_or(CL_PROFILING_INFO_NOT_AVAILABLE)
}
