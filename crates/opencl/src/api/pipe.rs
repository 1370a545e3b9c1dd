//! Pipes. Only kernels read and write them.

use std::sync::Arc;

use lanefold_abi::PipeLayout;
use lanefold_device::Allocation;
use opencl_sys::*;

use crate::boundary::{Address, In, Info, List, Object, Result, ensure};
use crate::objects::device::max_allocation;
use crate::objects::{Context, Flags, Memory, Origin, Setting};

const FLAGS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
const MAX_PACKET_BYTES: cl_uint = 64 << 10;
/// There is no limit on either, but programs size arrays and loops by these answers.
const MAX_ARGUMENTS: cl_uint = 16;
const MAX_RESERVATIONS: cl_uint = 16;

pub fn create_pipe(
    context: Arc<Context>,
    flags: cl_mem_flags,
    packet_bytes: cl_uint,
    capacity: cl_uint,
    properties: In<cl_pipe_properties>,
) -> Result<Arc<Memory>> {
    // The specification wants null, but PyOpenCL passes an empty list.
    let properties = properties.properties();
    ensure(flags & !FLAGS == 0 && properties.len() <= 1, CL_INVALID_VALUE)?;
    ensure((1..=MAX_PACKET_BYTES).contains(&packet_bytes) && capacity > 0, CL_INVALID_PIPE_SIZE)?;
    let layout = PipeLayout { packet_bytes, capacity };
    ensure(layout.bytes() <= max_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let (flags, size) =
        (Flags::new(if flags == 0 { FLAGS } else { flags })?, layout.bytes() as usize);
    let allocation = Allocation::new(size).ok_or(CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let mut pipe = Memory::new(context, flags, size, Origin::Own(allocation));
    pipe.start.write(&layout.header());
    (pipe.pipe, pipe.properties) = (Some(layout), vec![0; properties.len()]);
    Ok(Arc::new(pipe))
}

pub fn get_pipe_info(pipe: Arc<Memory>, name: cl_pipe_info) -> Result<Info> {
    let layout = pipe.pipe.ok_or(CL_INVALID_MEM_OBJECT)?;
    Ok(match name {
        CL_PIPE_PACKET_SIZE => layout.packet_bytes.into(),
        CL_PIPE_MAX_PACKETS => layout.capacity.into(),
        CL_PIPE_PROPERTIES => Info::list(&pipe.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// The argument for a `pipe`.
pub(super) fn setting(context: &Arc<Context>, handle: Option<Address>) -> Result<Setting> {
    let memory = Memory::find(handle.unwrap_or_default())?;
    ensure(memory.pipe.is_some() && Arc::ptr_eq(&memory.context, context), CL_INVALID_MEM_OBJECT)?;
    Ok(Setting::Memory(Arc::downgrade(&memory)))
}

pub(super) fn device_info(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_PIPE_SUPPORT => true.into(),
        CL_DEVICE_MAX_PIPE_ARGS => MAX_ARGUMENTS.into(),
        CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS => MAX_RESERVATIONS.into(),
        CL_DEVICE_PIPE_MAX_PACKET_SIZE => MAX_PACKET_BYTES.into(),
        _ => return None,
    })
}
