//! Shared virtual memory.

use std::ffi::c_void;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use crate::host::*;
use crate::queues::eventually;

#[test]
fn a_kernel_follows_pointers_through_shared_and_ordinary_memory() {
    let host = Host::new();
    let text = "kernel void k(global long* node, global long* sum) {
        for (; node; node = (global long*)node[0]) *sum += node[1];
    }";
    let (last, sum) = ([0i64, 20], host.buffer(&[0i64]));
    let (first, shared) = ([last.as_ptr() as i64, 1], cl!(clSVMAlloc(host.context, 0, 16, 0)));
    assert_eq!(
        enqueue!(clEnqueueSVMMemcpy(host.queue, CL_FALSE, shared, address_of(&first), 16)),
        CL_SUCCESS
    );
    let kernel = host.kernel(text, &[null_mut(), sum]);
    ok!(clSetKernelArgSVMPointer(kernel, 0, shared));
    assert_eq!((host.launch(kernel, &[1], &[]), host.read(sum)), (CL_SUCCESS, vec![21i64]));
}

#[test]
fn a_running_kernel_and_the_host_meet_through_atomics() {
    let (host, turn) = (Host::new(), AtomicI32::new(0));
    let text = "kernel void k(global atomic_int* turn) {
        atomic_store(turn, 1);
        while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_devices) != 2) {}
        atomic_store(turn, 3);
    }";
    let kernel = host.kernel_of(host.build(text, "-cl-std=CL3.0"), &[]);
    ok!(clSetKernelArgSVMPointer(kernel, 0, address_of(&turn)));
    assert_eq!(host.launch(kernel, &[1], &[]), CL_SUCCESS);
    eventually(|| turn.compare_exchange(1, 2, SeqCst, SeqCst).is_ok());
    ok!(clFinish(host.queue));
    assert_eq!(turn.load(SeqCst), 3);
}

#[test]
fn allocations_are_checked_filled_wrapped_and_freed() {
    let host = Host::new();
    let allocate = |flags, size, alignment| cl!(clSVMAlloc(host.context, flags, size, alignment));
    let refused = [
        allocate(0, 0, 0),
        allocate(0, 4, 3),
        allocate(CL_MEM_SVM_ATOMICS, 4, 0),
        allocate(CL_MEM_USE_HOST_PTR, 4, 0),
    ];
    assert_eq!(refused, [null_mut(); 4]);
    let mut start: *mut c_void = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 4096);
    assert!(start.addr().is_multiple_of(4096));
    let fill = |size| enqueue!(clEnqueueSVMMemFill(host.queue, start, address_of(&7), 4, size));
    assert_eq!([fill(16), fill(20), fill(6)], [CL_SUCCESS, CL_INVALID_VALUE, CL_INVALID_VALUE]);
    assert_eq!(
        enqueue!(clEnqueueSVMMemcpy(host.queue, CL_TRUE, start, start.wrapping_byte_add(4), 8)),
        CL_MEM_COPY_OVERLAP
    );
    let buffer = create!(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 16, start)).unwrap();
    let is_shared = || info!(clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER)).get::<cl_bool>();
    assert_eq!((host.read(buffer), is_shared()), (vec![7; 4], CL_TRUE));
    assert_eq!(enqueue!(clEnqueueSVMFree(host.queue, 1, &mut start, None, null_mut())), CL_SUCCESS);
    ok!(clFinish(host.queue));
    assert_eq!(is_shared(), CL_FALSE);
}
