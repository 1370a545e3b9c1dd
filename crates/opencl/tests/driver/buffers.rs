//! Buffers, their parts, and moving their bytes.

use crate::host::*;

fn iota(count: usize) -> Vec<u8> {
    (0..count).map(|at| (at % 251) as u8).collect()
}

fn part(buffer: cl_mem, flags: cl_mem_flags, region: [usize; 2]) -> Result<cl_mem, cl_int> {
    create!(clCreateSubBuffer(buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, region.as_ptr().cast()))
}

#[test]
fn creating_checks_flags_size_and_pointer() {
    let (host, word) = (Host::new(), 0);
    for (flags, size, pointer, error) in [
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, null_mut(), CL_INVALID_VALUE),
        (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, address_of(&word), CL_INVALID_VALUE),
        (1 << 40, 4, null_mut(), CL_INVALID_VALUE),
        (0, 0, null_mut(), CL_INVALID_BUFFER_SIZE),
        (0, usize::MAX, null_mut(), CL_INVALID_BUFFER_SIZE),
        (CL_MEM_COPY_HOST_PTR, 4, null_mut(), CL_INVALID_HOST_PTR),
        (0, 4, address_of(&word), CL_INVALID_HOST_PTR),
    ] {
        assert_eq!(create!(clCreateBuffer(host.context, flags, size, pointer)), Err(error));
    }
    let properties = [1, 1, 0];
    assert_eq!(
        create!(clCreateBufferWithProperties(host.context, properties.as_ptr(), 0, 4, null_mut())),
        Err(CL_INVALID_PROPERTY)
    );
}

#[test]
fn a_sub_buffer_shares_bytes_and_cannot_gain_rights() {
    let host = Host::new();
    let whole = host.buffer(&[0; 128]);
    let middle = part(whole, 0, [128, 128]).unwrap();
    let kernel =
        host.kernel("kernel void k(global int* p) { p[get_global_id(0)] = 1; }", &[middle]);
    assert_eq!(host.launch(kernel, &[32], &[]), CL_SUCCESS);
    assert_eq!(
        host.read::<i32>(whole),
        (0..128).map(|at| i32::from((32..64).contains(&at))).collect::<Vec<_>>()
    );

    assert_eq!(part(whole, 0, [4, 4]), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(part(whole, 0, [384, 129]), Err(CL_INVALID_VALUE));
    assert_eq!(part(whole, 0, [128, usize::MAX]), Err(CL_INVALID_VALUE));
    assert_eq!(part(whole, 0, [0, 0]), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(part(middle, 0, [0, 4]), Err(CL_INVALID_MEM_OBJECT));
    let flags = CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;
    let guarded = create!(clCreateBuffer(host.context, flags, 4, null_mut())).unwrap();
    assert_eq!(part(guarded, CL_MEM_READ_WRITE, [0, 4]), Err(CL_INVALID_VALUE));
    assert_eq!(part(guarded, CL_MEM_HOST_READ_ONLY, [0, 4]), Err(CL_INVALID_VALUE));
    let heir = part(guarded, 0, [0, 4]).unwrap();
    assert_eq!(info!(clGetMemObjectInfo(heir, CL_MEM_FLAGS)).get::<u64>(), flags);
    assert_eq!(
        enqueue!(clEnqueueReadBuffer(host.queue, heir, CL_TRUE, 0, 4, address_of(&0))),
        CL_INVALID_OPERATION
    );
    assert_eq!(
        enqueue!(clEnqueueCopyBuffer(host.queue, whole, middle, 120, 0, 16)),
        CL_MEM_COPY_OVERLAP
    );
}

#[test]
fn rectangles_are_copied_or_refused_as_a_model_says() {
    const SIZE: usize = 600;
    let (host, mut random, mut outcomes) = (Host::new(), fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..2000 {
        let region = [random.usize(1..6), random.usize(1..4), random.usize(1..4)];
        let row = region[0] + random.usize(0..6);
        let slice = row * (region[1] + random.usize(0..3));
        let [from, to] =
            [(); 2].map(|()| [random.usize(0..12), random.usize(0..4), random.usize(0..12)]);
        let places = |origin: [usize; 3]| -> Vec<usize> {
            let rows = (0..region[2]).flat_map(|z| {
                (0..region[1]).map(move |y| (origin[2] + z) * slice + (origin[1] + y) * row)
            });
            rows.flat_map(|start| start + origin[0]..start + origin[0] + region[0]).collect()
        };
        let (sources, targets, mut expected) = (places(from), places(to), iota(SIZE));
        let wanted = if sources.iter().chain(&targets).any(|&at| at >= SIZE) {
            CL_INVALID_VALUE
        } else if sources.iter().any(|at| targets.contains(at)) {
            CL_MEM_COPY_OVERLAP
        } else {
            sources.iter().zip(&targets).for_each(|(&from, &to)| expected[to] = expected[from]);
            CL_SUCCESS
        };
        let buffer = host.buffer(&iota(SIZE));
        let [from, to, region] = [&from, &to, &region].map(|triple| triple.as_ptr());
        let status = enqueue!(clEnqueueCopyBufferRect(
            host.queue, buffer, buffer, from, to, region, row, slice, row, slice
        ));
        assert_eq!((status, host.read(buffer)), (wanted, expected));
        outcomes.push(status);
    }
    assert!(
        [CL_SUCCESS, CL_INVALID_VALUE, CL_MEM_COPY_OVERLAP]
            .iter()
            .all(|each| outcomes.contains(each))
    );
}

#[test]
fn a_rectangle_goes_to_and_from_the_host_with_pitches_of_its_own() {
    let (host, data, mut back) = (Host::new(), iota(12), [9u8; 6]);
    let (buffer, q) = (host.buffer(&[0u8; 16]), host.queue);
    let [zero, one, region, huge] =
        [&[0; 3], &[1, 1, 0], &[2, 2, 1], &[1, usize::MAX, 2]].map(|it| it.as_ptr());
    assert_eq!(
        enqueue!(clEnqueueWriteBufferRect(
            q,
            buffer,
            CL_TRUE,
            one,
            one,
            region,
            4,
            0,
            3,
            0,
            data.as_ptr().cast()
        )),
        CL_SUCCESS
    );
    assert_eq!(host.read::<u8>(buffer), [0, 0, 0, 0, 0, 4, 5, 0, 0, 7, 8, 0, 0, 0, 0, 0]);
    let start = back.as_mut_ptr().cast();
    let read = |region, row_pitch| {
        enqueue!(clEnqueueReadBufferRect(
            q, buffer, CL_TRUE, one, zero, region, row_pitch, 0, 3, 0, start
        ))
    };
    assert_eq!(
        [read(region, 4), read(region, 1), read(huge, 4), read(zero, 4), read(null(), 4)],
        [CL_SUCCESS, CL_INVALID_VALUE, CL_INVALID_VALUE, CL_INVALID_VALUE, CL_INVALID_VALUE]
    );
    assert_eq!(back, [4, 5, 9, 7, 8, 9]);
}

#[test]
fn small_and_large_buffers_are_filled_and_copied_to_the_byte() {
    let host = Host::new();
    for (size, length) in [(1024, 1), (10_112, 128), (9 << 20, 16)] {
        let (buffer, pattern, mut expected) =
            (host.buffer(&iota(size)), iota(length + 1).split_off(1), iota(size));
        let fill = |offset, size| {
            enqueue!(clEnqueueFillBuffer(
                host.queue,
                buffer,
                pattern.as_ptr().cast(),
                length,
                offset,
                size
            ))
        };
        assert_eq!([fill(128, size / 256 * 128), fill(128, size)], [CL_SUCCESS, CL_INVALID_VALUE]);
        expected[128..][..size / 256 * 128]
            .chunks_mut(length)
            .for_each(|chunk| chunk.copy_from_slice(&pattern));
        assert_eq!(
            enqueue!(clEnqueueCopyBuffer(
                host.queue,
                buffer,
                buffer,
                1,
                size / 2 + 3,
                size / 2 - 5
            )),
            CL_SUCCESS
        );
        expected.copy_within(1..size / 2 - 4, size / 2 + 3);
        assert!(host.read::<u8>(buffer) == expected);
    }
}

#[test]
fn mapping_gives_the_hosts_own_memory_and_is_counted() {
    let (host, mut data) = (Host::new(), [1, 2, 3, 4]);
    let start = data.as_mut_ptr();
    let buffer =
        create!(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 16, start.cast())).unwrap();
    let map = |flags, events| {
        create!(clEnqueueMapBuffer(
            host.queue,
            buffer,
            CL_TRUE,
            flags,
            4,
            8,
            events,
            null(),
            null_mut()
        ))
    };
    let count = || info!(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)).get::<u32>();
    assert_eq!(map(CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0), Err(CL_INVALID_VALUE));
    assert_eq!(map(CL_MAP_READ, 1), Err(CL_INVALID_EVENT_WAIT_LIST));
    let mapped = map(CL_MAP_WRITE, 0).unwrap();
    assert_eq!((mapped, count()), (start.wrapping_add(1).cast(), 1));
    let unmap = || enqueue!(clEnqueueUnmapMemObject(host.queue, buffer, mapped));
    assert_eq!((unmap(), unmap(), count()), (CL_SUCCESS, CL_INVALID_VALUE, 0));
}

#[test]
fn wide_vectors_work_on_host_memory_that_is_aligned_only_for_their_elements() {
    let (host, mut data) = (Host::new(), vec![1f32; 8 * 64 + 1]);
    let offset = usize::from(data.as_ptr().addr().is_multiple_of(8));
    let start = data[offset..].as_mut_ptr().cast();
    let buffer =
        create!(clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, 32 * 64, start)).unwrap();
    let kernel =
        host.kernel("kernel void k(global float8* p) { p[get_global_id(0)] *= 2; }", &[buffer]);
    assert_eq!(
        [host.launch(kernel, &[64], &[1]), host.launch(kernel, &[64], &[64])],
        [CL_SUCCESS; 2]
    );
    assert_eq!(host.read::<f32>(buffer), [4.0; 8 * 64]);
}

#[test]
fn a_blocking_map_that_fails_maps_nothing() {
    let host = Host::new();
    let (buffer, failed) = (host.buffer(&[0]), create!(clCreateUserEvent(host.context)).unwrap());
    ok!(clSetUserEventStatus(failed, -1));
    let (queue, flags) = (host.queue, CL_MAP_READ);
    let mapped =
        create!(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, 4, 1, &failed, null_mut()));
    assert_eq!(mapped, Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    assert_eq!(info!(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT)).get::<u32>(), 0);
}
