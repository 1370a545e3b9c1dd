//! Modules that are only part of a program.

use crate::{HIP, OPENCL, Project, REMARKS};

const PRELUDE: &str = "
#define __device__ extern \"C\" __attribute__((device, noinline))
#define __global__ extern \"C\" __attribute__((global))
#define SWAP { __attribute__((shared)) int cells[64]; int old = cells[at]; cells[old] = at; return old; }
";

/// Compiles HIP at level 0, where LLVM leaves functions exported, and expects clang's own code.
#[track_caller]
fn expect_left_to_llvm(source: &str, reason: &str) {
    let project = Project::with(&[("part.hip", &format!("{PRELUDE}{source}"))]);
    let arguments = format!("{HIP} {REMARKS} --cuda-device-only -O0 -S part.hip -o -");
    let ours = project.clang(&arguments);
    ours.says_once(&format!("remark: LDS is left to LLVM: 'swap' needs some, and {reason}"));
    assert_eq!(ours.output, project.stock_clang(&arguments).output);
}

#[test]
fn a_library_is_left_to_llvm() {
    expect_left_to_llvm("__device__ int swap(int at) SWAP", "no kernel calls it");
}

#[test]
fn a_possible_callback_is_left_to_llvm() {
    expect_left_to_llvm(
        "__device__ int swap(int at) SWAP
         __device__ int elsewhere(int (*)(int));
         __global__ void direct(int *p) { *p = swap(*p); }
         __global__ void indirect(int *p) { *p = elsewhere(swap); }",
        "the undefined 'elsewhere' may call it",
    );
}

#[test]
fn a_weak_function_is_left_to_llvm() {
    expect_left_to_llvm(
        "__device__ __attribute__((weak)) int swap(int at) SWAP
         __global__ void k(int *p) { *p = swap(*p); }",
        "is weak",
    );
}

#[test]
fn sanitised_lds_is_left_to_llvm() {
    let source = "
      @cell = internal addrspace(3) global i32 poison
      define amdgpu_kernel void @k() sanitize_address { store i32 1, ptr addrspace(3) @cell  ret void }";
    let project = Project::with(&[("k.ll", source)]);
    let options = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -pass-remarks-missed=lanefold k.ll -o -";
    let ours = project.run(0, "llc", &format!("-load-pass-plugin ./plugin.so {options}"));
    ours.says_once("LDS is left to LLVM: 'k' is built for the address sanitiser");
}

#[test]
fn another_object_cannot_call_a_function_with_placed_lds() {
    let owner = "__device__ int swap(int at) SWAP\n__global__ void own(int *p) { *p = swap(*p); }";
    let other = "__device__ int swap(int at);\n__global__ void other(int *p) { *p = swap(*p); }";
    let project = Project::with(&[
        ("owner.hip", &format!("{PRELUDE}{owner}")),
        ("other.hip", &format!("{PRELUDE}{other}")),
    ]);
    for name in ["owner", "other"] {
        project
            .clang(&format!("{HIP} -cuid={name} --cuda-device-only -O0 -S {name}.hip -o {name}.s"));
        project.stock_clang(&format!("--target=amdgcn-amd-amdhsa -mcpu=gfx90a -c {name}.s"));
    }
    project.run(0, "ld.lld", "-shared --no-undefined owner.o");
    project.run(1, "ld.lld", "-shared --no-undefined owner.o other.o").says_once("symbol: swap");
}

#[test]
fn ir_can_still_be_linked() {
    let kernel = |name: &str, call: &str| {
        format!(
            "int twice(int);
             kernel void {name}(global int *p) {{ local int t[16]; t[p[0]] = 1; p[1] = {call}(t[p[2]]); }}"
        )
    };
    let project = Project::with(&[
        ("whole.cl", &format!("{} int twice(int x) {{ return 2 * x; }}", kernel("whole", ""))),
        ("part.cl", &kernel("part", "twice")),
    ]);
    project.clang(&format!("{OPENCL} -O2 -c -emit-llvm whole.cl part.cl"));
    project.run(0, "llvm-link", "whole.bc part.bc -o linked.bc");
    let target = "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib";
    let printed = project.clang(&format!("{target} {REMARKS} -O2 -S linked.bc -o -"));
    assert_eq!(printed.lds(), [64, 64]);
    assert_eq!(printed.messages.matches("the LDS frame takes 64 bytes").count(), 2);
}

#[test]
fn an_exported_callee_stays_while_a_copy_takes_fields_by_value() {
    let source = "
      typedef struct { float x; short y; } Pair;
      __attribute__((noinline)) void advance(Pair *p) { p->x += p->y; }
      __attribute__((noinline)) float pick(float *p, int i) { return p[i]; }
      kernel void moves(global float *p) { Pair q = {p[0], p[1]}; advance(&q); *p = q.x; }
      kernel void stays(global float *p, int i) { float a[] = {p[0], p[1]}; *p = pick(a, i); }";
    let project = Project::with(&[("calls.cl", source)]);
    let printed = project.clang(&format!("{OPENCL} {REMARKS} -O2 -S calls.cl -o -"));
    printed.says_once("'a' stays in scratch: its address is passed to 'pick'");
    assert!(matches!(printed.scratch()[..], [0, bytes] if bytes > 0));
    let defines = |name: &str| printed.output.contains(&format!("\n{name}:"));
    assert!(defines("advance") && defines("advance.private"));
    assert!(defines("pick") && !defines("pick.private"));
}
