//! Reductions, scans and broadcasts over a work-group or a sub-group.

use lanefold::{Launch, Program};

use crate::{check, nvidia, table};

/// Each launch has its global and local sizes.
pub const SHAPES: [(&[usize], &[usize]); 5] = [
    (&[128], &[64]),
    (&[90], &[40]),
    (&[16, 8], &[8, 8]),
    (&[13, 9], &[8, 8]),
    (&[5, 3, 6], &[5, 3, 3]),
];

/// The linear global ids of each group's work-items, in the order of their linear local ids.
pub fn groups(global: &[usize], local: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = std::collections::BTreeMap::<Vec<usize>, Vec<usize>>::new();
    for item in 0..global.iter().product() {
        let group =
            |at: usize| item / global[..at].iter().product::<usize>() % global[at] / local[at];
        groups.entry((0..global.len()).map(group).collect()).or_default().push(item);
    }
    groups.into_values().collect()
}

/// Checks `body`, which reads `x` and writes `N` numbers through `out`. `model` gets the `x` of a
/// team's work-items and the position of one. A team is a run of up to `team_size` in a group. What
/// NVIDIA's GPUs can run is also checked as it is compiled for them.
#[track_caller]
pub fn check_teams<const N: usize>(
    body: &str,
    (global, local): (&[usize], &[usize]),
    team_size: usize,
    model: impl Fn(&[i32], usize) -> [i32; N],
) {
    let (source, input, expected) = team_kernel("", body, (global, local), team_size, model);
    let range = Launch::new(global).local(local);
    check(&source, range.clone(), &input, &expected);
    let has_whole_groups = global.iter().zip(local).all(|(all, group)| all % group == 0);
    if has_whole_groups && !body.contains("clustered") {
        let program = Program::new().source("k.cl", source).options(["-cl-std=CL3.0"]);
        let lowered = nvidia::lowered(&program.expect("it is an option"));
        nvidia::check(&lowered, "k", &range, (&input, &[]), &expected);
    }
}

/// The source, the input and the expected output of such a check.
pub fn team_kernel<const N: usize>(
    attributes: &str,
    body: &str,
    (global, local): (&[usize], &[usize]),
    team_size: usize,
    model: impl Fn(&[i32], usize) -> [i32; N],
) -> (String, Vec<i32>, Vec<i32>) {
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        {attributes} kernel void k(global const int *in, global int *out) {{
            int x = in[get_global_linear_id()];
            out += {N} * get_global_linear_id();
            {body}
        }}"
    );
    let input = table(global.iter().product::<usize>() as i32, |i| (i * i * 7 + i) % 19 - 8);
    let mut expected = vec![[0; N]; input.len()];
    for team in groups(global, local).iter().flat_map(|group| group.chunks(team_size)) {
        let values: Vec<_> = team.iter().map(|&item| input[item]).collect();
        team.iter().enumerate().for_each(|(at, &item)| expected[item] = model(&values, at));
    }
    (source, input, expected.into_flattened())
}

fn check_arithmetic(scope: &str, ty: &str, shape: (&[usize], &[usize]), team_size: usize) {
    // The offset keeps values positive, and the clamps make the identities alike for all types.
    let body = format!(
        "{ty} v = x + 8;
        *out++ = {scope}_reduce_add(v);
        *out++ = {scope}_reduce_min(v);
        *out++ = {scope}_reduce_max(v);
        *out++ = {scope}_scan_inclusive_add(v);
        *out++ = {scope}_scan_inclusive_min(v);
        *out++ = {scope}_scan_inclusive_max(v);
        *out++ = {scope}_scan_exclusive_add(v);
        {ty} least = {scope}_scan_exclusive_min(v), most = {scope}_scan_exclusive_max(v);
        *out++ = least > 99 ? 99 : least;
        *out++ = most < 0 ? 0 : most;"
    );
    check_teams(&body, shape, team_size, |values, at| {
        let fold = |part: &[i32]| {
            let part = || part.iter().map(|x| x + 8);
            [part().sum(), part().min().unwrap_or(99), part().max().unwrap_or(0)]
        };
        let folds = [values, &values[..=at], &values[..at]].map(fold);
        <[i32; 9]>::try_from(folds.as_flattened()).expect("there are nine")
    });
}

#[test]
fn work_groups_reduce_and_scan() {
    for (ty, shape) in ["int", "uint", "long", "ulong", "half", "float", "double"]
        .iter()
        .zip(SHAPES.iter().cycle())
    {
        check_arithmetic("work_group", ty, *shape, usize::MAX);
    }
}

#[test]
fn sub_groups_reduce_and_scan() {
    for (ty, shape) in ["int", "uint", "long", "ushort", "half", "float", "double"]
        .iter()
        .zip(SHAPES.iter().cycle())
    {
        check_arithmetic("sub_group", ty, *shape, 32);
    }
}

#[test]
fn work_groups_vote_and_broadcast_in_a_loop() {
    let body = "for (int round = 0; round < 2; round++) {
            *out++ = work_group_broadcast(x, round + 1, 0, 0);
            *out++ = work_group_scan_inclusive_add((long)x) + work_group_reduce_min(x);
            *out++ = !!work_group_all(x > -8 - round) + 2 * !!work_group_any(x > 8 + 9 * round);
        }";
    for shape in [SHAPES[1], SHAPES[3]] {
        check_teams(body, shape, usize::MAX, |values, at| {
            let mixed = values[..=at].iter().sum::<i32>() + values.iter().min().unwrap();
            let votes = i32::from(values.iter().all(|&x| x > -8))
                + 2 * i32::from(values.iter().any(|&x| x > 8));
            [values[1], mixed, votes, values[2], mixed, 1]
        });
    }
}

#[test]
fn only_the_source_of_a_broadcast_needs_a_value() {
    for (scope, team_size) in [("sub_group", 32), ("work_group", 64)] {
        let body = format!(
            "int ticket;
            if (get_local_id(0) % {team_size} == 0) ticket = x + atomic_inc(out + 1);
            *out = {scope}_broadcast(ticket, 0);"
        );
        check_teams(&body, SHAPES[0], team_size, |values, at| [values[0], i32::from(at == 0)]);
    }
}
