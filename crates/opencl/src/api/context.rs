//! Contexts.

use std::sync::Arc;

use opencl_sys::*;

use super::device;
use crate::boundary::{
    Address, Function, In, Info, List, Object, OnError, OnObject, Result, ensure,
};
use crate::objects::device::{DEVICE, PLATFORM};
use crate::objects::{Context, Device};

pub fn create_context(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: In<cl_device_id>,
    notify: Function<OnError>,
    data: Address,
) -> Result<Arc<Context>> {
    let properties = checked(properties)?;
    let devices = super::find_all::<Device>(devices.required_list(count)?)?;
    Ok(Arc::new(Context::new(devices.into_iter().collect(), properties, notify.optional(data)?)))
}

pub fn create_context_from_type(
    properties: In<cl_context_properties>,
    kind: cl_device_type,
    notify: Function<OnError>,
    data: Address,
) -> Result<Arc<Context>> {
    let (properties, notify) = (checked(properties)?, notify.optional(data)?);
    device::check_type(kind)?;
    Ok(Arc::new(Context::new([DEVICE.clone()].into_iter().collect(), properties, notify)))
}

pub fn get_context_info(context: Arc<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => context.handle().references().into(),
        CL_CONTEXT_NUM_DEVICES => (context.devices.as_slice().len() as cl_uint).into(),
        CL_CONTEXT_DEVICES => Info::handles(context.devices.as_slice()),
        CL_CONTEXT_PROPERTIES => Info::list(&context.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_context_destructor_callback(
    context: Arc<Context>,
    notify: Function<OnObject>,
    data: Address,
) -> Result {
    context.destructors.lock().push(notify.required(data)?);
    Ok(())
}

fn checked(properties: In<cl_context_properties>) -> Result<Vec<cl_context_properties>> {
    let list = properties.properties();
    for (name, value) in super::pairs(&list, CL_INVALID_PROPERTY)? {
        match name {
            CL_CONTEXT_PLATFORM => {
                ensure(value as usize == PLATFORM.handle().address().number(), CL_INVALID_PLATFORM)?
            }
            CL_CONTEXT_INTEROP_USER_SYNC => ensure(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    Ok(list)
}
