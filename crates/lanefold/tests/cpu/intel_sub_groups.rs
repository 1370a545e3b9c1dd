//! Intel's sub-group extensions, and the sizes of sub-group that a kernel can require.

use lanefold::{Arg, Emit, Launch, Program};
use lanefold_abi::SUB_GROUP_SIZES;

use crate::collectives::{SHAPES, team_kernel};
use crate::{launch, load, table};

fn requiring(size: usize) -> String {
    format!("__attribute__((intel_reqd_sub_group_size({size})))")
}

/// At the default width alone, since a sub-group's size decides the lanes.
#[track_caller]
fn check(source: &str, range: &Launch, input: &[i32], expected: &[i32]) {
    let mut output = vec![0; expected.len()];
    launch(&load(source), range, &mut [Arg::buffer(input), Arg::buffer_mut(&mut output)])
        .expect("it runs");
    assert_eq!(output, expected, "{source}");
}

/// As [`check_teams`](crate::collectives::check_teams), for sub-groups of a required size.
#[track_caller]
fn check_sub_groups<const N: usize>(
    body: &str,
    (global, local): (&[usize], &[usize]),
    size: usize,
    model: impl Fn(&[i32], usize) -> [i32; N],
) {
    let (source, input, expected) =
        team_kernel(&requiring(size), body, (global, local), size, model);
    check(&source, &Launch::new(global).local(local), &input, &expected);
}

fn sizes() -> impl Iterator<Item = usize> {
    SUB_GROUP_SIZES.into_iter().map(|size| size as usize)
}

#[test]
fn collectives_work_in_the_required_size() {
    let body = "uint4 bits = sub_group_ballot(x > 0), later = get_sub_group_gt_mask();
        *out++ = get_max_sub_group_size(), *out++ = get_sub_group_size(), *out++ = get_sub_group_local_id();
        *out++ = bits.x, *out++ = bits.y, *out++ = later.x, *out++ = later.y;
        *out++ = sub_group_ballot_exclusive_scan(bits), *out++ = sub_group_inverse_ballot(bits);
        *out++ = sub_group_ballot_find_lsb(get_sub_group_ge_mask());
        *out++ = sub_group_ballot_find_msb(get_sub_group_le_mask());
        *out++ = sub_group_reduce_add(x), *out++ = sub_group_scan_exclusive_add(x);
        *out++ = sub_group_broadcast(x, get_sub_group_size() - 1);
        if (get_sub_group_local_id() >= get_sub_group_size() * 3 / 4) *out = sub_group_broadcast_first(x);";
    for (size, shape) in
        sizes().flat_map(|size| [(size, SHAPES[3]), (size, (&[140][..], &[70][..]))])
    {
        check_sub_groups(body, shape, size, |values, at| {
            let bits = values.iter().rev().fold(0u64, |bits, &x| bits << 1 | u64::from(x > 0));
            let later = u64::MAX << 1 << at & u64::MAX >> (64 - size);
            let late = values.len() * 3 / 4;
            [
                size as i32,
                values.len() as i32,
                at as i32,
                bits as i32,
                (bits >> 32) as i32,
                later as i32,
                (later >> 32) as i32,
                values[..at].iter().filter(|&&x| x > 0).count() as i32,
                (values[at] > 0).into(),
                at as i32,
                at as i32,
                values.iter().sum(),
                values[..at].iter().sum(),
                values[values.len() - 1],
                if at >= late { values[late] } else { 0 },
            ]
        });
    }
}

#[test]
fn each_kernel_of_a_program_has_its_own_size() {
    let kernel = |name, attribute| {
        format!(
            "{attribute} kernel void {name}(global int *out) {{ out[get_global_id(0)] = members(); }}"
        )
    };
    let kernels =
        [kernel("a", requiring(8)), kernel("b", requiring(64)), kernel("c", String::new())];
    let executable =
        load(&format!("int members() {{ return sub_group_reduce_add(1); }} {}", kernels.concat()));
    for (name, size) in [("a", 8), ("b", 64), ("c", 32)] {
        let (range, mut out) = (Launch::new(&[64]).local(&[64]), [0; 64]);
        // SAFETY: each work-item has an element.
        unsafe { executable.launch(name, &range, &mut [Arg::buffer_mut(&mut out)]) }
            .expect("it runs");
        assert_eq!(out, [size; 64]);
    }
}

#[test]
fn sub_groups_of_any_size_wait_for_one_another() {
    let body = "local atomic_int turn;
        int id = get_sub_group_id();
        atomic_store(&turn, get_num_sub_groups() - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (sub_group_elect()) while (atomic_load(&turn) != id) {}
        *out = sub_group_reduce_add(x);
        if (sub_group_elect()) atomic_store(&turn, id - 1);";
    for size in [4, 64] {
        check_sub_groups(body, (&[130], &[130]), size, |values, _| [values.iter().sum()]);
    }
}

#[test]
fn shuffles_reach_into_a_second_value() {
    let body = "uint size = get_max_sub_group_size();
        *out++ = intel_sub_group_shuffle((float3)(0, x, 0), (x + 8) % size).y;
        *out++ = intel_sub_group_shuffle_xor((half)x, 3);
        *out++ = intel_sub_group_shuffle_down((short2)x, (short2)(x + 100), 3).y;
        *out++ = intel_sub_group_shuffle_up((long)x + 100, (long)x, (x + 8) % size);
        *out++ = intel_sub_group_broadcast((char)x, 2) + intel_sub_group_scan_inclusive_add((short)x);
        *out++ = intel_sub_group_reduce_max((uchar)(x + 8));";
    for size in [4, 16, 64] {
        check_sub_groups(body, SHAPES[0], size, |values, at| {
            let (chosen, raised) =
                ((values[at] + 8) as usize % size, values.iter().map(|x| x + 100));
            let onward: Vec<_> = values.iter().copied().chain(raised).collect();
            [
                values[chosen],
                values[at ^ 3],
                onward[at + 3],
                onward[(at + 2 * size - chosen) % (2 * size)],
                values[2] + values[..=at].iter().sum::<i32>(),
                values.iter().max().unwrap() + 8,
            ]
        });
    }
}

#[test]
fn blocks_are_strided_by_the_sub_group() {
    let types = [("", "uint", 2), ("_uc", "uchar", 16), ("_us", "ushort", 8), ("_ul", "ulong", 4)];
    for ((suffix, ty, rows), size) in types.into_iter().zip(sizes().skip(1)) {
        let source = format!(
            "{} kernel void k(global const int *in, global int *out) {{
                local {ty} staged[{rows} * 128];
                int id = get_local_id(0), start = {rows} * {size} * get_sub_group_id();
                for (int i = id; i < {rows} * 128; i += 128) staged[i] = in[i];
                barrier(CLK_LOCAL_MEM_FENCE);
                {ty}{rows} data = intel_sub_group_block_read{suffix}{rows}(staged + start);
                for (int row = 0; row < {rows}; row++) data[row] += row + 2 * get_sub_group_local_id();
                global {ty} *written = (global {ty} *)(out + {rows} * 128);
                intel_sub_group_block_write{suffix}{rows}(written + start, data);
                barrier(CLK_GLOBAL_MEM_FENCE);
                for (int i = id; i < {rows} * 128; i += 128) out[i] = written[i], written[i] = 0;
            }}",
            requiring(size)
        );
        let (size, count) = (size as i32, rows * 128);
        let mut expected = table(count, |i| i % 97 + i / size % rows + 2 * (i % size));
        expected.resize(3 * count as usize, 0);
        check(&source, &Launch::new(&[128]).local(&[128]), &table(count, |i| i % 97), &expected);
    }
}

#[test]
fn every_version_of_the_language_has_them_on_the_cpu_alone() {
    let source = "#define SHUFFLE(kind) intel_sub_group_shuffle_##kind
        kernel void k(global uint *p) { *p = SHUFFLE(xor)(*p, 1); }";
    let program = Program::new().source("k.cl", source);
    for standard in ["-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CLC++2021"] {
        let program = program.clone().options([standard, "-Werror"]).expect("they are options");
        program.load().unwrap_or_else(|error| panic!("{standard}: {error}"));
    }
    for target in ["sm_90", "spirv"] {
        let message = program.build(target, Emit::Ir).map(drop).unwrap_err().to_string();
        assert!(
            message.contains("undeclared identifier 'intel_sub_group_shuffle_xor'"),
            "{message}"
        );
    }
}
