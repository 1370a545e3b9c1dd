//! Vector overloads, loads, shuffles, copies, and the relational and geometric functions.

use lanefold::Launch;

use super::evaluate;
use crate::{check, table};

#[test]
fn each_element_gets_the_scalar_result_in_any_address_space() {
    let source = "kernel void k(global const int *in, global int *out) {
        local int8 exponents[16];
        int i = get_global_id(0), quotient;
        float8 x = convert_float8(vload8(0, in + i)) * 0.37f, whole;
        double3 y = convert_double3(x.s012), cosines;
        int3 quotients;
        float8 mantissas = frexp(x, exponents + i), fractions = fract(x, &whole), scaled = ldexp(x, i);
        float8 steps = smoothstep(-3.f, 9.f, x), low = fmin(x, 2.f);
        double3 rests = remquo(y, (double3)0.11, &quotients), sines = sincos(y, &cosines);
        uchar8 bytes = convert_uchar8_sat_rtp(x * 40);
        for (int j = 0; j < 8; j++) {
            float part;
            int exponent;
            out[i] += mantissas[j] == frexp(x[j], &exponent) && exponents[i][j] == exponent
                && fractions[j] == fract(x[j], &part) && whole[j] == part && scaled[j] == x[j] * (1 << i)
                && steps[j] == smoothstep(-3.f, 9.f, x[j]) && low[j] == fmin(x[j], 2.f)
                && bytes[j] == clamp(ceil(x[j] * 40), 0.f, 255.f);
        }
        for (int j = 0; j < 3; j++)
            out[i] += rests[j] == remquo(y[j], 0.11, &quotient) && quotients[j] == quotient
                && sines[j] == sin(y[j]) && cosines[j] == cos(y[j]);
    }";
    check(source, Launch::new(&[16]).local(&[16]), &table(24, |i| 3 * i - 20), &[11; 16]);
}

#[test]
fn loads_and_stores_touch_only_their_elements() {
    let source = "kernel void k(constant short *in, global short *out) {
        local short tile[100];
        int i = get_global_id(0);
        vstore3(vload3(i, in + 1), i, tile + 1);
        vstore3(vload3(i, tile + 1), i, out + 1);
        vstore16(vload16(i, in + 1), i, out + 51);
    }";
    let wanted = |i| match i {
        1..49 => i,
        51..307 => i - 50,
        _ => 0,
    };
    check(source, Launch::new(&[16]), &table(257, |i| i as i16), &table(308, |i| wanted(i) as i16));
}

#[test]
fn halves_load_as_floats() {
    let source = "kernel void k(global const half *in, global float *out) {
        int i = get_global_id(0);
        out[i] = vload_half(i, in) + 2 * vload_half3(i, in).z + 3 * vloada_half3(i, in).z + vload_half8(i, in + 1).s7;
    }";
    let input = table(130, |i| half::f16::from_f32(i as f32 / 4.0).to_bits());
    let wanted = |i| (i + 2 * (3 * i + 2) + 3 * (4 * i + 2) + 8 * i + 8) as f32 / 4.0;
    check(source, Launch::new(&[16]), &input, &table(16, wanted));
}

#[test]
fn shuffles_use_the_low_bits_of_the_mask() {
    let source = "kernel void k(global const int *in, global int4 *out) {
        uint i = get_global_id(0);
        float4 low = convert_float4(vload4(0, in)), high = convert_float4(vload4(1, in));
        out[i].xy = convert_int2(shuffle2(low, high, (uint2)(i, -i)));
        out[i].zw = convert_int2(shuffle(convert_char2(low.xy), (uchar16)(i) + (uchar16)((uchar8)0, (uchar8)1)).s0f);
    }";
    let wanted = |i: i32| [i & 7, -i & 7, i & 1, (i + 1) & 1].map(|at| 10 + at);
    check(source, Launch::new(&[32]), &table(8, |i| 10 + i), &table(32, wanted));
}

#[test]
fn the_global_side_of_a_copy_has_the_stride() {
    let source = "kernel void k(global const int3 *in, global int3 *out) {
        local int3 tile[20];
        prefetch(in, 40);
        event_t copied = async_work_group_strided_copy(tile, in, 20, 2, 0);
        wait_group_events(1, &copied);
        copied = async_work_group_strided_copy(out, tile, 20, 3, 0);
        wait_group_events(1, &copied);
    }";
    let wanted = |i| [if i % 3 == 0 { i / 3 * 2 + 1 } else { 0 }; 4];
    check(
        source,
        Launch::new(&[4, 2]).local(&[4, 2]),
        &table(40, |i| [i + 1; 4]),
        &table(60, wanted),
    );
}

#[test]
fn truth_is_one_for_scalars_and_all_ones_for_vectors() {
    type Test = fn(f64, f64) -> bool;
    let tests: [(&str, Test); 14] = [
        ("isequal(x, y)", |x, y| x == y),
        ("isnotequal(x, y)", |x, y| x != y),
        ("isgreater(x, y)", |x, y| x > y),
        ("isgreaterequal(x, y)", |x, y| x >= y),
        ("isless(x, y)", |x, y| x < y),
        ("islessequal(x, y)", |x, y| x <= y),
        ("islessgreater(x, y)", |x, y| x.partial_cmp(&y).is_some_and(|order| order.is_ne())),
        ("isordered(x, y)", |x, y| x.partial_cmp(&y).is_some()),
        ("isunordered(x, y)", |x, y| x.partial_cmp(&y).is_none()),
        ("isfinite(x)", |x, _| x.is_finite()),
        ("isinf(x)", |x, _| x.is_infinite()),
        ("isnan(x)", |x, _| x.is_nan()),
        ("isnormal(x)", |x, _| x.abs() == 1.0),
        ("signbit(x)", |x, _| x.is_sign_negative()),
    ];
    for (ty, subnormal) in [("half", 1e-5), ("float", 1e-40), ("double", 1e-310)] {
        let values = [0.0, -0.0, 1.0, -1.0, subnormal, f64::INFINITY, -f64::INFINITY, f64::NAN];
        let inputs: Vec<_> =
            values.iter().flat_map(|&x| values.map(|y| [x, y, 0.0].map(f64::to_bits))).collect();
        let prelude = format!(
            "{ty} x = convert_{ty}(as_double(a)), y = convert_{ty}(as_double(b)); {ty}2 u = x, v = y;"
        );
        let both = |(call, _): (&str, _)| {
            format!("{call} - 2 * {}.y", call.replace("(x", "(u").replace("y)", "v)"))
        };
        for ((call, holds), results) in
            tests.iter().zip(evaluate(&prelude, &tests.map(both), &inputs))
        {
            let wanted =
                |&[x, y, _]: &[u64; 3]| 3 * u64::from(holds(f64::from_bits(x), f64::from_bits(y)));
            assert_eq!(results, inputs.iter().map(wanted).collect::<Vec<_>>(), "{ty} {call}");
        }
    }
}

#[test]
fn lengths_neither_overflow_nor_vanish() {
    for (ty, least, greatest, tolerance) in
        [("half", -24, 11, 1e-3), ("float", -149, 123, 3e-7), ("double", -1074, 1019, 6e-16)]
    {
        let source = format!(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
            kernel void k(global const int *in, global int *out) {{
                {ty} unit = ldexp(({ty})1, in[get_global_id(0)]);
                {ty}4 p = ({ty}4)(3, -4, 12, 0) * unit;
                double4 error = convert_double4(normalize(p)) - (double4)(3, -4, 12, 0) / 13;
                out[get_global_id(0)] = (length(p) == 13 * unit) + (distance(p.xy, p.ww) == 5 * unit)
                    + all(fabs(error) < {tolerance:e}) + (normalize(p.y) == -1) + all(normalize(p.www) == 0)
                    + all(normalize(({ty}2)(p.x, -INFINITY)) == ({ty}2)(0, -1))
                    + all(isnan(normalize(({ty}3)(p.x, NAN, INFINITY))));
            }}"
        );
        let exponents: Vec<i32> = (least..=greatest).collect();
        check(&source, Launch::new(&[exponents.len()]), &exponents, &vec![7; exponents.len()]);
    }
}

#[test]
fn products_and_blends() {
    let source = "kernel void k(global const float4 *in, global float4 *out) {
        float4 p = in[0], q = in[1];
        out[0] = cross(p, q);
        out[1] = (float4)(dot(p, q), dot(p.xyz, q.xyz), fast_length(p.zw), fast_distance(p.x, q.x));
        out[2] = (float4)(fast_normalize(p.xy * (float2)(0, 1)), fast_normalize(p.xy * 0));
        out[3] = (float4)(mix(p.xy, q.xy, 0.25f), mad(p.z, q.z, 1.f), smoothstep(p.x, q.x, p.y));
    }";
    let wanted = [
        [-4.0, 8.0, -4.0, 0.0],
        [70.0, 38.0, 5.0, 4.0],
        [0.0, 1.0, 0.0, 0.0],
        [2.0, 3.0, 22.0, 0.15625f32],
    ];
    check(source, Launch::new(&[1]), &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], &wanted);
}

#[test]
fn a_pointer_may_become_one_to_vectors_without_a_cast() {
    let source = "kernel void k(global const float *in, global float *out) {
        global float2 *wholes = out;
        vstore2(modf(vload2(0, in), wholes), 1, out);
    }";
    check(source, Launch::new(&[1]), &[1.5f32, -2.25], &[1f32, -2.0, 0.5, -0.25]);
}
