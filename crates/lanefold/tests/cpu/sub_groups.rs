//! Sub-groups, also where they or their work-items go separate ways.

use lanefold::{Emit, Launch, Program};

use crate::collectives::{SHAPES, check_teams};
use crate::{check, table};

#[test]
fn sub_groups_know_their_place() {
    let source = "kernel void k(global const int *unused, global uint *out) {
        uint answers[] = {get_sub_group_id(), get_sub_group_local_id(), get_sub_group_size(),
            get_num_sub_groups(), get_enqueued_num_sub_groups(), get_max_sub_group_size()};
        for (int i = 0; i < 6; i++) out[6 * get_global_id(0) + i] = answers[i];
    }";
    let expected = table(90, |i| match i {
        0..64 => [i / 32, i % 32, 32, 3, 3, 32],
        64..70 => [2, i % 32, 6, 3, 3, 32],
        _ => [0, i - 70, 20, 1, 3, 32],
    });
    check(source, Launch::new(&[90]).local(&[70]), &[0], expected.as_flattened());
}

#[test]
fn values_move_between_lanes() {
    let body = "uint lane = get_sub_group_local_id(), size = get_sub_group_size();
        *out++ = sub_group_broadcast((double3)(0, x, 0), size - 1).y;
        *out++ = sub_group_shuffle((char)x, (x + 8) % size);
        int up = sub_group_shuffle_up(x, 2), down = sub_group_shuffle_down((float)x, size / 4);
        *out++ = lane >= 2 ? up : 0;
        *out++ = lane + size / 4 < size ? down : 0;
        long other = sub_group_shuffle_xor((long)x << 32, 5);
        *out++ = (lane ^ 5) < size ? other >> 32 : 0;";
    for shape in SHAPES {
        check_teams(body, shape, 32, |values, at| {
            let (size, get) = (values.len(), |at: usize| values.get(at).copied().unwrap_or(0));
            let chosen = (values[at] + 8) as usize % size;
            [size - 1, chosen, at.wrapping_sub(2), at + size / 4, at ^ 5].map(get)
        });
    }
}

#[test]
fn only_active_lanes_take_part() {
    let body = "if (x % 3 == 0) return;
        uint4 bits = sub_group_ballot(x > 0);
        *out++ = bits.x;
        *out++ = sub_group_ballot_bit_count(bits) + 100 * sub_group_ballot_exclusive_scan(bits);
        *out++ = sub_group_broadcast_first(x) + 100 * sub_group_elect();
        *out++ = sub_group_non_uniform_scan_inclusive_add(x);
        *out++ = sub_group_non_uniform_reduce_xor(x);
        *out++ = sub_group_clustered_reduce_mul(x, 4);
        *out++ = !!sub_group_non_uniform_all(x % 3) + 2 * !!sub_group_non_uniform_any(x == 9);";
    for shape in [SHAPES[1], SHAPES[2]] {
        check_teams(body, shape, 32, |values, at| {
            let active = || values.iter().copied().enumerate().filter(|(_, x)| x % 3 != 0);
            let Some((first, its)) = active().next().filter(|_| values[at] % 3 != 0) else {
                return [0; 7];
            };
            let bits: u32 = active().map(|(lane, x)| u32::from(x > 0) << lane).sum();
            [
                bits as i32,
                (bits.count_ones() + 100 * (bits & ((1 << at) - 1)).count_ones()) as i32,
                its + 100 * i32::from(first == at),
                active().filter(|&(lane, _)| lane <= at).map(|(_, x)| x).sum(),
                active().fold(0, |all, (_, x)| all ^ x),
                active().filter(|(lane, _)| lane / 4 == at / 4).map(|(_, x)| x).product(),
                1,
            ]
        });
    }
}

#[test]
fn sub_groups_go_their_own_ways_between_barriers() {
    let body = "local int sums[4], ring[128];
        uint id = get_sub_group_id(), lane = get_sub_group_local_id(), size = get_sub_group_size();
        int own[2] = {x, x};
        for (uint round = 0; round <= id; round++) {
            ring[32 * id + lane] = own[round % 2];
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            own[(round + 1) % 2] = ring[32 * id + (lane + 1) % size];
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        }
        int sum = sub_group_reduce_add(x);
        if (lane == 0) sums[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) sums[0] = sub_group_reduce_add(lane < get_num_sub_groups() ? sums[lane] : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = own[(id + 1) % 2], out[1] = sum, out[2] = sums[0];";
    for shape in SHAPES.into_iter().chain([(&[7][..], &[7][..])]) {
        check_teams(body, shape, usize::MAX, |values, at| {
            let team = values.chunks(32).nth(at / 32).unwrap();
            [team[(at % 32 + at / 32 + 1) % team.len()], team.iter().sum(), values.iter().sum()]
        });
    }
}

#[test]
fn a_short_sub_group_counts_bits_up_to_the_largest_size() {
    let source = "kernel void k(global const uint4 *in, global uint *out) {
        uint answers[] = {sub_group_ballot_bit_count(in[0]), sub_group_ballot_find_msb(in[0]),
            sub_group_ballot_find_lsb(in[0] << 31), get_sub_group_ge_mask().x, get_sub_group_gt_mask().x};
        for (int i = 0; i < 5; i++) out[5 * get_global_id(0) + i] = answers[i];
    }";
    let expected = table(37, |i| [32, 31, 31, u32::MAX << (i % 32), u32::MAX << 1 << (i % 32)]);
    check(source, Launch::new(&[37]).local(&[37]), &[u32::MAX; 4], expected.as_flattened());
}

#[test]
fn a_required_size_is_met_or_refused() {
    let program = |size: u32, value: &str| {
        let source = format!(
            "__attribute__((intel_reqd_sub_group_size({size}))) kernel void k(global int *p) {{ *p = {value}; }}"
        );
        Program::new().source("test.cl", source).options(["-cl-std=CL3.0"]).unwrap()
    };
    let (unmet, unseen) = (program(8, "get_sub_group_size()"), program(8, "1"));
    let builds = ["gfx90a", "sm_90"].map(|target| unmet.build(target, Emit::Ir).map(drop));
    for outcome in builds {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("intel_reqd_sub_group_size(8) cannot be met"), "{message}");
    }
    assert!(unseen.build("sm_90", Emit::Ir).is_ok());
    let message = program(12, "get_sub_group_size()").load().map(drop).unwrap_err().to_string();
    assert!(message.contains("sub-groups have 4 or 8 or 16 or 32 or 64 work-items"), "{message}");
    assert!(program(12, "1").load().is_ok());
}
