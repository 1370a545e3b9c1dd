//! The entry points of extensions that have no place in the dispatch table, and are found by their names.

use opencl_sys::*;

use crate::api::*;
use crate::boundary::{entry, release, retain};
use crate::objects::CommandBuffer;

/// Each line has the name, the type that the headers give it, and the function.
macro_rules! by_name {
    ($wanted:expr; $($name:literal: $type:ty = $function:expr;)*) => {
        match $wanted {
            $($name => {
                let shim: $type = entry($function);
                shim.map(|shim| shim as *const ())
            })*
            _ => None,
        }
    };
}

pub fn find(name: &str) -> Option<*const ()> {
    by_name! {
        name;
        "clHostMemAllocINTEL": clHostMemAllocINTEL_t = usm::host_mem_alloc;
        "clDeviceMemAllocINTEL": clDeviceMemAllocINTEL_t = usm::device_mem_alloc;
        "clSharedMemAllocINTEL": clSharedMemAllocINTEL_t = usm::shared_mem_alloc;
        "clMemFreeINTEL": clMemFreeINTEL_t = usm::mem_free;
        "clMemBlockingFreeINTEL": clMemBlockingFreeINTEL_t = usm::mem_blocking_free;
        "clGetMemAllocInfoINTEL": clGetMemAllocInfoINTEL_t = usm::get_mem_alloc_info;
        "clSetKernelArgMemPointerINTEL": clSetKernelArgMemPointerINTEL_t =
            kernel::set_kernel_arg_svm_pointer;
        "clEnqueueMemcpyINTEL": clEnqueueMemcpyINTEL_t = usm::enqueue_memcpy;
        "clEnqueueMemFillINTEL": clEnqueueMemFillINTEL_t = usm::enqueue_mem_fill;
        "clEnqueueMemsetINTEL": clEnqueueMemsetINTEL_t = usm::enqueue_memset;
        "clEnqueueMigrateMemINTEL": clEnqueueMigrateMemINTEL_t = usm::enqueue_migrate_mem;
        "clEnqueueMemAdviseINTEL": clEnqueueMemAdviseINTEL_t = usm::enqueue_mem_advise;

        "clCreateCommandBufferKHR": clCreateCommandBufferKHR_t =
            command_buffer::create_command_buffer;
        "clRetainCommandBufferKHR": clRetainCommandBufferKHR_t = retain::<CommandBuffer>;
        "clReleaseCommandBufferKHR": clReleaseCommandBufferKHR_t = release::<CommandBuffer>;
        "clFinalizeCommandBufferKHR": clFinalizeCommandBufferKHR_t =
            command_buffer::finalize_command_buffer;
        "clEnqueueCommandBufferKHR": clEnqueueCommandBufferKHR_t =
            command_buffer::enqueue_command_buffer;
        "clGetCommandBufferInfoKHR": clGetCommandBufferInfoKHR_t =
            command_buffer::get_command_buffer_info;
        "clCommandBarrierWithWaitListKHR": clCommandBarrierWithWaitListKHR_t =
            recording::command_barrier_with_wait_list;
        "clCommandCopyBufferKHR": clCommandCopyBufferKHR_t = recording::command_copy_buffer;
        "clCommandCopyBufferRectKHR": clCommandCopyBufferRectKHR_t =
            recording::command_copy_buffer_rect;
        "clCommandCopyBufferToImageKHR": clCommandCopyBufferToImageKHR_t =
            recording::command_copy_buffer_to_image;
        "clCommandCopyImageKHR": clCommandCopyImageKHR_t = recording::command_copy_image;
        "clCommandCopyImageToBufferKHR": clCommandCopyImageToBufferKHR_t =
            recording::command_copy_image_to_buffer;
        "clCommandFillBufferKHR": clCommandFillBufferKHR_t = recording::command_fill_buffer;
        "clCommandFillImageKHR": clCommandFillImageKHR_t = recording::command_fill_image;
        "clCommandNDRangeKernelKHR": clCommandNDRangeKernelKHR_t =
            recording::command_nd_range_kernel;
        "clCommandSVMMemcpyKHR": clCommandSVMMemcpyKHR_t = recording::command_svm_memcpy;
        "clCommandSVMMemFillKHR": clCommandSVMMemFillKHR_t = recording::command_svm_mem_fill;
    }
}
