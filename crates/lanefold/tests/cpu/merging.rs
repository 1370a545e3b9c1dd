//! Accesses that several lanes, or several bytes, make as one.

use lanefold::{Arg, Launch};
use lanefold_abi::GuardedBytes;

use crate::{WIDTHS, check, launch, load, table};

#[test]
fn updates_of_one_address_combine_the_active_lanes() {
    let source = "kernel void k(global const int *in, global int *out) {
        int value = in[get_global_id(0)];
        if (value % 3) return;
        atomic_add(out, value);
        atomic_sub(out + 1, value);
        atomic_min(out + 2, value);
        atomic_max(out + 3, value);
        atomic_max((global uint *)out + 4, value);
        atomic_or(out + 5, value & 0x7070);
        atomic_xor(out + 6, value);
    }";
    let input = table(1000, |at| at * 7919 % 20011 - 9000);
    let kept = || input.iter().copied().filter(|value| value % 3 == 0);
    let expected = [
        kept().sum(),
        -kept().sum::<i32>(),
        kept().fold(0, i32::min),
        kept().fold(0, i32::max),
        kept().map(|value| value as u32).fold(0, u32::max) as i32,
        kept().fold(0, |all, value| all | value & 0x7070),
        kept().fold(0, |all, value| all ^ value),
    ];
    check(source, Launch::new(&[1000]).local(&[100]), &input, &expected);
}

#[test]
fn lanes_that_reserve_from_one_counter_get_ranges_of_their_own() {
    let source = "kernel void k(global const int *unused, global int *out) {
        int id = get_global_id(0), length = id % 4;
        if (id % 5 == 0) return;
        int up = atomic_add(out, length), down = -atomic_sub(out + 1, length);
        for (int at = 0; at < length; at++) {
            atomic_inc(out + 2 + up + at);
            atomic_inc(out + 2 + down + at);
        }
    }";
    let total: i32 = (0..640).filter(|id| id % 5 != 0).map(|id| id % 4).sum();
    let expected = [vec![total, -total], vec![2; total as usize]].concat();
    check(source, Launch::new(&[640]).local(&[64]), &[0], &expected);
}

#[test]
fn vectors_of_bytes_keep_their_order_in_rows_and_in_gathers() {
    let source = "kernel void k(global const uchar *in, global uchar *out) {
        int id = get_global_id(0);
        uchar4 near = vload4(id, in), far = vload4(0, in + id * id % 251);
        uchar8 long_one = as_uchar8(vload4(id, (global const ushort *)in));
        if (id % 7) vstore4(near.wzyx + far * (uchar)2 + long_one.s7531, id, out);
    }";
    let input = table(1024, |at| (at * 37 % 256) as u8);
    let expected = table(400, |at| {
        let (id, part) = (at as usize / 4, at as usize % 4);
        let terms =
            [4 * id + 3 - part, id * id % 251 + part, id * id % 251 + part, 8 * id + 7 - 2 * part];
        let sum = terms.iter().fold(0u8, |sum, &at| sum.wrapping_add(input[at]));
        if id % 7 == 0 { 0 } else { sum }
    });
    check(source, Launch::new(&[100]).local(&[100]), &input, &expected);
}

#[test]
fn masked_bytes_at_the_end_of_memory_do_not_fault() {
    let executable = load(
        "kernel void k(global uchar *bytes, global const int *wanted) {
            int id = get_local_id(0);
            if (wanted[id]) bytes[id + 123] += 1;
        }",
    );
    let wanted = table(64, |id| i32::from(id < 5 && id != 2));
    for width in WIDTHS {
        let mut bytes = GuardedBytes::zeroed(128).expect("there is memory");
        let range = width.into_iter().fold(Launch::new(&[64]).local(&[64]), Launch::width);
        launch(&executable, &range, &mut [Arg::buffer_mut(&mut bytes[..]), Arg::buffer(&wanted)])
            .expect("it runs");
        assert_eq!(bytes[120..], [0, 0, 0, 1, 1, 0, 1, 1]);
    }
}

#[test]
fn walks_along_rows_take_every_element_once() {
    let source = "kernel void k(global const int *in, global int *out) {
        int id = get_global_id(0), length = in[0] + get_group_id(0);
        int sum = 0;
        for (int at = 0; at < length; at++) sum = sum * 3 + in[id * length + at];
        out[id] = sum;
    }";
    let input = table(160 * 10, |at| at * 7 % 13);
    let expected = table(160, |id| {
        let length = id as usize / 16;
        input[id as usize * length..][..length].iter().fold(0, |sum, value| sum * 3 + value)
    });
    check(source, Launch::new(&[160]).local(&[16]), &input, &expected);
}
