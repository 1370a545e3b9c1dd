//! Handles, references and queries.

use std::ffi::c_void;
use std::sync::Mutex;

use crate::host::*;

#[test]
fn a_handle_that_is_null_stale_made_up_or_of_another_kind_is_an_error() {
    let host = Host::new();
    let stale = host.buffer(&[0]);
    ok!(clReleaseMemObject(stale));
    for handle in [null_mut(), stale, 0xdead_bee0 as *mut c_void, platform()] {
        assert_eq!(cl!(clRetainDevice(handle)), CL_INVALID_DEVICE);
        assert_eq!(cl!(clRetainContext(handle)), CL_INVALID_CONTEXT);
        assert_eq!(cl!(clFinish(handle)), CL_INVALID_COMMAND_QUEUE);
        assert_eq!(cl!(clReleaseMemObject(handle)), CL_INVALID_MEM_OBJECT);
        assert_eq!(cl!(clReleaseProgram(handle)), CL_INVALID_PROGRAM);
        assert_eq!(cl!(clRetainKernel(handle)), CL_INVALID_KERNEL);
        assert_eq!(cl!(clWaitForEvents(1, &handle)), CL_INVALID_EVENT);
        let marker = cl!(clEnqueueMarkerWithWaitList(host.queue, 1, &handle, null_mut()));
        assert_eq!(marker, CL_INVALID_EVENT_WAIT_LIST);
    }
}

#[test]
fn objects_of_different_contexts_do_not_mix() {
    let (host, other) = (Host::new(), Host::new());
    let (buffer, mut word) = (other.buffer(&[0]), 0);
    let read =
        enqueue!(clEnqueueReadBuffer(host.queue, buffer, CL_TRUE, 0, 4, (&raw mut word).cast()));
    assert_eq!(read, CL_INVALID_CONTEXT);
    assert_eq!(host.launch(other.kernel("kernel void k() {}", &[]), &[1], &[]), CL_INVALID_CONTEXT);
    let event = create!(clCreateUserEvent(other.context)).unwrap();
    assert_eq!(
        cl!(clEnqueueMarkerWithWaitList(host.queue, 1, &event, null_mut())),
        CL_INVALID_CONTEXT
    );
}

#[test]
fn an_object_lives_while_others_need_it_and_then_calls_its_destructors_in_reverse() {
    type Log = Mutex<Vec<u8>>;
    unsafe extern "C" fn note<const MARK: u8>(_: *mut c_void, log: *mut c_void) {
        // SAFETY: the test passes its log.
        unsafe { &*log.cast::<Log>() }.lock().unwrap().push(MARK);
    }
    let (host, log) = (Host::new(), Log::default());
    let buffer = host.buffer(&[5]);
    ok!(clSetContextDestructorCallback(host.context, Some(note::<3>), address_of(&log)));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(note::<2>), address_of(&log)));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(note::<1>), address_of(&log)));
    ok!(clReleaseContext(host.context));
    assert_eq!(cl!(clReleaseContext(host.context)), CL_INVALID_CONTEXT);
    assert_eq!(info!(clGetCommandQueueInfo(host.queue, CL_QUEUE_CONTEXT)).handle(), host.context);

    let (gate, mut word) = (create!(clCreateUserEvent(host.context)).unwrap(), 0);
    ok!(clEnqueueReadBuffer(
        host.queue,
        buffer,
        CL_FALSE,
        0,
        4,
        (&raw mut word).cast(),
        1,
        &gate,
        null_mut()
    ));
    ok!(clReleaseMemObject(buffer));
    assert_eq!(*log.lock().unwrap(), []);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(host.queue));
    assert_eq!((word, log.lock().unwrap().clone()), (5, vec![1, 2]));
    ok!(clReleaseEvent(gate));
    ok!(clReleaseCommandQueue(host.queue));
    crate::queues::eventually(|| *log.lock().unwrap() == [1, 2, 3]);
}

#[test]
fn a_query_checks_its_name_and_room() {
    let (host, mut room) = (Host::new(), [0u8; 4]);
    assert_eq!(info!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME)).text(), "lanefold");
    let start = room.as_mut_ptr().cast();
    assert_eq!(
        cl!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, 4, start, null_mut())),
        CL_INVALID_VALUE
    );
    assert_eq!(room, [0; 4]);
    assert_eq!(cl!(clGetDeviceInfo(host.device, 1, 4, start, null_mut())), CL_INVALID_VALUE);
    assert_eq!(
        cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, null_mut(), &mut 0)),
        CL_DEVICE_NOT_FOUND
    );
    assert_eq!(
        cl!(clGetDeviceIDs(platform(), 1 << 20, 0, null_mut(), &mut 0)),
        CL_INVALID_DEVICE_TYPE
    );
}

#[test]
fn what_the_device_advertises_the_compiler_defines() {
    let host = Host::new();
    let extensions = info!(clGetDeviceInfo(host.device, CL_DEVICE_EXTENSIONS)).text();
    let of_api = [
        "cl_ext_cxx_for_opencl",
        "cl_intel_unified_shared_memory",
        "cl_khr_command_buffer",
        "cl_khr_icd",
        "cl_khr_il_program",
        "cl_khr_create_command_queue",
        "cl_khr_extended_versioning",
        "cl_khr_image2d_from_buffer",
    ];
    let records = info!(clGetDeviceInfo(host.device, CL_DEVICE_OPENCL_C_FEATURES)).0;
    let features = records
        .chunks(size_of::<cl_name_version>())
        .map(|record| str::from_utf8(&record[4..]).unwrap().trim_end_matches('\0'));
    let names = extensions.split(' ').filter(|name| !of_api.contains(name)).chain(features);
    let checks: String =
        names.map(|name| format!("#ifndef {name}\n#error {name}\n#endif\n")).collect();
    assert!(checks.contains("cl_khr_fp64") && checks.contains("__opencl_c_generic_address_space"));
    host.build(&checks, "-cl-std=CL3.0");
}

#[test]
fn a_missing_handle_for_an_argument_gives_the_error_of_its_kind() {
    let host = Host::new();
    let text = "kernel void k(read_only image2d_t image, sampler_t sampler, queue_t queue) {}";
    let kernel = host.kernel_of(host.build(text, "-cl-std=CL2.0"), &[]);
    let codes = [CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER, CL_INVALID_DEVICE_QUEUE];
    for (code, index) in codes.into_iter().zip(0..) {
        assert_eq!(cl!(clSetKernelArg(kernel, index, size_of::<cl_mem>(), null())), code);
        assert_eq!(set_arg(kernel, index, null::<c_void>()), code);
        assert_eq!(set_arg(kernel, index, host.context), code);
        assert_eq!(set_arg(kernel, index, 0u8), CL_INVALID_ARG_SIZE);
    }
}
