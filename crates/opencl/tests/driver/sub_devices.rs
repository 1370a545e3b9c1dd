//! Sub-devices, and contexts and programs with several devices. A machine with one core has none.

use std::ffi::c_void;
use std::mem;

use crate::host::*;

const EQUALLY: isize = CL_DEVICE_PARTITION_EQUALLY;
const BY_COUNTS: isize = CL_DEVICE_PARTITION_BY_COUNTS;
const BY_DOMAIN: isize = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
const WRITES_VALUE: &str = "kernel void k(global int* p) { *p = VALUE; }";

fn units(device: cl_device_id) -> isize {
    info!(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS)).get::<cl_uint>() as isize
}

fn divisible_device() -> Option<cl_device_id> {
    Some(Host::new().device).filter(|&device| units(device) > 1)
}

fn divide(device: cl_device_id, properties: &[isize]) -> Result<Vec<cl_device_id>, cl_int> {
    let mut count = 0;
    let code = cl!(clCreateSubDevices(device, properties.as_ptr(), 0, null_mut(), &mut count));
    if code != CL_SUCCESS {
        return Err(code);
    }
    let mut parts = vec![null_mut(); count as usize];
    ok!(clCreateSubDevices(device, properties.as_ptr(), count, parts.as_mut_ptr(), null_mut()));
    Ok(parts)
}

/// One for each device, all in one context.
fn hosts<const N: usize>(devices: [cl_device_id; N]) -> [Host; N] {
    let context = create!(clCreateContext(null(), N as u32, devices.as_ptr(), None, null_mut()));
    devices
        .map(|device| Host { device, context: context.unwrap(), queue: null_mut() }.with_queue(0))
}

/// The processors that the calling thread may use.
fn affinity() -> Vec<usize> {
    // SAFETY: a set may be all zeros, and the size and the numbers are its own.
    unsafe {
        let mut set: libc::cpu_set_t = mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        (0..libc::CPU_SETSIZE as usize).filter(|&it| libc::CPU_ISSET(it, &set)).collect()
    }
}

#[test]
fn a_device_is_divided_equally_and_by_counts() {
    let Some(root) = divisible_device() else { return };
    let all = units(root);
    assert_eq!(divide(root, &[EQUALLY, 1, 0]).unwrap().len() as isize, all);
    let counts = [BY_COUNTS, all - 1, 1, 0, 0];
    let parts = divide(root, &counts).unwrap();
    assert_eq!(Vec::from_iter(parts.iter().map(|&part| units(part))), [all - 1, 1]);
    let ask = |name| info!(clGetDeviceInfo(parts[1], name));
    assert_eq!(ask(CL_DEVICE_PARENT_DEVICE).handle(), root);
    assert_eq!(ask(CL_DEVICE_PARTITION_TYPE).get::<[isize; 5]>(), counts);
    assert_eq!(ask(CL_DEVICE_PARTITION_PROPERTIES).get::<isize>(), 0);
    assert_eq!(divide(parts[1], &[EQUALLY, 1, 0]), Err(CL_INVALID_VALUE));

    for (properties, code) in [
        (&[0][..], CL_INVALID_VALUE),
        (&[EQUALLY, 0, 0], CL_INVALID_VALUE),
        (&[EQUALLY, 1, BY_COUNTS, 1, 0, 0], CL_INVALID_VALUE),
        (&[EQUALLY, all, 0], CL_DEVICE_PARTITION_FAILED),
        (&[EQUALLY, all + 1, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
        (&[BY_COUNTS, all, 1, 0, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
        (&[BY_COUNTS, -1, 0, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
        (&[BY_DOMAIN, 1 << 20, 0], CL_INVALID_VALUE),
    ] {
        assert_eq!(divide(root, properties), Err(code), "{properties:?}");
    }
    let too_little_room =
        cl!(clCreateSubDevices(root, counts.as_ptr(), 1, &mut null_mut(), &mut 0));
    assert_eq!(too_little_room, CL_INVALID_VALUE);
    assert_eq!(cl!(clCreateSubDevices(root, null(), 0, null_mut(), &mut 0)), CL_INVALID_VALUE);
}

#[test]
fn the_parts_of_an_affinity_domain_add_up_to_the_device() {
    let Some(root) = divisible_device() else { return };
    let by_node = [BY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA as isize, 0];
    let nodes = divide(root, &by_node).unwrap();
    assert_eq!(nodes.iter().map(|&node| units(node)).sum::<isize>(), units(root));
    assert!(divide(nodes[0], &by_node).is_err());

    let next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as isize;
    match divide(root, &[BY_DOMAIN, next, 0]) {
        Ok(parts) => {
            let used: [isize; 3] = info!(clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE)).get();
            assert!(parts.len() > 1 && used[1] != next);
            assert_eq!(divide(root, &used).unwrap().len(), parts.len());
        }
        // All units are threads of one core.
        Err(code) => assert_eq!((code, nodes.len()), (CL_DEVICE_PARTITION_FAILED, 1)),
    }
}

#[test]
fn a_sub_device_is_counted_and_lives_while_a_context_needs_it() {
    let Some(root) = divisible_device() else { return };
    let parts = divide(root, &[EQUALLY, 1, 0]).unwrap();
    let references =
        |device| info!(clGetDeviceInfo(device, CL_DEVICE_REFERENCE_COUNT)).get::<u32>();
    [root, parts[0]].into_iter().for_each(|device| ok!(clRetainDevice(device)));
    assert_eq!([root, parts[0], parts[1]].map(references), [1, 2, 1]);
    let [host] = hosts([parts[0]]);
    [parts[0], parts[0], parts[1]].into_iter().for_each(|device| ok!(clReleaseDevice(device)));
    assert_eq!(cl!(clRetainDevice(parts[1])), CL_INVALID_DEVICE);
    assert_eq!(host.result_of(host.build(WRITES_VALUE, "-DVALUE=4")), 4);
    assert_eq!(create!(clCreateCommandQueue(host.context, root, 0)), Err(CL_INVALID_DEVICE));
}

#[test]
fn commands_keep_to_the_processors_of_their_sub_device() {
    unsafe extern "C" fn note(arguments: *mut c_void) {
        // SAFETY: the test passes the address of its list, and waits.
        unsafe { *arguments.cast::<*mut Vec<usize>>().read_unaligned() = affinity() };
    }
    let Some(root) = divisible_device() else { return };
    let (parts, before) = (divide(root, &[EQUALLY, 1, 0]).unwrap(), affinity());
    let [first, second] = hosts([parts[0], parts[1]]).map(|host| {
        let mut seen = Vec::<usize>::new();
        let list = &raw mut seen;
        let (queue, arguments) = (host.queue, address_of(&list));
        let code =
            enqueue!(clEnqueueNativeKernel(queue, Some(note), arguments, 8, 0, null(), null_mut()));
        assert_eq!((code, cl!(clFinish(queue))), (CL_SUCCESS, CL_SUCCESS));
        seen
    });
    assert!(
        !first.is_empty() && first.iter().all(|it| !second.contains(it)),
        "{first:?} {second:?}"
    );
    assert_eq!(affinity(), before);
}

#[test]
fn a_sub_device_of_one_unit_runs_one_group_at_a_time() {
    let Some(root) = divisible_device() else { return };
    let [host] = hosts([divide(root, &[EQUALLY, 1, 0]).unwrap()[0]]);
    let text = "kernel void k(global int* running, global int* most, global uint* out) {
        atomic_max(most, atomic_inc(running) + 1);
        uint hash = get_group_id(0);
        for (int step = 0; step < 200000; step++) hash = hash * hash + step;
        out[get_group_id(0)] = hash;
        atomic_dec(running);
    }";
    let buffers = [host.buffer(&[0]), host.buffer(&[0]), host.buffer(&[0; 256])];
    assert_eq!(host.launch(host.kernel(text, &buffers), &[256], &[1]), CL_SUCCESS);
    assert_eq!(host.read::<i32>(buffers[1]), [1]);
}

#[test]
fn a_program_serves_the_devices_that_it_was_last_built_for() {
    let Some(root) = divisible_device() else { return };
    let parts = divide(root, &[EQUALLY, 1, 0]).unwrap();
    let [one, other, whole] = hosts([parts[0], parts[1], root]);
    let program = one.source(WRITES_VALUE);
    let build = |host: Host, options: &std::ffi::CStr| {
        ok!(clBuildProgram(program, 1, &host.device, options.as_ptr(), None, null_mut()))
    };
    let statuses = || {
        let of = |host: Host| {
            info!(clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BUILD_STATUS))
        };
        [one, other, whole].map(|host| of(host).get::<cl_build_status>())
    };
    build(one, c"-DVALUE=1");
    build(other, c"-DVALUE=1");
    assert_eq!(statuses(), [CL_BUILD_SUCCESS, CL_BUILD_SUCCESS, CL_BUILD_NONE]);
    assert_eq!([one.result_of(program), other.result_of(program)], [1, 1]);
    build(whole, c"-DVALUE=2");
    assert_eq!([whole.result_of(program), one.result_of(program)], [2, 2]);
    build(other, c"-DVALUE=3");
    assert_eq!(statuses(), [CL_BUILD_NONE, CL_BUILD_SUCCESS, CL_BUILD_NONE]);
    let kernel = one.kernel_of(program, &[one.buffer(&[0])]);
    assert_eq!(one.launch(kernel, &[1], &[]), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_eq!(other.result_of(program), 3);
    let of_no_device = cl!(clGetKernelWorkGroupInfo(
        kernel,
        null_mut(),
        CL_KERNEL_WORK_GROUP_SIZE,
        0,
        null_mut(),
        &mut 0
    ));
    assert_eq!(of_no_device, CL_INVALID_DEVICE);
}

#[test]
fn a_program_has_a_binary_for_each_device() {
    let Some(root) = divisible_device() else { return };
    let devices = [divide(root, &[EQUALLY, 1, 0]).unwrap()[0], root];
    let [part, whole] = hosts(devices);
    let listed = info!(clGetContextInfo(part.context, CL_CONTEXT_DEVICES));
    assert_eq!(listed.get::<[usize; 2]>(), devices.map(|device| device as usize));
    let binaries_for = |options| {
        let program = part.build(WRITES_VALUE, options);
        let sizes: [usize; 2] = info!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES)).get();
        let mut binaries = sizes.map(|size| vec![0u8; size]);
        let mut starts = binaries.each_mut().map(|binary| binary.as_mut_ptr());
        ok!(clGetProgramInfo(program, CL_PROGRAM_BINARIES, 16, starts.as_mut_ptr().cast(), &mut 0));
        binaries
    };
    let load = |binaries: [&Vec<u8>; 2]| {
        let (sizes, mut starts) = (binaries.map(Vec::len), binaries.map(|it| it.as_ptr()));
        let (devices, sizes, starts) = (devices.as_ptr(), sizes.as_ptr(), starts.as_mut_ptr());
        create!(clCreateProgramWithBinary(part.context, 2, devices, sizes, starts, null_mut()))
    };
    let (five, six) = (binaries_for("-DVALUE=5"), binaries_for("-DVALUE=6"));
    let program = load(five.each_ref()).unwrap();
    assert_eq!([part.result_of(program), whole.result_of(program)], [5, 5]);
    assert_eq!(load([&five[0], &six[1]]), Err(CL_INVALID_BINARY));
}

#[test]
fn each_device_has_its_own_program_scope_variables() {
    let Some(root) = divisible_device() else { return };
    let [part, whole] = hosts([divide(root, &[EQUALLY, 1, 0]).unwrap()[0], root]);
    let text = "global int count = 10; kernel void k(global int* p) { *p = ++count; }";
    let program = part.build(text, "-cl-std=CL2.0");
    assert_eq!(
        [part, part, whole, part, whole].map(|it| it.result_of(program)),
        [11, 12, 11, 13, 12]
    );
}
