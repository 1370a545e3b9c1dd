//! The headers' functions have the vendors' types and values. Their errors are measured in `maths/cuda.rs`.

use lanefold::{Arg, Emit, Launch, Program};

const WAYS: [(&str, &str); 5] =
    [("cu", "cpu"), ("cu", "sm_90"), ("cu", "gfx90a"), ("hip", "cpu"), ("hip", "gfx90a")];

/// `table.h` says how they work.
const TABLES: &str = concat!(
    include_str!("table.h"),
    include_str!("conversions.cu"),
    include_str!("numbers.cu"),
    include_str!("halves.cu"),
);
/// The room in each of the kernel's two lists.
const LIST_LENGTH: usize = 500;

#[test]
fn every_row_holds_on_every_target() {
    let mut faults = Vec::new();
    for (extension, target) in WAYS {
        let mut program = Program::new().source(&format!("tables.{extension}"), TABLES);
        if target != "cpu" {
            let ir = program.build(target, Emit::Bitcode).unwrap_or_else(|error| panic!("{error}"));
            program = Program::new().source("tables.bc", ir.bytes);
        }
        if extension == "cu" && target != "cpu" {
            program.build(target, Emit::Object).unwrap_or_else(|error| panic!("{error}"));
        }
        let executable = program.load().unwrap_or_else(|error| panic!("{error}"));
        let (mut lines, mut room) = ([0i32; 2 * LIST_LENGTH], [0u128; 8]);
        let args = &mut [
            Arg::buffer(&[0]),
            Arg::buffer_mut(&mut lines),
            Arg::buffer_mut(bytemuck::cast_slice_mut::<_, f32>(&mut room)),
        ];
        let outcome = crate::launch(&executable, &Launch::new(&[1]).width(1), args);
        outcome.unwrap_or_else(|error| panic!("{error}"));
        for (at, &line) in lines.iter().enumerate().filter(|&(_, &line)| line != 0) {
            let row = TABLES.lines().nth(line as usize - 1).expect("it has that line").trim();
            let operands = if at < LIST_LENGTH { "constants" } else { "variables" };
            faults.push(format!("{row}, in .{extension} for {target}, of {operands}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn casts_clamp_in_every_lane() {
    let source =
        "__global__ void k(const float *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }";
    let executable = Program::new().source("k.cu", source).load().unwrap();
    let input = [3e10, -3e10, f32::NAN, -7.9, f32::INFINITY, 2147483520.0, -0.5, 1e9].repeat(8);
    let mut out = [0; 64];
    let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut out)];
    let report = crate::launch(&executable, &Launch::new(&[64]).local(&[64]), args).unwrap();
    assert!(report.width >= 4);
    assert_eq!(out[..], input.iter().map(|&x| x as i32).collect::<Vec<_>>());
}

#[test]
fn a_program_may_define_its_own() {
    let source = "__device__ float erfinv(float) { return 1; }
        __device__ double norm(int, const double *) { return 20; }
        __device__ long abs(long) { return 300; }
        __device__ unsigned __vadd4(unsigned, unsigned) { return 4000; }
        __device__ float __fadd_rz(float, float) { return 50000; }
        __device__ unsigned __isShared(const void *) { return 600000; }
        #include <cuda_fp16.h>
        __device__ unsigned __hgt2_mask(half2, half2) { return 7000000; }
        __global__ void k(int *out) {
            *out = erfinv(0.f) + norm(0, nullptr) + abs(0l) + __vadd4(0, 0) + __fadd_rz(0, 0)
                + __isShared(out) + __hgt2_mask(half2(), half2());
        }";
    let (executable, mut out) = (Program::new().source("k.cu", source).load().unwrap(), [0]);
    crate::launch(&executable, &Launch::new(&[1]), &mut [Arg::buffer_mut(&mut out)]).unwrap();
    assert_eq!(out, [7654321]);
}

#[test]
fn what_is_missing_is_named_with_its_line() {
    let calls = ["j0f(1)", "erfcx(1.)", "cyl_bessel_i0(1.)"];
    let source = format!("__global__ void k(double *x) {{\n*x = {};\n}}", calls.join(";\n*x = "));
    let message = Program::new().source("k.cu", source).load().err().unwrap().to_string();
    for (call, line) in calls.iter().zip(2..) {
        let (name, place) = (call.split('(').next().unwrap(), format!("k.cu:{line}:"));
        assert!(message.lines().any(|it| it.contains(&place) && it.contains(name)), "{message}");
    }
}
