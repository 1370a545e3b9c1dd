//! The entry points of extensions that have no place in the dispatch table, and are found by their names.

use opencl_sys::*;

use crate::api::*;
use crate::boundary::entry;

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
    }
}
