//! What a launch compiles in must not outlast its truth, and must not be compiled without end.

use lanefold::{Arg, Launch};

use crate::{check, launch, load, table};

#[test]
fn a_loop_bound_may_change_after_it_was_compiled_in() {
    let executable = load(
        "int sum(int last) { int s = 0; for (int i = -last; i <= last; i++) s += i * i + 1; return s; }
        kernel void k(global int *out, int one, char other) { out[get_global_id(0)] = sum(one) * sum(other); }",
    );
    let sum = |last: i32| (-last..=last).map(|i| i * i + 1).sum::<i32>();
    for (one, other) in [(2, 3), (2, 3), (258, 3), (2, 3), (-1, 3), (2, 0), (5, -4)] {
        let mut out = [0; 64];
        let mut args = [Arg::buffer_mut(&mut out), Arg::value(one), Arg::value(other as i8)];
        launch(&executable, &Launch::new(&[64]), &mut args).expect("it runs");
        assert_eq!(out, [sum(one) * sum(other); 64]);
    }
}

#[test]
fn many_group_sizes_come_to_share_code() {
    let executable = load(
        "kernel void k(global int *out, local int *ids) {
            int items = get_local_size(0) * get_local_size(1);
            ids[get_local_linear_id()] = get_global_id(0) + 100 * get_global_id(1);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_linear_id()] = ids[items - 1] + 10000 * get_enqueued_local_size(0)
                + 1000000 * (work_group_reduce_add(1) == items);
        }",
    );
    for (x, y) in (1..=40).map(|x: i32| (x, if x % 9 == 0 { 3 } else { 1 })) {
        let (width, height) = (2 * x + 1, 2 * y);
        let last = |id: i32, size: i32, end: i32| (id / size * size + size).min(end) - 1;
        let expected = table(width * height, |at| {
            last(at % width, x, width) + 100 * last(at / width, y, height) + 10_000 * x + 1_000_000
        });
        let mut out = vec![0; expected.len()];
        let range =
            Launch::new(&[width as usize, height as usize]).local(&[x as usize, y as usize]);
        launch(&executable, &range, &mut [Arg::buffer_mut(&mut out), Arg::local(512)])
            .expect("it runs");
        assert_eq!(out, expected, "in groups of {x} by {y}");
    }
}

#[test]
fn joined_groups_cover_each_work_item_once() {
    let source = "kernel void k(global const int *unused, global int *out) {
        out[get_global_linear_id()] += get_global_id(0) + 1000 * get_global_id(1) + get_global_size(0);
    }";
    let expected = table(300 * 1200, |at| at % 300 + 5 + 1000 * (at / 300 + 7) + 300);
    check(source, Launch::new(&[300, 1200]).local(&[3, 2]).offset(&[5, 7]), &[0], &expected);
}

#[test]
fn groups_are_not_joined_where_a_trap_would_name_the_wrong_one() {
    let executable = load("kernel void k() { if (get_global_id(0) == 500000) __builtin_trap(); }");
    let error =
        launch(&executable, &Launch::new(&[1 << 20]).local(&[16]), &mut []).expect_err("it traps");
    assert!(error.to_string().contains("group 31250 "), "{error}");
}
