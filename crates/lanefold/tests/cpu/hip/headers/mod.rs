//! The headers' functions have the vendors' types and values. Their errors are measured in `maths/cuda.rs`.

use lanefold::{Arg, Emit, Launch, Program};

use super::Loaded;
use crate::table;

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
fn what_a_gpu_lacks_is_named_with_its_line() {
    let source = "__global__ void k(double *x) {\n*x = j0(*x);\n}";
    let error = Program::new().source("k.cu", source).build("sm_90", Emit::Object).err().unwrap();
    let message = error.to_string();
    assert!(message.contains("k.cu:2:") && message.contains("j0"), "{message}");
}

#[test]
fn what_only_nvidias_compiler_accepts_is_repaired() {
    let folder = tempfile::tempdir().unwrap();
    let header = r#"__device__ int lane() {
        int x;
        asm volatile("mov.u32 %0, %laneid;" : "=r"(x));
        return x % 100;
    }"#;
    std::fs::write(folder.path().join("lane.h"), header).unwrap();
    let source = r#"#include "lane.h"
        struct Sum { int value; __device__ Sum() : value(-1) {} __device__ ~Sum() { value = -2; } };
        template <class T> __global__ void k(int *out) {
            static __shared__ T first[32], second; // "
            [=] { first[lane()].value = second.value = 7; }();
            __syncthreads();
            out[threadIdx.x] = first[31 - lane()].value + second.value + sizeof "<< < >> >(;" + __LINE__;
        }
        void start(int *out) { k<Sum> << <dim3(1), 64 >> 1 >> > (out); }"#;
    let path = folder.path().join("k.cu");
    std::fs::write(&path, source).unwrap();
    let executable = Program::new().file(path).unwrap().load().unwrap_or_else(|it| panic!("{it}"));
    let mut out = [0; 32];
    let range = Launch::new(&[32]).local(&[32]);
    crate::launch(&executable, &range, &mut [Arg::buffer_mut(&mut out)]).unwrap();
    assert_eq!(out, [7 + 7 + 12 + 7; 32]);
}

#[test]
fn so_are_pragmas_in_macros_and_sides_that_one_declaration_lacks() {
    let source = "#define UNROLL #pragma unroll 2 // Twice.
        namespace shapes {
        template <class T> struct Box { __host__ __device__ Box(); __host__ __device__ T *first(); T cells[2]; };
        int twice(int x);
        }
        template <class T> shapes::Box<T>::Box() : cells{3, 4} {}
        template <class T> T *shapes::Box<T> :: first() { return cells; }
        namespace shapes { __host__ __device__ int twice(int x) { return 2 * x; } }
        __global__ void k(const int *in, int *out) {
            shapes::Box<int> box;
            UNROLL
            for (int i = 0; i < *in; i++) out[i] = shapes::twice(box.first()[i]) + __LINE__;
        }";
    let executable =
        Program::new().source("k.cu", source).load().unwrap_or_else(|it| panic!("{it}"));
    Loaded { executable, warp: 32, way: "CUDA".into() }.check("k", &[1], &[2], &[18, 20]);
}

#[test]
fn hip_has_the_commonest_of_amds_built_ins_on_the_cpu() {
    let source = "#include <hip/hip_fp16.h>
        __global__ void k(const int *in, int *out) {
            int lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
            out[lane] = __builtin_amdgcn_ds_bpermute(4 * (63 - lane), in[lane]) + __builtin_amdgcn_readlane(lane, 2);
            __builtin_amdgcn_wave_barrier();
            if (lane >= 40) out[lane] += 100 * __builtin_amdgcn_readfirstlane(lane);
            __hip_atomic_fetch_add(out + 64, float(half2(1.5f).y) * 2, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
            int zero = 0;
            __hip_atomic_compare_exchange_strong(out + 65, &zero, 7, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
        }";
    let executable =
        Program::new().source("k.hip", source).load().unwrap_or_else(|it| panic!("{it}"));
    let mut expected = table(64, |lane| 65 - lane + if lane >= 40 { 4000 } else { 0 });
    expected.extend([192, 7]);
    Loaded { executable, warp: 64, way: "HIP".into() }.check(
        "k",
        &[64],
        &table(64, |i| i),
        &expected,
    );
}

#[test]
fn a_warp_multiplies_matrices() {
    let source = "#include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void k(const int *in, float *out) {
            __shared__ half numbers[32 * 16];
            for (int i = threadIdx.x; i < 32 * 16; i += 32) numbers[i] = in[i];
            fragment<matrix_a, 32, 8, 16, half, col_major> a;
            fragment<matrix_b, 32, 8, 16, half, row_major> b;
            fragment<accumulator, 32, 8, 16, float> c;
            load_matrix_sync(a, numbers, 32);
            load_matrix_sync(b, numbers, 16);
            fill_fragment(c, 0.5f);
            mma_sync(c, a, b, c);
            store_matrix_sync(out, c, 8, mem_row_major);
        }";
    let executable =
        Program::new().source("k.cu", source).load().unwrap_or_else(|it| panic!("{it}"));
    let (input, mut out) = (crate::table(32 * 16, |i| i * i % 23 - 11), [0f32; 32 * 8]);
    let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut out)];
    crate::launch(&executable, &Launch::new(&[32]).local(&[32]), args).unwrap();
    let dot =
        |at: usize| (0..16).map(|k| input[32 * k + at / 8] * input[16 * k + at % 8]).sum::<i32>();
    assert_eq!(out, std::array::from_fn(|at| dot(at) as f32 + 0.5));
}
