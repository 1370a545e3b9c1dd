//! Ranges, arguments, and what lasts from one launch to the next.

use std::num::Wrapping;

use bytemuck::Pod;
use lanefold::{Arg, ErrorKind, Launch};

use crate::{check, launch, load, table};

#[test]
fn every_work_item_of_an_odd_range_runs_once() {
    let source = "kernel void k(global const int *unused, global int *out) {
        out[get_global_linear_id()] += 1000 * get_work_dim() + get_local_linear_id();
    }";
    for local in [[1, 1, 1], [5, 3, 2], [1, 6, 4], [35, 2, 1], [1, 1, 4]] {
        let own = |i: usize| {
            (i / 210 % local[2] * local[1] + i / 35 % 6 % local[1]) * local[0] + i % 35 % local[0]
        };
        let range = Launch::new(&[35, 6, 4]).local(&local).offset(&[7, 0, 2]);
        check(source, range, &[0], &table(840, |i| 3000 + own(i as usize) as i32));
    }
}

#[test]
fn program_scope_variables_are_shared_by_kernels_and_variants() {
    let executable = load(
        "global int total = 5;
        global int *global where = &total;
        kernel void add(int n) { atomic_add(where, n); }
        kernel void k(global int *out) { *out = total; }",
    );
    for size in [8, 24] {
        // SAFETY: the kernel has no buffer.
        unsafe { executable.launch("add", &Launch::new(&[size]), &mut [Arg::value(2)]) }.unwrap();
    }
    let mut out = [0];
    launch(&executable, &Launch::new(&[1]), &mut [Arg::buffer_mut(&mut out)]).unwrap();
    assert_eq!(out, [5 + 64]);
}

#[test]
fn threads_share_an_executable() {
    let executable = load("kernel void k(global int *out, int n) { out[get_global_id(0)] = n; }");
    std::thread::scope(|scope| {
        for n in 1..5 {
            let executable = &executable;
            scope.spawn(move || {
                let mut out = vec![0; 6000];
                let range = Launch::new(&[6000]).local(&[10 * n]).threads(n);
                let report = launch(
                    executable,
                    &range,
                    &mut [Arg::buffer_mut(&mut out), Arg::value(n as i32)],
                )
                .unwrap();
                assert_eq!((out, report.threads), (vec![n as i32; 6000], n));
            });
        }
    });
}

#[test]
fn plain_kernels_are_vectorised_unless_told_otherwise() {
    let executable = load(
        "kernel void k(global float *out) { out[get_global_id(0)] = sqrt((float)get_global_id(0)); }",
    );
    let width = |range: Launch| {
        launch(&executable, &range, &mut [Arg::buffer_mut(&mut [0f32; 256])]).unwrap().width
    };
    assert!(width(Launch::new(&[256])) >= 4);
    assert_eq!([1, 2, 16].map(|lanes| width(Launch::new(&[256]).width(lanes))), [1, 2, 16]);
}

#[test]
fn wrong_arguments_and_ranges_are_refused() {
    let executable = load(
        "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k(global int *out, float x) { *out = x; }",
    );
    let refusal = |range: Launch, args: &mut [Arg]| {
        let error = launch(&executable, &range, args).unwrap_err();
        (error.kind(), error.to_string())
    };
    let (out, range) = (&mut [0], || Launch::new(&[16]));
    let x = || Arg::value(1f32);
    let cases = [
        (refusal(range(), &mut [x()]), "takes 2 arguments (int* out, float x), not 1"),
        (
            refusal(range(), &mut [Arg::buffer(out), x()]),
            "(int* out): the kernel may write to the buffer",
        ),
        (
            refusal(range(), &mut [Arg::buffer_mut(&mut [0f64]), x()]),
            "the buffer holds f64, not int",
        ),
        (refusal(range(), &mut [x(), x()]), "(int* out): it takes a buffer"),
        (
            refusal(range(), &mut [Arg::buffer_mut(out), Arg::value(1)]),
            "(float x): the value holds i32, not float",
        ),
        (
            refusal(range(), &mut [Arg::buffer_mut(out), Arg::value([1f32; 2])]),
            "the value has 8 bytes, not 4",
        ),
        (
            refusal(range().local(&[4]), &mut [Arg::buffer_mut(out), x()]),
            "is not the 8,1,1 that kernel 'k' requires",
        ),
    ];
    for ((kind, message), wanted) in cases {
        assert!(kind == ErrorKind::Input && message.contains(wanted), "{message}");
    }
    assert_eq!(refusal(range().width(3), &mut []).0, ErrorKind::Request);
    assert_eq!(*out, [0]);
}

#[test]
fn the_type_of_an_argument_must_be_the_parameters() {
    let executable = load(
        "typedef struct { int id; float weight; } Item;
        kernel void floats(global float *p) {}
        kernel void halves(global half *p) {}
        kernel void vectors(global float4 *p) {}
        kernel void items(global Item *p) { p->id++; }
        kernel void vector(int2 v) {}
        kernel void item(Item v) {}",
    );
    let said = |kernel, arg| {
        // SAFETY: only one kernel accesses memory, and that is one element.
        let outcome = unsafe { executable.launch(kernel, &Launch::new(&[1]), &mut [arg]) };
        outcome.err().map(|error| error.to_string()).unwrap_or_default()
    };
    fn buffer<T: Pod>(element: T) -> Arg<'static> {
        Arg::buffer_mut(vec![element; 16].leak())
    }
    for (kernel, arg, wanted) in [
        ("floats", buffer(0u8), "holds u8, not float. If its bytes are right, use Arg::raw_buffer"),
        ("floats", buffer(0i16), "holds i16, not float"),
        ("floats", buffer([0i32; 4]), "holds [i32; 4], not float"),
        ("floats", buffer([0f32; 3]), ""),
        ("floats", Arg::raw_buffer_mut(vec![0; 4].leak()), ""),
        ("halves", buffer(0u16), ""),
        ("vectors", buffer(0f32), ""),
        ("vectors", buffer([0f32; 4]), ""),
        ("vectors", buffer([0f32; 3]), "has rows of 12 bytes, but a float4 takes 16"),
        ("items", buffer(0f32), "holds float32, where the kernel has int32 at byte 0"),
        ("items", buffer(0u8), ""),
        ("items", buffer(Wrapping(0u64)), ""),
        ("items", buffer(Wrapping(0u128)), "which has 16 bytes, not 8"),
        ("vector", Arg::value([1u32, 2]), ""),
        ("vector", Arg::value(1i64), "the value holds i64, not int"),
        ("vector", Arg::value([1f32, 2.]), "the value holds [f32; 2], not int"),
        ("item", Arg::value([1, 2]), "holds int32, where the kernel has float32 at byte 4"),
    ] {
        let message = said(kernel, arg);
        assert!(
            message.contains(wanted) && message.is_empty() == wanted.is_empty(),
            "{kernel}: {message}"
        );
    }
}

#[test]
fn a_chequerboard_alternates_in_tiles_of_several_rows() {
    let source = "kernel void k(global const int *in, global int *out) {
        uint x = get_local_id(0), y = get_local_id(1);
        out[2 * y + x] = in[(x + y) % 2 * 3];
    }";
    let range = Launch::new(&[2, 16]).local(&[2, 16]);
    check(source, range, &[9, 0, 0, 7], &table(32, |i| if (i + i / 2) % 2 == 1 { 7 } else { 9 }));
}
