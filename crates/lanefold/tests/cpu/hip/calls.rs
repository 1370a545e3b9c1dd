//! Calls through pointers, recursion, and waiting for the grid.

use std::sync::LazyLock;

use lanefold::{Arg, Error, Executable, Launch, Program, Report};

use crate::table;

static LOADED: LazyLock<Executable> = LazyLock::new(|| {
    Program::new().source("calls.cu", include_str!("calls.cu")).load().expect("it loads")
});

fn launch(kernel: &str, out: &mut [i32], value: Option<i32>) -> Result<Report, Error> {
    let range = Launch::new(&[out.len()]).local(&[64]);
    let mut args = Vec::from_iter([Arg::buffer_mut(out)].into_iter().chain(value.map(Arg::value)));
    // SAFETY: the kernels stay within their buffers.
    unsafe { LOADED.launch(kernel, &range, &mut args) }
}

#[test]
fn objects_and_pointers_to_functions_outlast_their_kernel() {
    let mut out = [0; 64];
    launch("make", &mut out, None).unwrap();
    launch("use", &mut out, None).unwrap();
    let expected = |i: i32| {
        let area = i * i + (1 - i % 2);
        [2 * area, area + i, -area][i as usize % 3] + 63 * 63
    };
    assert_eq!(out[..], table(64, expected));
}

#[test]
fn a_recursive_function_has_ids_and_shared_memory_and_can_print_and_fail() {
    let mut out = [0; 128];
    let report = launch("recurse", &mut out, Some(-1)).unwrap();
    let expected = |i: i32| (i / 64 * 64 + 2) * (1 << (i % 64 % 3)) - 1;
    assert_eq!(out[..], table(128, expected));
    assert_eq!(report.printed, "block 0\nblock 1\n");

    let mut out = [-1; 64];
    let message = launch("recurse", &mut out, Some(1)).unwrap_err().to_string();
    assert!(message.contains("thread: [2,0,0] Assertion `depth != bad` failed."), "{message}");
    assert_eq!(out[..], table(64, |i| if i % 3 == 0 { 1 } else { -1 }));
}

#[test]
fn many_more_blocks_than_cores_wait_for_the_grid() {
    let (count, rounds) = (100 * 64, 7);
    let mut values = table(count, |i| i);
    launch("rotate", &mut values, Some(rounds)).unwrap();
    assert_eq!(
        values,
        table(count, |i| (i + count - rounds * 64) % count + rounds + i / 64 * 1000)
    );
}

#[test]
fn a_tile_of_several_warps_waits_for_none_but_its_own() {
    let (mut out, range) = (table(128, |i| i), Launch::new(&[128]).local(&[128]));
    // SAFETY: the kernel stays within its buffer.
    unsafe { LOADED.launch("large_tiles", &range, &mut [Arg::buffer_mut(&mut out)]) }.unwrap();
    let scan = table(64, |rank| (0..rank).map(|earlier| 63 - earlier).sum());
    assert_eq!(out, [vec![63 * 32 + 23 + 1; 64], scan].concat());
}

#[test]
fn files_agree_on_a_function_that_returns_one_of_two_like_structs() {
    let shared = "struct A { int x, y; }; struct B { int x, y; };
        inline __device__ A a(int x) { return {x, 1}; }
        inline __device__ B b(int x) { return {x, 2}; }";
    let first = "__device__ int far(int); __global__ void k(int *out) { *out = a(1).y + b(2).y + far(30); }";
    let second = "__device__ int far(int x) { return b(x).x + a(x).x; }";
    let program = Program::new()
        .source("a.cu", [shared, first].concat())
        .source("b.cu", [shared, second].concat());
    let mut out = [0];
    crate::launch(&program.load().unwrap(), &Launch::new(&[1]), &mut [Arg::buffer_mut(&mut out)])
        .unwrap();
    assert_eq!(out, [63]);
}
