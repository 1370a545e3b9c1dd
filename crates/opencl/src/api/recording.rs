//! The functions that record a command in a command buffer. Each checks and makes its command as the `clEnqueue...`
//! function of the same name does.

use std::sync::Arc;

use opencl_sys::*;

use super::{image_transfer, launch, queue, svm, transfer};
use crate::boundary::{Address, In, List, Out, Reply, Result, ensure, heap};
use crate::objects::{Command, CommandBuffer, KernelObject, Memory, Queue};

/// A command, and where it is to go.
pub struct Recorded(Arc<CommandBuffer>, Command);

impl Reply for Recorded {
    type Tail =
        (cl_uint, *const cl_sync_point_khr, *mut cl_sync_point_khr, *mut cl_mutable_command_khr);
    type Rest = (cl_uint, In<cl_sync_point_khr>, Out<cl_sync_point_khr>, Address);
    type Return = cl_int;

    fn succeed(self, (count, list, sync_point, mutable_handle): Self::Rest) -> Result<cl_int> {
        ensure(mutable_handle.is_null(), CL_INVALID_VALUE)?;
        let awaited = list.optional_list(count).ok_or(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)?;
        heap::ensure_enough()?;
        sync_point.set(self.0.record(self.1, &awaited)?);
        Ok(CL_SUCCESS)
    }

    fn fail(code: cl_int, _: Self::Rest) -> cl_int {
        code
    }
}

/// Each line has the function, the one that makes its command, and the parameters that the two share.
macro_rules! recorders {
    ($($name:ident = $($make:ident)::+($($parameter:ident: $type:ty),*);)*) => {$(
        pub fn $name(
            buffer: Arc<CommandBuffer>,
            queue: Address,
            properties: In<cl_command_properties_khr>,
            $($parameter: $type),*
        ) -> Result<Recorded> {
            check(&buffer, queue, properties)?;
            let command = $($make)::+(buffer.queue.clone(), $($parameter),*)?;
            Ok(Recorded(buffer, command))
        }
    )*};
}

recorders! {
    command_barrier_with_wait_list = queue::enqueue_barrier_with_wait_list();
    command_copy_buffer = transfer::enqueue_copy_buffer(
        source: Arc<Memory>, target: Arc<Memory>, source_offset: usize, target_offset: usize,
        size: usize
    );
    command_copy_buffer_rect = transfer::enqueue_copy_buffer_rect(
        source: Arc<Memory>, target: Arc<Memory>, source_origin: In<usize>,
        target_origin: In<usize>, region: In<usize>, source_row_pitch: usize,
        source_slice_pitch: usize, target_row_pitch: usize, target_slice_pitch: usize
    );
    command_copy_buffer_to_image = image_transfer::enqueue_copy_buffer_to_image(
        source: Arc<Memory>, image: Arc<Memory>, offset: usize, origin: In<usize>, region: In<usize>
    );
    command_copy_image = image_transfer::enqueue_copy_image(
        source: Arc<Memory>, target: Arc<Memory>, source_origin: In<usize>,
        target_origin: In<usize>, region: In<usize>
    );
    command_copy_image_to_buffer = image_transfer::enqueue_copy_image_to_buffer(
        image: Arc<Memory>, target: Arc<Memory>, origin: In<usize>, region: In<usize>, offset: usize
    );
    command_fill_buffer = transfer::enqueue_fill_buffer(
        target: Arc<Memory>, pattern: Address, pattern_size: usize, offset: usize, size: usize
    );
    command_fill_image = image_transfer::enqueue_fill_image(
        image: Arc<Memory>, colour: Address, origin: In<usize>, region: In<usize>
    );
    command_nd_range_kernel = launch::enqueue_nd_range_kernel(
        kernel: Arc<KernelObject>, dimensions: cl_uint, offset: In<usize>, global: In<usize>,
        local: In<usize>
    );
    command_svm_memcpy = svm_memcpy(target: Address, source: Address, size: usize);
    command_svm_mem_fill = svm::enqueue_svm_mem_fill(
        start: Address, pattern: Address, pattern_size: usize, size: usize
    );
}

/// Only further extensions let a command have a queue of its own, or properties.
fn check(
    buffer: &CommandBuffer,
    queue: Address,
    properties: In<cl_command_properties_khr>,
) -> Result {
    ensure(queue.is_null(), CL_INVALID_COMMAND_QUEUE)?;
    ensure(buffer.is_recording(), CL_INVALID_OPERATION)?;
    ensure(properties.read().unwrap_or(0) == 0, CL_INVALID_VALUE)
}

fn svm_memcpy(queue: Arc<Queue>, target: Address, source: Address, size: usize) -> Result<Command> {
    svm::enqueue_svm_memcpy(queue, false, target, source, size)
}
