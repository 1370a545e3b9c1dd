//! Launches whose group size does not divide the global size.

use lanefold::{Arg, Launch, Program};

use crate::{check, launch, table};

/// For each work-item, in order: its position and the size of its group in each dimension.
fn places(global: [usize; 3], local: [usize; 3]) -> Vec<[(usize, usize); 3]> {
    let place = |item: usize| {
        let id = [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
        [0, 1, 2].map(|at| (id[at], local[at].min(global[at] - id[at] / local[at] * local[at])))
    };
    (0..global.iter().product()).map(place).collect()
}

const RANGES: [([usize; 3], [usize; 3]); 3] =
    [([101, 1, 1], [64, 1, 1]), ([37, 9, 1], [16, 4, 1]), ([5, 7, 6], [8, 3, 4])];

#[test]
fn edge_groups_know_their_size() {
    let source = "kernel void k(global const int *unused, global uint *out) {
        out += 16 * get_global_linear_id();
        for (int d = 0; d < 3; d++) {
            *out++ += get_local_size(d);
            *out++ += get_enqueued_local_size(d);
            *out++ += get_global_size(d);
            *out++ += get_num_groups(d);
            *out++ += get_global_id(d);
        }
        *out += get_local_linear_id();
    }";
    for (global, local) in RANGES {
        let answers = |place: [(usize, usize); 3]| {
            let along = |at: usize| {
                let groups = global[at].div_ceil(local[at]);
                [place[at].1, local[at], global[at], groups, place[at].0 + at]
            };
            let linear =
                (0..3).rev().fold(0, |sum, at| sum * place[at].1 + place[at].0 % local[at]);
            (0..3).flat_map(along).chain([linear]).map(|answer| answer as u32).collect::<Vec<_>>()
        };
        let expected: Vec<_> = places(global, local).into_iter().flat_map(answers).collect();
        check(source, Launch::new(&global).local(&local).offset(&[0, 1, 2]), &[0], &expected);
    }
}

#[test]
fn edge_groups_meet_at_barriers() {
    let source = "kernel void k(global const int *unused, global int *out) {
        local int sums[96];
        int own = get_local_linear_id(), items = get_local_size(0) * get_local_size(1) * get_local_size(2);
        sums[own] = own + 1;
        for (int step = 1; step < items; step *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (own % (2 * step) == 0 && own + step < items) sums[own] += sums[own + step];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_linear_id()] += sums[0];
    }";
    for (global, local) in RANGES {
        let sum =
            |place: [(usize, usize); 3]| (1..=place.iter().map(|it| it.1 as i32).product()).sum();
        let expected: Vec<i32> = places(global, local).into_iter().map(sum).collect();
        check(source, Launch::new(&global).local(&local), &[0], &expected);
    }
}

#[test]
fn the_language_decides_whether_groups_must_be_uniform() {
    let run = |options: &[&str]| {
        let source = "kernel void k(global int *out) { out[get_global_id(0)] = 1; }";
        let program = Program::new().source("test", source).options(options.iter().copied());
        let range = Launch::new(&[12]).local(&[8]);
        launch(&program.unwrap().load().unwrap(), &range, &mut [Arg::buffer_mut(&mut [0; 12])])
    };
    run(&["-cl-std=CL2.0"]).unwrap();
    for options in [&["-cl-std=CL1.2"][..], &["-cl-std=CL3.0", "-cl-uniform-work-group-size"]] {
        let message = run(options).unwrap_err().to_string();
        assert!(message.contains("does not divide the global size 12"), "{message}");
    }
}

#[test]
fn a_prime_range_is_vectorised_unless_the_kernel_could_tell() {
    let source = "kernel void k(global int *out) { out[get_global_id(0)] += get_global_size(0); }
        kernel void tells(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
    let executable = Program::new().source("test", source).load().unwrap();
    let (range, mut out) = (Launch::new(&[1009]), vec![0; 1100]);
    let report = launch(&executable, &range, &mut [Arg::buffer_mut(&mut out)]).unwrap();
    assert!(report.width >= 4);
    assert_eq!(out, table(1100, |i| if i < 1009 { 1009 } else { 0 }));
    // SAFETY: the buffer is long enough.
    unsafe { executable.launch("tells", &range, &mut [Arg::buffer_mut(&mut out)]) }.unwrap();
    assert_eq!(out[..1009], [1; 1009]);
}
