//! Command buffers.

use crate::host::*;
use crate::queues::{gate, status};

const APPEND: &str = "kernel void k(global int* p, int digit) { *p = *p * 10 + digit; }";

/// Records a command that has no properties and waits for no sync point.
macro_rules! record {
    (<$type:ident>($commands:expr, $($argument:expr),*)) => {
        ok!(<$type>($commands, null_mut(), null(), $($argument,)* 0, null(), null_mut(), null_mut()))
    };
}

fn start(host: &Host) -> cl_command_buffer_khr {
    create!(<clCreateCommandBufferKHR_t>(1, &host.queue, null())).unwrap()
}

fn record_task(commands: cl_command_buffer_khr, kernel: cl_kernel) {
    record!(<clCommandNDRangeKernelKHR_t>(commands, kernel, 1, null(), &1, null()));
}

fn replay(commands: cl_command_buffer_khr) -> cl_int {
    enqueue!(<clEnqueueCommandBufferKHR_t>(0, null_mut(), commands))
}

#[test]
fn launches_keep_their_arguments_and_order_and_outlive_their_objects() {
    let host = Host::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (commands, number) = (start(&host), host.buffer(&[0]));
    let kernel = host.kernel(APPEND, &[number]);
    for digit in [4, 7] {
        set_arg(kernel, 1, digit);
        record_task(commands, kernel);
    }
    ok!(<clFinalizeCommandBufferKHR_t>(commands));
    ok!(clReleaseKernel(kernel));

    let mut other = host.with_queue(CL_QUEUE_PROFILING_ENABLE);
    let (gate, mut event) = (gate(&host), null_mut());
    for _ in 0..3 {
        ok!(<clEnqueueCommandBufferKHR_t>(1, &mut other.queue, commands, 1, &gate, &mut event));
    }
    ok!(<clReleaseCommandBufferKHR_t>(commands));
    assert_eq!((host.read::<i32>(number)[0], status(event)), (0, CL_SUBMITTED));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(other.read::<i32>(number), [474747]);
    let kind: cl_command_type = info!(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE)).get();
    assert_eq!(kind, CL_COMMAND_COMMAND_BUFFER_KHR);
    let time = |name| info!(clGetEventProfilingInfo(event, name)).get::<u64>();
    assert!(time(CL_PROFILING_COMMAND_START) < time(CL_PROFILING_COMMAND_END));
}

#[test]
fn every_kind_of_copy_and_fill_is_replayed() {
    let host = Host::new();
    let (commands, [a, b]) = (start(&host), [host.buffer(&[0; 4]), host.buffer(&[0; 4])]);
    let format =
        cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_SIGNED_INT32 };
    let [first, second] = [(); 2]
        .map(|()| create!(clCreateImage2D(host.context, 0, &format, 4, 1, 0, null_mut())).unwrap());
    let places = [[0, 0, 0], [1, 0, 0], [4, 0, 0], [1, 1, 1], [4, 1, 1]];
    let [origin, next_pixel, next_word, one, four] = places.each_ref().map(|it| it.as_ptr());
    let mut words = [[0i32; 2]; 2];
    let [source, target] = words.each_mut().map(|it| it.as_mut_ptr().cast());

    record!(<clCommandFillBufferKHR_t>(commands, a, address_of(&1), 4, 0, 4));
    record!(<clCommandCopyBufferKHR_t>(commands, a, a, 0, 12, 4));
    record!(<clCommandCopyBufferToImageKHR_t>(commands, a, first, 0, origin, four));
    record!(<clCommandFillImageKHR_t>(commands, first, address_of(&[2; 4]), next_pixel, one));
    record!(<clCommandCopyImageKHR_t>(commands, first, second, origin, origin, four));
    record!(<clCommandCopyImageToBufferKHR_t>(commands, second, b, origin, four, 0));
    record!(<clCommandCopyBufferRectKHR_t>(commands, b, a, next_word, origin, four, 0, 0, 0, 0));
    record!(<clCommandSVMMemFillKHR_t>(commands, source, address_of(&3), 4, 8));
    record!(<clCommandSVMMemcpyKHR_t>(commands, target, source, 4));
    ok!(<clFinalizeCommandBufferKHR_t>(commands));
    assert_eq!([replay(commands), replay(commands)], [CL_SUCCESS; 2]);
    assert_eq!([a, b].map(|it| host.read::<i32>(it)), [[2, 0, 0, 1], [1, 2, 0, 1]]);
    assert_eq!(words, [[3, 3], [3, 0]]);
}

#[test]
fn a_recorded_kernel_may_enqueue_blocks_and_its_failure_ends_the_replay() {
    let host = Host::new();
    let on_device =
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let list = [CL_QUEUE_PROPERTIES.into(), on_device, 0];
    create!(clCreateCommandQueueWithProperties(host.context, host.device, list.as_ptr())).unwrap();
    let text = "kernel void k(global int* p) {
        if (*p == 3) __builtin_trap();
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ ++*p; });
    }";
    let (commands, [count, number]) = (start(&host), [host.buffer(&[0]), host.buffer(&[0])]);
    let append = host.kernel(APPEND, &[number]);
    set_arg(append, 1, 5);
    let counter = host.kernel_of(host.build(text, "-cl-std=CL2.0"), &[count]);
    [counter, counter, append].into_iter().for_each(|kernel| record_task(commands, kernel));
    ok!(<clFinalizeCommandBufferKHR_t>(commands));
    assert_eq!([replay(commands), replay(commands)], [CL_SUCCESS; 2]);
    assert_eq!(cl!(clFinish(host.queue)), CL_OUT_OF_RESOURCES);
    assert_eq!([count, number].map(|it| host.read::<i32>(it)[0]), [3, 5]);
}

#[test]
fn states_sync_points_and_queues_are_checked() {
    let (host, mut stranger) = (Host::new(), Host::new());
    let create = |count, flags| {
        let properties = [CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0];
        create!(<clCreateCommandBufferKHR_t>(count, &host.queue, properties.as_ptr()))
    };
    let refused = [create(2, 0), create(1, 1 << 40), create(1, 2)];
    assert_eq!(refused, [CL_INVALID_VALUE, CL_INVALID_VALUE, CL_INVALID_PROPERTY].map(Err));
    let commands = create(1, 0).unwrap();
    let ask = |name| info!(<clGetCommandBufferInfoKHR_t>(commands, name));
    assert_eq!(ask(CL_COMMAND_BUFFER_QUEUES_KHR).handle(), host.queue);
    assert_eq!(ask(CL_COMMAND_BUFFER_CONTEXT_KHR).handle(), host.context);
    assert_eq!(ask(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR).0.len(), 24);

    let barrier = |queue, property: u64, awaited: Option<u32>, mutable| {
        let (list, mut own) = (awaited.as_ref().map_or(null(), std::ptr::from_ref), 0);
        let count = awaited.iter().len() as u32;
        match cl!(<clCommandBarrierWithWaitListKHR_t>(commands, queue, &property, count, list, &mut own, mutable))
        {
            CL_SUCCESS => Ok(own),
            code => Err(code),
        }
    };
    let first = barrier(null_mut(), 0, None, null_mut()).unwrap();
    let second = barrier(null_mut(), 0, Some(first), null_mut()).unwrap();
    let unknown = Some(first.max(second) + 1);
    assert_eq!(
        barrier(null_mut(), 0, unknown, null_mut()),
        Err(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)
    );
    assert_eq!(barrier(host.queue, 0, None, null_mut()), Err(CL_INVALID_COMMAND_QUEUE));
    assert_eq!(barrier(null_mut(), 1, None, null_mut()), Err(CL_INVALID_VALUE));
    assert_eq!(barrier(null_mut(), 0, None, &mut null_mut()), Err(CL_INVALID_VALUE));

    let state = || ask(CL_COMMAND_BUFFER_STATE_KHR).get::<u32>();
    assert_eq!(
        (state(), replay(commands)),
        (CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION)
    );
    ok!(<clFinalizeCommandBufferKHR_t>(commands));
    assert_eq!((state(), replay(commands)), (CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR, CL_SUCCESS));
    assert_eq!(cl!(<clFinalizeCommandBufferKHR_t>(commands)), CL_INVALID_OPERATION);
    assert_eq!(barrier(null_mut(), 0, None, null_mut()), Err(CL_INVALID_OPERATION));
    let mut elsewhere =
        |count| enqueue!(<clEnqueueCommandBufferKHR_t>(count, &mut stranger.queue, commands));
    assert_eq!([elsewhere(0), elsewhere(1)], [CL_INVALID_VALUE, CL_INVALID_CONTEXT]);
    ok!(<clReleaseCommandBufferKHR_t>(commands));
    assert_eq!(replay(commands), CL_INVALID_COMMAND_BUFFER_KHR);
}
