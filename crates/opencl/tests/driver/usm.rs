//! Intel's unified shared memory.

use std::ffi::c_void;
use std::thread;
use std::time::Duration;

use crate::host::*;
use crate::queues::{gate, status};

type Pointer = *mut c_void;

fn shared(host: &Host, size: usize) -> Pointer {
    create!(<clSharedMemAllocINTEL_t>(host.context, host.device, null(), size, 0)).unwrap()
}

fn set_pointers(kernel: cl_kernel, pointers: &[Pointer]) {
    for (&pointer, index) in pointers.iter().zip(0..) {
        ok!(<clSetKernelArgMemPointerINTEL_t>(kernel, index, pointer));
    }
}

fn read<const N: usize>(host: &Host, start: Pointer) -> [i32; N] {
    let mut words = [0; N];
    let target = words.as_mut_ptr().cast();
    let code = enqueue!(<clEnqueueMemcpyINTEL_t>(host.queue, CL_TRUE, target, start, 4 * N));
    assert_eq!(code, CL_SUCCESS);
    words
}

fn fill(host: &Host, start: Pointer, word: i32, size: usize) -> cl_int {
    enqueue!(<clEnqueueMemFillINTEL_t>(host.queue, start, address_of(&word), 4, size))
}

#[test]
fn any_address_in_an_allocation_tells_of_it_until_it_is_freed() {
    let Host { context, device, .. } = Host::new();
    let flags = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    let placed = [CL_MEM_ALLOC_FLAGS_INTEL, flags, 0];
    let on_host = create!(<clHostMemAllocINTEL_t>(context, null(), 100, 0));
    let on_device = create!(<clDeviceMemAllocINTEL_t>(context, device, &0, 100, 4096));
    assert!(on_device.unwrap().addr().is_multiple_of(4096));
    let of_both = create!(<clSharedMemAllocINTEL_t>(context, null_mut(), placed.as_ptr(), 100, 4));
    let describe = |address: Pointer| {
        let ask = |name| info!(<clGetMemAllocInfoINTEL_t>(context, address, name));
        (
            ask(CL_MEM_ALLOC_TYPE_INTEL).get::<u32>(),
            ask(CL_MEM_ALLOC_BASE_PTR_INTEL).handle(),
            ask(CL_MEM_ALLOC_SIZE_INTEL).get::<usize>(),
            ask(CL_MEM_ALLOC_DEVICE_INTEL).handle(),
            ask(CL_MEM_ALLOC_FLAGS_INTEL as u32).get::<u64>(),
        )
    };
    let unknown = (CL_MEM_TYPE_UNKNOWN_INTEL, null_mut(), 0, null_mut(), 0);
    let free = |start| cl!(<clMemFreeINTEL_t>(context, start));
    for (start, kind, device, flags) in [
        (on_host.unwrap(), CL_MEM_TYPE_HOST_INTEL, null_mut(), 0),
        (on_device.unwrap(), CL_MEM_TYPE_DEVICE_INTEL, device, 0),
        (of_both.unwrap(), CL_MEM_TYPE_SHARED_INTEL, null_mut(), flags),
    ] {
        assert!(start.addr().is_multiple_of(128));
        assert_eq!(describe(start.wrapping_byte_add(99)), (kind, start, 100, device, flags));
        assert_eq!(describe(start.wrapping_byte_add(100)), unknown);
        assert_eq!(free(start.wrapping_byte_add(1)), CL_INVALID_VALUE);
        assert_eq!([free(start), free(start)], [CL_SUCCESS, CL_INVALID_VALUE]);
        assert_eq!(describe(start), unknown);
    }
    let of_svm = cl!(clSVMAlloc(context, 0, 16, 0));
    assert_eq!((describe(of_svm), free(of_svm)), (unknown, CL_INVALID_VALUE));
    assert_eq!(free(null_mut()), CL_SUCCESS);
}

#[test]
fn bad_allocations_and_commands_are_refused() {
    let host = Host::new();
    let (flags, on_host) = (CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL);
    for (properties, size, alignment, code) in [
        (&[0][..], 0, 0, CL_INVALID_BUFFER_SIZE),
        (&[0], usize::MAX, 0, CL_INVALID_BUFFER_SIZE),
        (&[0], 4, 3, CL_INVALID_VALUE),
        (&[1, 0, 0], 4, 0, CL_INVALID_PROPERTY),
        (&[flags, 0, flags, 0, 0], 4, 0, CL_INVALID_PROPERTY),
        (&[flags, on_host, 0], 4, 0, CL_INVALID_PROPERTY),
    ] {
        let made =
            create!(<clHostMemAllocINTEL_t>(host.context, properties.as_ptr(), size, alignment));
        assert_eq!(made, Err(code), "{properties:?} {size} {alignment}");
    }
    let no_device = create!(<clDeviceMemAllocINTEL_t>(host.context, null_mut(), null(), 4, 0));
    assert_eq!(no_device, Err(CL_INVALID_DEVICE));

    let (queue, start) = (host.queue, shared(&host, 16));
    let at = |offset| start.wrapping_byte_add(offset);
    for (start, size) in [(null_mut(), 4), (at(2), 4), (start, 6), (at(8), 12)] {
        assert_eq!(fill(&host, start, 1, size), CL_INVALID_VALUE);
    }
    let copy = |target| enqueue!(<clEnqueueMemcpyINTEL_t>(queue, CL_TRUE, target, start, 8));
    assert_eq!([null_mut(), at(4), at(8)].map(copy), [CL_INVALID_VALUE, CL_MEM_COPY_OVERLAP, 0]);
    let migrate = |flags| enqueue!(<clEnqueueMigrateMemINTEL_t>(queue, start, 16, flags));
    let advise = |advice| enqueue!(<clEnqueueMemAdviseINTEL_t>(queue, start, 16, advice));
    assert_eq!([migrate(0), advise(0)], [CL_SUCCESS; 2]);
    assert_eq!([migrate(4), advise(1)], [CL_INVALID_VALUE; 2]);
}

#[test]
fn fills_and_copies_work_inside_allocations() {
    let host = Host::new();
    let (start, mut event) = (shared(&host, 16), null_mut());
    ok!(<clEnqueueMemsetINTEL_t>(host.queue, start, 0x1ff, 16, 0, null(), &mut event));
    assert_eq!(fill(&host, start.wrapping_byte_add(4), 7, 8), CL_SUCCESS);
    assert_eq!(read(&host, start), [-1, 7, 7, -1]);
    let kind: cl_command_type = info!(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE)).get();
    assert_eq!(kind, CL_COMMAND_MEMFILL_INTEL);
}

#[test]
fn arguments_in_one_allocation_may_reach_each_other() {
    let host = Host::new();
    let text = "kernel void k(global int* sum, global int* other, int at) {
        for (int step = 0; step < 40; step++) *sum = (*sum + other[at]) % 1009;
    }";
    let (start, apart) = (shared(&host, 64), shared(&host, 64));
    let wrapper = create!(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 4, start)).unwrap();
    let kernel = host.kernel(text, &[]);
    let expected = |aliases| (0..40).fold(1, |sum, _| (sum + if aliases { sum } else { 1 }) % 1009);
    // The first launch is compiled for arguments that are apart.
    for (other, at, through_buffer) in [
        (apart, 0, false),
        (start.wrapping_byte_add(32), -8, false),
        (start.wrapping_byte_add(64), -16, false),
        (start.wrapping_byte_add(32), -8, true),
    ] {
        assert_eq!([start, apart].map(|it| fill(&host, it, 1, 64)), [CL_SUCCESS; 2]);
        set_pointers(kernel, &[start, other]);
        if through_buffer {
            set_arg(kernel, 0, wrapper);
        }
        set_arg(kernel, 2, at);
        assert_eq!(host.launch(kernel, &[1], &[]), CL_SUCCESS);
        assert_eq!(read(&host, start), [expected(at != 0)], "{at} {through_buffer}");
    }
}

#[test]
fn a_blocking_free_waits_for_the_commands_that_may_use_the_allocation() {
    let host = Host::new();
    let text = "kernel void k(global int* direct, ulong hidden) { *(global int*)hidden = 1; }";
    let program = host.build(text, "");
    for how in ["argument", "list", "flag", "fill"] {
        let (used, unused, gate) = (shared(&host, 4 << 20), shared(&host, 4), gate(&host));
        let (kernel, mut event) = (host.kernel_of(program, &[]), null_mut());
        set_pointers(kernel, &[if how == "argument" { used } else { null_mut() }]);
        set_arg(kernel, 1, used);
        let (list, flag) =
            (CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL);
        match how {
            "list" => ok!(clSetKernelExecInfo(kernel, list, 8, address_of(&used))),
            "flag" => ok!(clSetKernelExecInfo(kernel, flag, 4, address_of(&CL_TRUE))),
            _ => {}
        }
        match how {
            "fill" => ok!(<clEnqueueMemsetINTEL_t>(host.queue, used, 1, 4, 1, &gate, &mut event)),
            _ => ok!(clEnqueueTask(host.queue, kernel, 1, &gate, &mut event)),
        }
        if how != "flag" {
            ok!(<clMemBlockingFreeINTEL_t>(host.context, unused));
        }
        let gate = gate.expose_provenance();
        let opener = thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            ok!(clSetUserEventStatus(gate as cl_event, CL_COMPLETE));
        });
        ok!(<clMemBlockingFreeINTEL_t>(host.context, used));
        assert_eq!(status(event), CL_COMPLETE, "{how}");
        opener.join().unwrap();
    }
}

#[test]
fn a_blocking_free_does_not_hide_the_failure_of_a_kernel() {
    let host = Host::new();
    let kernel = host.kernel("kernel void k(global int* p) { __builtin_trap(); }", &[]);
    let start = shared(&host, 4);
    set_pointers(kernel, &[start]);
    assert_eq!(host.launch(kernel, &[1], &[]), CL_SUCCESS);
    ok!(<clMemBlockingFreeINTEL_t>(host.context, start));
    assert_eq!(cl!(clFinish(host.queue)), CL_OUT_OF_RESOURCES);
}
