//! Pipes.

use crate::host::*;

fn pipe(host: &Host, packet_bytes: u32, capacity: u32) -> cl_mem {
    create!(clCreatePipe(host.context, 0, packet_bytes, capacity, null())).unwrap()
}

fn kernel(host: &Host, text: &str, arguments: &[cl_mem]) -> cl_kernel {
    host.kernel_of(host.build(text, "-cl-std=CL3.0"), arguments)
}

#[test]
fn a_pipe_is_a_memory_object_of_its_own_kind() {
    let host = Host::new();
    for (flags, packet_bytes, capacity, code) in [
        (CL_MEM_READ_ONLY, 4, 4, CL_INVALID_VALUE),
        (0, 0, 4, CL_INVALID_PIPE_SIZE),
        (0, u32::MAX, 4, CL_INVALID_PIPE_SIZE),
        (0, 4, 0, CL_INVALID_PIPE_SIZE),
        (0, 64 << 10, u32::MAX, CL_MEM_OBJECT_ALLOCATION_FAILURE),
    ] {
        let made = create!(clCreatePipe(host.context, flags, packet_bytes, capacity, null()));
        assert_eq!(made, Err(code));
    }
    let (pipe, buffer) = (pipe(&host, 12, 5), host.buffer(&[0]));
    let ask = |name| info!(clGetPipeInfo(pipe, name));
    assert_eq!([CL_PIPE_PACKET_SIZE, CL_PIPE_MAX_PACKETS].map(|it| ask(it).get::<u32>()), [12, 5]);
    assert!(ask(CL_PIPE_PROPERTIES).0.is_empty());
    assert_eq!(info!(clGetMemObjectInfo(pipe, CL_MEM_TYPE)).get::<u32>(), CL_MEM_OBJECT_PIPE);
    for other in [buffer, null_mut()] {
        let code = cl!(clGetPipeInfo(other, CL_PIPE_MAX_PACKETS, 0, null_mut(), &mut 0));
        assert_eq!(code, CL_INVALID_MEM_OBJECT);
    }
    let fill = enqueue!(clEnqueueFillBuffer(host.queue, pipe, address_of(&0), 4, 0, 4));
    assert_eq!(fill, CL_INVALID_MEM_OBJECT);

    let text = "kernel void k(read_only pipe int in, global int* out) {}";
    let kernel = host.kernel_of(host.build(text, "-cl-std=CL2.0 -cl-kernel-arg-info"), &[]);
    assert_eq!([set_arg(kernel, 0, buffer), set_arg(kernel, 1, pipe)], [CL_INVALID_MEM_OBJECT; 2]);
    let qualifier: u64 = info!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER)).get();
    assert_eq!(qualifier, CL_KERNEL_ARG_TYPE_PIPE.into());
}

#[test]
fn each_packet_arrives_once_and_a_full_or_empty_pipe_refuses() {
    let host = Host::new();
    let (pipe, tally) = (pipe(&host, 12, 1000), host.buffer(&[0; 1201]));
    let packet = "typedef struct { int id; char text[7]; } Packet;";
    let send = "kernel void k(write_only pipe Packet out, global int* tally) {
        int id = get_global_id(0);
        Packet packet = {id, {[6] = id}};
        if (write_pipe(out, &packet) == 0) tally[id]++;
    }";
    let receive = "kernel void k(read_only pipe Packet in, global int* tally) {
        Packet packet;
        if (read_pipe(in, &packet) < 0) atomic_inc(&tally[1200]);
        else if (packet.text[6] == (char)packet.id) atomic_dec(&tally[packet.id]);
    }";
    let [send, receive] =
        [send, receive].map(|it| kernel(&host, &[packet, it].concat(), &[pipe, tally]));
    // The second time, the ring wraps around.
    for (sent, refused) in [(700, 400), (1200, 500)] {
        assert_eq!(host.launch(send, &[sent], &[100]), CL_SUCCESS);
        assert_eq!(host.read::<i32>(tally)[..1200].iter().sum::<i32>() as usize, sent.min(1000));
        assert_eq!(host.launch(receive, &[1100], &[100]), CL_SUCCESS);
        assert_eq!(host.read::<i32>(tally), [vec![0; 1200], vec![refused]].concat());
    }
}

#[test]
fn reservations_keep_their_order_whatever_the_order_of_commits() {
    let host = Host::new();
    let (pipe, out) = (pipe(&host, 4, 6), host.buffer(&[0; 10]));
    let send = "kernel void k(write_only pipe int to, global int* out) {
        reserve_id_t first = reserve_write_pipe(to, 2), second = reserve_write_pipe(to, 3);
        out[5] = is_valid_reserve_id(reserve_write_pipe(to, 2)) + is_valid_reserve_id(CLK_NULL_RESERVE_ID);
        for (int value = 5; value > 0; value--)
            write_pipe(to, value > 2 ? second : first, value > 2 ? value - 3 : value - 1, &value);
        commit_write_pipe(to, second);
        commit_write_pipe(to, first);
        out[6] = get_pipe_num_packets(to);
    }";
    let receive = "kernel void k(read_only pipe int from, global int* out) {
        out[7] = is_valid_reserve_id(reserve_read_pipe(from, 6));
        reserve_id_t all = reserve_read_pipe(from, 5);
        for (int index = 0; index < 5; index++) read_pipe(from, all, index, out + index);
        commit_read_pipe(from, all);
        out[8] = get_pipe_num_packets(from);
        out[9] = get_pipe_max_packets(from);
    }";
    let kernels = [send, receive].map(|text| kernel(&host, text, &[pipe, out]));
    for _ in 0..2 {
        assert_eq!(kernels.map(|kernel| host.launch(kernel, &[1], &[])), [CL_SUCCESS; 2]);
        assert_eq!(host.read::<i32>(out), [1, 2, 3, 4, 5, 0, 5, 0, 0, 6]);
    }
}

#[test]
fn groups_and_sub_groups_reserve_together() {
    let host = Host::new();
    let send = "kernel void k(write_only pipe int to) {
        reserve_id_t id = SCOPE_reserve_write_pipe(to, COUNT);
        int value = get_global_id(0);
        write_pipe(to, id, value % COUNT, &value);
        SCOPE_commit_write_pipe(to, id);
    }";
    let receive = "kernel void k(read_only pipe int from, global int* out) {
        reserve_id_t id = SCOPE_reserve_read_pipe(from, COUNT);
        read_pipe(from, id, get_global_id(0) % COUNT, out + get_global_id(0));
        SCOPE_commit_read_pipe(from, id);
    }";
    for (scope, count) in [("work_group", 64), ("sub_group", 32)] {
        let (pipe, out) = (pipe(&host, 4, 4100), host.buffer(&[0; 4096]));
        let text = |text: &str| text.replace("SCOPE", scope).replace("COUNT", &count.to_string());
        let kernels =
            [kernel(&host, &text(send), &[pipe]), kernel(&host, &text(receive), &[pipe, out])];
        for _ in 0..2 {
            assert_eq!(kernels.map(|kernel| host.launch(kernel, &[4096], &[64])), [CL_SUCCESS; 2]);
            let received = host.read::<i32>(out);
            let mut runs = Vec::from_iter(received.chunks(count));
            runs.sort();
            assert_eq!(runs.concat(), Vec::from_iter(0..4096), "{scope}");
        }
    }
}

#[test]
fn kernels_of_two_queues_stream_through_a_small_pipe() {
    let host = Host::new();
    let (other, pipe, out) = (host.with_queue(0), pipe(&host, 4, 100), host.buffer(&[0; 1000]));
    let send = "kernel void k(write_only pipe int to) {
        for (int value = 0; value < 1000; value++) while (write_pipe(to, &value) != 0) {}
    }";
    let receive = "kernel void k(read_only pipe int from, global int* out) {
        for (int index = 0; index < 1000; index++) while (read_pipe(from, out + index) != 0) {}
    }";
    let (send, receive) = (kernel(&host, send, &[pipe]), kernel(&host, receive, &[pipe, out]));
    assert_eq!([other.launch(send, &[1], &[]), host.launch(receive, &[1], &[])], [CL_SUCCESS; 2]);
    assert_eq!(host.read::<i32>(out), Vec::from_iter(0..1000));
}

#[test]
fn packets_that_are_larger_than_the_pipe_was_made_for_are_refused() {
    let host = Host::new();
    let text = "kernel void k(write_only pipe long to, global long* p) { *p = write_pipe(to, p); }";
    let out = host.buffer(&[7i64]);
    let kernel = kernel(&host, text, &[pipe(&host, 4, 8), out]);
    assert_eq!((host.launch(kernel, &[1], &[]), host.read(out)), (CL_SUCCESS, vec![-1i64]));
}
