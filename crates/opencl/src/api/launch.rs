//! Running kernels.

use std::ffi::c_void;
use std::sync::Arc;

use lanefold_abi::{Range, Signature};
use lanefold_device::stream::Demand;
use opencl_sys::*;

use crate::boundary::{Address, Function, In, List, NativeKernel, Result, ensure};
use crate::objects::device::MAX_GROUP_ITEMS;
use crate::objects::{Command, KernelObject, Memory, Queue};

/// Ids stay below this, so that they are positive as a `long`.
const ID_LIMIT: u64 = 1 << 63;

pub fn enqueue_nd_range_kernel(
    queue: Arc<Queue>,
    kernel: Arc<KernelObject>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
) -> Result<Command> {
    ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let read = |sizes: In<usize>| {
        sizes
            .list(dimensions as usize)
            .unwrap_or_default()
            .into_iter()
            .map(|size| size as u64)
            .collect()
    };
    let range = Range { global: read(global), local: read(local), offset: read(offset) };
    launch(queue, &kernel, CL_COMMAND_NDRANGE_KERNEL, range)
}

pub fn enqueue_task(queue: Arc<Queue>, kernel: Arc<KernelObject>) -> Result<Command> {
    launch(
        queue,
        &kernel,
        CL_COMMAND_TASK,
        Range { global: vec![1], local: vec![1], offset: vec![] },
    )
}

pub fn enqueue_native_kernel(
    queue: Arc<Queue>,
    function: Function<NativeKernel>,
    arguments: Address,
    size: usize,
    count: cl_uint,
    buffers: In<cl_mem>,
    places: In<*const c_void>,
) -> Result<Command> {
    let (buffers, places) =
        buffers.optional_list(count).zip(places.optional_list(count)).ok_or(CL_INVALID_VALUE)?;
    ensure(arguments.is_null() == (size == 0), CL_INVALID_VALUE)?;
    let (buffers, mut copy) =
        (super::find_all::<Memory>(buffers)?, arguments.bytes(size).unwrap_or_default());
    for (buffer, place) in buffers.iter().zip(places) {
        buffer.ensure_buffer_in(&queue.context)?;
        let field = copy.get_mut(place.addr().wrapping_sub(arguments.number())..);
        *field.and_then(|rest| rest.first_chunk_mut()).ok_or(CL_INVALID_VALUE)? =
            buffer.start.number().to_ne_bytes();
    }
    let function =
        function.required(if size == 0 { arguments } else { Address::of(copy.as_mut_ptr()) })?;
    let action = move || {
        let _kept_alive = (&copy, &buffers);
        function.call();
    };
    Ok(Command::new(queue, CL_COMMAND_NATIVE_KERNEL, action).demanding(Demand::unknown(1)))
}

fn launch(
    queue: Arc<Queue>,
    kernel: &KernelObject,
    kind: cl_command_type,
    range: Range,
) -> Result<Command> {
    kernel.program.context.ensure_is(&queue.context)?;
    ensure(kernel.program.devices.is_target(&queue.device), CL_INVALID_PROGRAM_EXECUTABLE)?;
    // Since OpenCL 2.1, a range may be empty.
    if range.global.is_empty() || range.global.contains(&0) {
        return kernel.check_arguments().map(|()| Command::empty(queue, kind));
    }
    check_global(&range)?;
    check_local(&range, kernel.signature())?;
    let (demand, action) = kernel.launch(&queue.device, range)?;
    Ok(Command::fallible(queue, kind, action).demanding(demand).using(kernel.footprint()))
}

fn check_global(range: &Range) -> Result {
    let items = range.global.iter().copied().fold(1, u64::saturating_mul);
    ensure(items < ID_LIMIT, CL_INVALID_GLOBAL_WORK_SIZE)?;
    let mut ends =
        range.global.iter().zip(&range.offset).map(|(size, offset)| size.saturating_add(*offset));
    ensure(ends.all(|end| end < ID_LIMIT), CL_INVALID_GLOBAL_OFFSET)
}

fn check_local(range: &Range, kernel: &Signature) -> Result {
    let padded = |list: &[u64]| [0, 1, 2].map(|at| list.get(at).copied().unwrap_or(1));
    let required = kernel.required_size.map(|sizes| sizes.map(u64::from));
    let given = Some(padded(&range.local)).filter(|_| !range.local.is_empty());
    let Some(local) = given.or(required) else { return Ok(()) };
    ensure(
        given.is_none() || local.iter().all(|&size| size <= MAX_GROUP_ITEMS as u64),
        CL_INVALID_WORK_ITEM_SIZE,
    )?;
    let items = local.into_iter().fold(1, u64::saturating_mul);
    let is_uniform =
        padded(&range.global).into_iter().zip(local).all(|(all, each)| all.is_multiple_of(each));
    let fits = (1..=kernel.max_group_items).contains(&items)
        && required.is_none_or(|required| required == local)
        && (is_uniform || !kernel.uniform_groups);
    ensure(fits, CL_INVALID_WORK_GROUP_SIZE)
}
