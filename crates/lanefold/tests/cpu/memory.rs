//! Accesses of every shape, under masks and near the limits of an index.

use lanefold::{Arg, Launch};

use crate::{WIDTHS, check, launch, load, table};

/// Memory with a page on either side that faults when touched.
struct Fenced(&'static mut [i32]);

impl Fenced {
    const BYTES: usize = 1 << 16;

    fn new() -> Fenced {
        // SAFETY: the mapping is new and never unmapped, and the slice is its accessible middle.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let all =
                libc::mmap(std::ptr::null_mut(), 3 * Self::BYTES, libc::PROT_NONE, flags, -1, 0);
            let middle = all.byte_add(Self::BYTES);
            assert_eq!(libc::mprotect(middle, Self::BYTES, libc::PROT_READ | libc::PROT_WRITE), 0);
            Fenced(std::slice::from_raw_parts_mut(middle.cast(), Self::BYTES / 4))
        }
    }
}

#[test]
fn inactive_lanes_and_gaps_stay_off_the_edges_of_a_buffer() {
    let executable = load(
        "kernel void k(global const int *in, global int *out, int n) {
            int i = get_global_id(0) - 5;
            if (i < 0 || i >= n) return;
            int sum = in[i] + in[n - 1 - i] + ((global const char *)in)[4 * i];
            if (3 * i < n) sum += in[3 * i];
            out[i] = sum + in[i * i % n];
        }",
    );
    let (input, n) = (Fenced::new().0, Fenced::BYTES as i32 / 4);
    input.fill(1);
    for width in WIDTHS {
        let output = Fenced::new().0;
        let range =
            width.into_iter().fold(Launch::new(&[n as usize + 64]).local(&[64]), Launch::width);
        launch(
            &executable,
            &range,
            &mut [Arg::buffer(input), Arg::buffer_mut(output), Arg::value(n)],
        )
        .unwrap();
        assert!(*output == table(n, |i| 4 + i32::from(3 * i < n)), "at width {width:?}");
    }
}

#[test]
fn idle_rows_do_not_follow_their_pointers() {
    let source = "kernel void k(global const long *offsets, global long *out) {
        long offset = offsets[get_global_id(1)];
        size_t own = get_global_id(1) * 8 + get_global_id(0);
        out[own] = 1;
        if (offset < 8) out[own] = offsets[offset] + offsets[offset + get_global_id(0) / 8];
    }";
    let offsets = [2i64, 1 << 44, 0, 1 << 45];
    let expected = table(32, |i| [0, 1, 4, 1i64][i as usize / 8]);
    check(source, Launch::new(&[8, 4]).local(&[8, 4]), &offsets, &expected);
}

#[test]
fn an_unsigned_index_wraps_in_the_middle_of_a_row() {
    let source = "kernel void k(global const uint *in, global ulong *out) {
        out[get_global_id(0)] = 0;
        uint wraps = in[0] + (uint)get_global_id(0);
        int turns = in[1] + (uint)get_global_id(0);
        out[get_global_id(0)] = (ulong)wraps + 3 * (long)turns;
    }";
    let start = [u32::MAX - 20, i32::MAX as u32 - 43];
    let expected = table(64, |i| {
        i64::from(start[0].wrapping_add(i as u32)) + 3 * i64::from((start[1] + i as u32) as i32)
    });
    check(source, Launch::new(&[64]), &start, &expected);
}

#[test]
fn ids_pass_two_to_the_thirty_first_and_second() {
    let source = "kernel void k(global const int *unused, global long2 *out) {
        size_t id = get_global_id(0);
        out[id - get_global_offset(0)] = (long2)((int)id, (uint)id);
    }";
    for start in [(1 << 31) - 64, (1 << 31) - 13, (1 << 32) - 13usize] {
        let expected: Vec<_> =
            (start..start + 64).map(|id| [i64::from(id as i32), i64::from(id as u32)]).collect();
        check(source, Launch::new(&[64]).offset(&[start]), &[0], &expected);
    }
}

#[test]
fn vectors_and_structs() {
    let source = "
        typedef struct { float3 position; short tag[2]; double mass; } Body;
        Body heavier(Body body) { body.mass *= 2; body.tag[1] += body.tag[0]; return body; }
        kernel void k(global const float4 *in, global float4 *out) {
            int i = get_global_id(0);
            Body body = {in[i].zyx, {i, 1}, in[i].w};
            if (i % 3) body = heavier(body);
            out[i] = (float4)(body.position.xy, body.tag[i & 1], body.mass);
        }";
    let input = table(40, |i| [0.5, 1.0, i as f32, 3.0]);
    let tag = |i| {
        if i % 2 == 0 {
            i
        } else if i % 3 == 0 {
            1
        } else {
            i + 1
        }
    };
    let expected =
        table(40, |i| [i as f32, 1.0, tag(i) as f32, if i % 3 == 0 { 3.0 } else { 6.0 }]);
    check(source, Launch::new(&[40]), &input, &expected);
}

#[test]
fn private_arrays_of_mixed_width_or_with_a_known_address() {
    let source = "kernel void k(global const int *in, global int *out) {
        int i = get_global_id(0);
        union { int words[8]; uchar bytes[32]; } mixed = {{0}};
        volatile int pinned[4] = {i, 2 * i, 3 * i, 4 * i};
        mixed.bytes[in[i] % 32] = 1;
        out[i] = mixed.words[in[i] % 32 / 4] + pinned[in[i] % 4];
    }";
    check(
        source,
        Launch::new(&[48]),
        &table(48, |i| i),
        &table(48, |i| (1 << (i % 4 * 8)) + (i % 4 + 1) * i),
    );
}

#[test]
fn each_work_item_has_its_own_copy_of_a_struct_argument() {
    let executable = load(
        "typedef struct { int cells[4]; } Row;
        kernel void k(char pad, Row row, global int *out) {
            int i = get_global_id(0);
            row.cells[i & 3] += i + pad;
            out[i] = row.cells[0] + row.cells[3];
        }",
    );
    let mut out = [0; 32];
    let args = &mut [Arg::value(1i8), Arg::value([10, 20, 30, 40]), Arg::buffer_mut(&mut out)];
    launch(&executable, &Launch::new(&[32]), args).unwrap();
    assert_eq!(out[..], table(32, |i| 50 + if i % 4 == 0 || i % 4 == 3 { i + 1 } else { 0 }));
}

#[test]
fn a_jump_into_a_loop() {
    let source = "kernel void k(global const int *in, global int *out) {
        int i = get_global_id(0), left = in[i], sum = 0;
        if (left & 1) goto odd;
        while (left > 0) { sum += 100; left--; odd: sum += in[left]; left--; }
        out[i] = sum;
    }";
    let expected = table(32, |i| 100 * (i / 2) + (1..=i).step_by(2).sum::<i32>());
    check(source, Launch::new(&[32]), &table(32, |i| i), &expected);
}

#[test]
fn neighbouring_fields_keep_their_order_when_joined() {
    let source = "
        typedef struct { int a; float b; int c, d, e; } Record;
        kernel void k(global const int *in, global Record *out) {
            int i = get_global_id(0);
            global Record *own = out + i, *maybe_own = out + in[i];
            own->c = in[2 * i + 1];
            own->a = 1;
            int seen = maybe_own->a;
            own->b = in[2 * i];
            own->d = seen;
            maybe_own->c += 100;
            own->e = own->c + own->d;
        }";
    let expected =
        table(40, |i| [1, (2.0 * i as f32).to_bits() as i32, 2 * i + 101, 1, 2 * i + 102]);
    check(source, Launch::new(&[40]), &table(80, |i| i), bytemuck::cast_slice::<_, u8>(&expected));
}

#[test]
fn a_kernel_that_is_contiguous_in_its_second_dimension() {
    let source = "kernel void k(global const int *in, global int *out) {
        int row = get_global_id(0), column = get_global_id(1), own = row * 40 + column;
        int value = column > 0 ? in[own] * in[own - 1] : -1;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < in[2]; i++) out[own] += value + in[own + i];
    }";
    let expected = table(960, |i| 2 * (if i % 40 > 0 { i * (i - 1) } else { -1 }) + 2 * i + 1);
    check(source, Launch::new(&[24, 40]).local(&[12, 20]), &table(961, |i| i), &expected);
}

#[test]
fn masks_that_reverse_or_flatten_a_row() {
    let source = "kernel void k(global const int *in, global int *out) {
        uint own = get_local_id(0), shifted = own + in[3];
        out[own] = in[63 - own] + 100 * in[shifted ^ 31] + 10000 * in[shifted | 15];
    }";
    let expected = table(64, |i| 63 - i + 100 * ((i + 3) ^ 31) + 10000 * ((i + 3) | 15));
    check(source, Launch::new(&[64]).local(&[64]), &table(96, |i| i), &expected);
}

#[test]
fn a_compare_exchange_may_be_retried_on_a_local_variable() {
    let source = "kernel void k(global const int *in, global int *out) {
        local atomic_int total;
        if (get_local_id(0) == 0) atomic_init(&total, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int seen = 0; !atomic_compare_exchange_strong(&total, &seen, seen + 2);) {}
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = atomic_load(&total);
    }";
    check(source, Launch::new(&[64]).local(&[64]), &[0], &[128]);
}
