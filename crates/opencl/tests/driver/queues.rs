//! The order of commands, events, callbacks and threads.

use std::ffi::c_void;
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::host::*;

/// Appends a digit, so the result tells the order.
const APPEND: &str = "kernel void k(global int* p, int digit) { *p = *p * 10 + digit; }";
const COUNT: &str = "kernel void k(global int* p) { p[get_global_id(0)]++; }";

pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn status(event: cl_event) -> cl_int {
    info!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS)).get()
}

pub fn gate(host: &Host) -> cl_event {
    create!(clCreateUserEvent(host.context)).unwrap()
}

fn append(host: &Host, kernel: cl_kernel, digit: i32, after: &[cl_event]) -> cl_event {
    let (list, mut event) = (if after.is_empty() { null() } else { after.as_ptr() }, null_mut());
    set_arg(kernel, 1, digit);
    ok!(clEnqueueTask(host.queue, kernel, after.len() as u32, list, &mut event));
    event
}

#[test]
fn an_in_order_queue_waits_behind_its_first_command() {
    let host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), gate(&host));
    let kernel = host.kernel(APPEND, &[buffer]);
    append(&host, kernel, 1, &[gate]);
    let last = append(&host, kernel, 2, &[]);
    ok!(clFlush(host.queue));
    assert_eq!((host.with_queue(0).read::<i32>(buffer)[0], status(last)), (0, CL_SUBMITTED));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(cl!(clSetUserEventStatus(gate, CL_COMPLETE)), CL_INVALID_OPERATION);
    assert_eq!(cl!(clSetUserEventStatus(last, CL_COMPLETE)), CL_INVALID_EVENT);
    assert_eq!(host.read::<i32>(buffer), [12]);
}

#[test]
fn an_out_of_order_queue_passes_a_waiting_command_and_a_marker_but_not_a_barrier() {
    let host = Host::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (buffer, gate, mut marker) = (host.buffer(&[0]), gate(&host), null_mut());
    let kernel = host.kernel(APPEND, &[buffer]);
    append(&host, kernel, 2, &[gate]);
    ok!(clEnqueueMarker(host.queue, &mut marker));
    let passing = append(&host, kernel, 1, &[]);
    ok!(clEnqueueBarrier(host.queue));
    let held = append(&host, kernel, 3, &[]);
    ok!(clWaitForEvents(1, &passing));
    assert_eq!([status(marker), status(held)], [CL_SUBMITTED; 2]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(host.queue));
    assert_eq!((host.read::<i32>(buffer)[0], status(marker)), (123, CL_COMPLETE));
}

#[test]
fn queues_wait_for_each_other_and_run_with_nobody_waiting() {
    let (host, mut last) = (Host::new(), Vec::new());
    let (other, buffer, gate) = (host.with_queue(0), host.buffer(&[0]), gate(&host));
    let kernel = host.kernel(APPEND, &[buffer]);
    last.push(gate);
    for digit in 1..=8 {
        last[0] = append(if digit % 2 == 0 { &host } else { &other }, kernel, digit, &last);
    }
    ok!(clReleaseCommandQueue(other.queue));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    eventually(|| status(last[0]) == CL_COMPLETE);
    assert_eq!(host.read::<i32>(buffer), [12345678]);
}

#[test]
fn a_failure_spreads_along_wait_lists_however_long_and_no_further() {
    let host = Host::new();
    let (buffer, gate) = (host.buffer(&[0]), gate(&host));
    let kernel = host.kernel(APPEND, &[buffer]);
    let last = (0..20_000).fold(gate, |before, _| append(&host, kernel, 1, &[before]));
    append(&host, kernel, 7, &[]);
    ok!(clSetUserEventStatus(gate, -5));
    assert_eq!(cl!(clWaitForEvents(1, &last)), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    let read = cl!(clEnqueueReadBuffer(
        host.queue,
        buffer,
        CL_TRUE,
        0,
        4,
        address_of(&0),
        1,
        &last,
        null_mut()
    ));
    assert_eq!(read, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_eq!(host.read::<i32>(buffer), [7]);
}

#[test]
fn callbacks_come_in_order_before_a_wait_ends_and_may_use_the_queue() {
    struct Seen(Host, cl_mem, Mutex<Vec<i32>>);
    unsafe extern "C" fn note(_: cl_event, status: cl_int, seen: *mut c_void) {
        // SAFETY: the test passes this.
        let Seen(host, buffer, seen) = unsafe { &*seen.cast() };
        let mark = if status == CL_COMPLETE { host.read(*buffer)[0] } else { status };
        seen.lock().unwrap().push(mark);
    }
    let host = Host::new();
    let (seen, gate) = (Seen(host, host.buffer(&[0]), Mutex::default()), gate(&host));
    let event = append(&host, host.kernel(APPEND, &[seen.1]), 9, &[gate]);
    for trigger in [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED] {
        ok!(clSetEventCallback(event, trigger, Some(note), address_of(&seen)));
    }
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clWaitForEvents(1, &event));
    assert_eq!(*seen.2.lock().unwrap(), [CL_SUBMITTED, CL_RUNNING, 9]);
}

#[test]
fn profiling_needs_its_property_and_an_ended_command() {
    let plain = Host::new();
    let (timed, gate) = (plain.with_queue(CL_QUEUE_PROFILING_ENABLE), gate(&plain));
    let kernel = plain.kernel(APPEND, &[plain.buffer(&[0])]);
    let events = [append(&plain, kernel, 0, &[]), append(&timed, kernel, 0, &[gate])];
    ok!(clFinish(plain.queue));
    for event in [gate, events[0], events[1]] {
        let status =
            cl!(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, null_mut(), &mut 0));
        assert_eq!(status, CL_PROFILING_INFO_NOT_AVAILABLE);
    }
    let mut opened = 0;
    ok!(clGetHostTimer(plain.device, &mut opened));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(timed.queue));
    let time = |name| info!(clGetEventProfilingInfo(events[1], name)).get::<u64>();
    let (start, end) = (time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
    assert!(
        [time(CL_PROFILING_COMMAND_QUEUED), time(CL_PROFILING_COMMAND_SUBMIT), opened, start, end]
            .is_sorted()
    );
    assert!(start < end);
}

#[test]
fn many_threads_share_queues_and_a_program_and_build_their_own() {
    const ROUNDS: i32 = 1500;
    let host = Host::new();
    let (program, shared) = (host.build(COUNT, "") as usize, host.buffer(&[0; 1024]) as usize);
    thread::scope(|scope| {
        for number in 0..6 {
            let small = thread::Builder::new().stack_size(128 << 10);
            let work = move || {
                let (own, buffer) = (host.with_queue(0), host.buffer(&[0; 1024]));
                let kernels = [shared as cl_mem, buffer]
                    .map(|it| host.kernel_of(program as cl_program, &[it]));
                for round in 0..ROUNDS {
                    assert_eq!(host.launch(kernels[0], &[1024], &[16 << (number % 3)]), CL_SUCCESS);
                    assert_eq!(own.launch(kernels[1], &[1024], &[]), CL_SUCCESS);
                    match round % 7 {
                        0 => ok!(clFinish(host.queue)),
                        1 => ok!(clFlush(own.queue)),
                        2 => assert_eq!(own.read::<i32>(buffer)[1023], round + 1),
                        _ => {}
                    }
                }
                let text = format!("kernel void k(global int* p) {{ *p = {number}; }}");
                assert_eq!(own.result_of(own.build(&text, "")), number);
            };
            small.spawn_scoped(scope, work).unwrap();
        }
    });
    assert_eq!(host.read::<i32>(shared as cl_mem), [6 * ROUNDS; 1024]);
}

#[test]
fn a_native_kernel_gets_addresses_for_its_buffers() {
    #[repr(C)]
    struct Arguments(i32, *mut c_void);
    unsafe extern "C" fn store(arguments: *mut c_void) {
        // SAFETY: the driver passes a copy of the test's arguments.
        unsafe {
            let Arguments(value, place) = arguments.cast::<Arguments>().read();
            *place.cast() = value;
        }
    }
    let host = Host::new();
    let arguments = Arguments(8, host.buffer(&[0]));
    let (start, mut place) = (address_of(&arguments), address_of(&arguments.1).cast_const());
    assert_eq!(
        enqueue!(clEnqueueNativeKernel(
            host.queue,
            Some(store),
            start,
            16,
            1,
            &arguments.1,
            &mut place
        )),
        CL_SUCCESS
    );
    assert_eq!(host.read::<i32>(arguments.1), [8]);
}

#[test]
fn a_long_backlog_runs_no_callback_within_an_enqueue() {
    unsafe extern "C" fn count(_: cl_event, _: cl_int, ended: *mut c_void) {
        // SAFETY: the test passes its counter.
        *unsafe { &*ended.cast::<Mutex<u32>>() }.lock().unwrap() += 1;
    }
    let (host, ended) = (Host::new(), Mutex::new(0u32));
    let kernel = host.kernel(APPEND, &[host.buffer(&[0])]);
    let held = ended.lock().unwrap();
    for _ in 0..5000 {
        // An event that has ended would call back at once.
        let gate = gate(&host);
        let last = append(&host, kernel, 0, &[gate]);
        ok!(clSetEventCallback(last, CL_COMPLETE, Some(count), address_of(&ended)));
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    drop(held);
    ok!(clFinish(host.queue));
    assert_eq!(*ended.lock().unwrap(), 5000);
}

#[test]
fn a_thread_may_launch_from_its_last_destructor() {
    struct Last(Host, cl_program, std::sync::mpsc::Sender<i32>);
    impl Drop for Last {
        fn drop(&mut self) {
            self.2.send(self.0.result_of(self.1)).unwrap();
        }
    }
    thread_local!(static LAST: std::cell::Cell<Option<Last>> = const { std::cell::Cell::new(None) });
    let (host, (sender, receiver)) = (Host::new(), std::sync::mpsc::channel());
    thread::spawn(move || {
        let program = host.build(COUNT, "");
        LAST.set(Some(Last(host, program, sender)));
        (0..20).for_each(|_| _ = host.result_of(program));
    });
    assert_eq!(receiver.recv(), Ok(1));
}

/// Makes each kind of blocking call from a callback, and notes the codes.
struct Blocker {
    host: Host,
    buffer: cl_mem,
    /// A command that follows the callback's own.
    later: OnceLock<usize>,
    codes: Mutex<Vec<cl_int>>,
}

impl Blocker {
    /// Lets `enqueue` add a command behind a gate, and returns the codes once that has run.
    fn codes(host: Host, enqueue: impl FnOnce(cl_event, *mut c_void)) -> Vec<cl_int> {
        let (later, codes) = Default::default();
        let blocker = Blocker { host, buffer: host.buffer(&[0]), later, codes };
        let (gate, mut marker, mut later) = (gate(&host), null_mut(), null_mut());
        enqueue(gate, address_of(&blocker));
        ok!(clEnqueueMarker(host.queue, &mut marker));
        ok!(clEnqueueMarkerWithWaitList(host.queue, 1, &marker, &mut later));
        blocker.later.set(later as usize).unwrap();
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
        eventually(|| !blocker.codes.lock().unwrap().is_empty());
        ok!(clFinish(host.queue));
        blocker.codes.into_inner().unwrap()
    }

    /// # Safety
    /// `blocker` must be the address of one.
    unsafe fn block(blocker: *mut c_void) {
        // SAFETY: the caller's promise.
        let Blocker { host, buffer, later, codes } = unsafe { &*blocker.cast() };
        let (later, mut word) = (*later.wait() as cl_event, 0);
        let (other, word) = (host.with_queue(0).queue, (&raw mut word).cast());
        *codes.lock().unwrap() = vec![
            cl!(clFinish(host.queue)),
            cl!(clWaitForEvents(1, &later)),
            cl!(clEnqueueReadBuffer(other, *buffer, CL_TRUE, 0, 4, word, 1, &later, null_mut())),
            enqueue!(clEnqueueReadBuffer(other, *buffer, CL_TRUE, 0, 4, word)),
        ];
    }
}

#[test]
fn a_command_that_would_wait_for_itself_gets_an_error() {
    unsafe extern "C" fn as_kernel(arguments: *mut c_void) {
        // SAFETY: the driver passes a copy of the blocker's address.
        unsafe { Blocker::block(arguments.cast::<*mut c_void>().read_unaligned()) }
    }
    unsafe extern "C" fn as_callback(_: cl_event, _: cl_int, blocker: *mut c_void) {
        // SAFETY: the test passes this.
        unsafe { Blocker::block(blocker) }
    }
    let expected = [CL_INVALID_OPERATION, CL_INVALID_OPERATION, CL_INVALID_OPERATION, CL_SUCCESS];
    for properties in [0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE] {
        let host = Host::new().with_queue(properties);
        let native = |gate: cl_event, blocker| {
            let (start, none) = (address_of(&blocker), null_mut());
            ok!(clEnqueueNativeKernel(
                host.queue,
                Some(as_kernel),
                start,
                8,
                0,
                null(),
                null_mut(),
                1,
                &gate,
                none
            ));
        };
        let running = |gate, blocker| {
            let event = append(&host, host.kernel(APPEND, &[host.buffer(&[0])]), 1, &[gate]);
            ok!(clSetEventCallback(event, CL_RUNNING, Some(as_callback), blocker));
        };
        assert_eq!(Blocker::codes(host, native), expected);
        assert_eq!(Blocker::codes(host, running), expected);
    }
}

#[test]
fn a_callback_may_wait_through_another_queue_for_a_command_of_its_own() {
    struct Reader(Host, cl_mem, cl_event, OnceLock<i32>);
    unsafe extern "C" fn read(_: cl_event, _: cl_int, reader: *mut c_void) {
        // SAFETY: the test passes this.
        let Reader(other, buffer, second, seen) = unsafe { &*reader.cast() };
        ok!(clEnqueueBarrierWithWaitList(other.queue, 1, second, null_mut()));
        seen.set(other.read(*buffer)[0]).unwrap();
    }
    for properties in [0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE] {
        let host = Host::new().with_queue(properties);
        let (buffer, gate) = (host.buffer(&[0]), gate(&host));
        let kernel = host.kernel(APPEND, &[buffer]);
        let first = append(&host, kernel, 1, &[gate]);
        let second = append(&host, kernel, 2, &[first]);
        let reader = Reader(host.with_queue(0), buffer, second, OnceLock::new());
        ok!(clSetEventCallback(first, CL_COMPLETE, Some(read), address_of(&reader)));
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
        eventually(|| reader.3.get().is_some());
        ok!(clFinish(host.queue));
        assert_eq!(reader.3.get(), Some(&12));
    }
}

#[test]
fn a_destructor_may_wait_for_the_queue_whose_command_held_the_buffer() {
    unsafe extern "C" fn block(_: cl_mem, blocker: *mut c_void) {
        // SAFETY: the test passes this.
        unsafe { Blocker::block(blocker) }
    }
    let host = Host::new();
    let codes = Blocker::codes(host, |gate, blocker| {
        let buffer = host.buffer(&[0]);
        append(&host, host.kernel(APPEND, &[buffer]), 1, &[gate]);
        ok!(clSetMemObjectDestructorCallback(buffer, Some(block), blocker));
        ok!(clReleaseMemObject(buffer));
    });
    assert_eq!(codes, [CL_SUCCESS; 4]);
}
