//! `lanefold build` for AMD GPUs, judged by what LLVM's tools read from its output.

mod built_ins;
mod parallel_cxx;
mod project;
mod synchronisation;
mod targets;

use std::fs;

use lanefold_passes::{Architecture, Processor};
use project::{Project, field};

/// Uses built-ins, a private array, and LDS both in the kernel and in a callee.
const HISTOGRAM: &str = "
__attribute__((noinline)) void add(local int *total, int x) { atomic_add(total, x); }
kernel void histogram(global float *data, int n) {
  local int total;
  int bins[25] = {0};
  for (int i = 0; i < n; i++) bins[(uint)sin(data[i + get_global_id(0)]) % 25]++;
  add(&total, bins[n % 25]);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = total;
}";

/// LLVM's own pass would put this array in registers. Ours is told that none are left.
const ARRAY_THAT_STAYS: &str = r#"
define amdgpu_kernel void @stays(ptr addrspace(3) %out, i32 %i, i32 %j) "lanefold-promoted-registers"="512" {
  %array = alloca [8 x i32], addrspace(5)
  %write = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %i
  store i32 %j, ptr addrspace(5) %write
  %read = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %j
  %value = load i32, ptr addrspace(5) %read
  store i32 %value, ptr addrspace(3) %out
  ret void
}"#;

fn kernel_around(instructions: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{ {instructions} ret void }}"
    )
}

#[test]
fn a_kernel_becomes_a_linked_code_object_without_scratch() {
    let notes = Project::with(&[("a.cl", HISTOGRAM)]).code_object("a.cl --target gfx90a");
    assert_eq!(field(&notes, "Type:"), "DYN (Shared object file)");
    assert_eq!(field(&notes, "amdhsa.target:"), "amdgcn-amd-amdhsa--gfx90a");
    assert_eq!(field(&notes, ".symbol:"), "histogram.kd");
    assert_eq!(field(&notes, ".group_segment_fixed_size:"), "4");
    assert_eq!(field(&notes, ".private_segment_fixed_size:"), "0");
}

#[test]
fn every_level_and_language_version_builds() {
    let project = Project::with(&[("a.cl", HISTOGRAM)]);
    for options in ["-O0 -cl-std=CL1.2", "-O1 -cl-std=CL2.0", "-O2 -cl-std=CL3.0"] {
        let notes = project.code_object(&format!("a.cl --target gfx1100 {options}"));
        assert_eq!(field(&notes, ".group_segment_fixed_size:"), "4", "{options}");
    }
}

#[test]
fn every_amdgcn_processor_builds() {
    let project = Project::with(&[("a.ll", ARRAY_THAT_STAYS)]);
    let is_real =
        |it: &&Processor| it.architecture == Architecture::Amdgcn && *it != Processor::GENERIC;
    for processor in Processor::ALL.iter().filter(is_real) {
        let name = processor.aliases.first().unwrap_or(&processor.name);
        project.build(&format!("a.ll --target {name} -o out.hsaco"));
        let object = fs::read(project.path("out.hsaco")).unwrap();
        let target = format!("amdgcn-amd-amdhsa--{}", processor.name);
        assert!(String::from_utf8_lossy(&object).contains(&target), "{name}");
    }
}

#[test]
fn llvm_promotes_nothing() {
    let project = Project::with(&[("a.ll", ARRAY_THAT_STAYS)]);
    let by_llvm = project.llvm("llc", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a a.ll -o -");
    assert_eq!(field(&by_llvm, ".private_segment_fixed_size:"), "0");
    let notes = project.code_object("a.ll --target gfx90a");
    assert_eq!(field(&notes, ".private_segment_fixed_size:"), "36");
}

#[test]
fn llvm_finds_no_lds_left_to_place() {
    let project = Project::with(&[("a.cl", HISTOGRAM)]);
    project.build("a.cl --target gfx90a --emit llvm-ir");
    let before = project.llvm("opt", "-S -passes=verify a.ll");
    assert!(before.contains("!absolute_symbol") && before.contains("\"amdgpu-lds-size\"=\"4\""));
    assert_eq!(project.llvm("opt", "-S -passes=amdgpu-lower-module-lds a.ll"), before);
}

#[test]
fn emitted_ir_builds_again() {
    let project = Project::with(&[("a.cl", HISTOGRAM)]);
    for (form, file) in [("llvm-ir", "a.ll"), ("llvm-bc", "a.bc")] {
        project.build(&format!("a.cl --target gfx90a --emit {form}"));
        let notes = project.code_object(&format!("{file} --target gfx90a"));
        assert_eq!(field(&notes, ".group_segment_fixed_size:"), "4");
    }
}

/// The CPU runs such IR in whole groups alone, so the test plays the dispatcher.
#[test]
fn the_last_group_may_be_smaller() {
    let source = "kernel void k(global ulong4 *out) {
        *out = (ulong4)(get_local_size(0), get_enqueued_local_size(0), get_global_linear_id(),
                        get_local_linear_id());
    }";
    let project = Project::with(&[("a.cl", source)]);
    project.build("a.cl -cl-std=CL2.0 --target gfx90a --emit llvm-ir");
    let mut ir = fs::read_to_string(project.path("a.ll")).unwrap();
    // Work-item 3,1,0 of group 2,0,0, in a launch of 20,2,1 with groups of 8,2,1.
    let packet = "{ i32, [4 x i16], [3 x i32] } \
        { i32 0, [4 x i16] [i16 8, i16 2, i16 1, i16 0], [3 x i32] [i32 20, i32 2, i32 1] }";
    ir += &format!("@packet = addrspace(4) constant {packet}\n");
    let ids =
        [("workgroup", [2, 0, 0]), ("workitem", [3, 1, 0])].into_iter().flat_map(|(of, id)| {
            ["x", "y", "z"]
                .into_iter()
                .zip(id)
                .map(move |(axis, id)| (format!("{of}.id.{axis}"), "i32", id.to_string()))
        });
    for (query, ty, answer) in
        ids.chain([("dispatch.ptr".into(), "ptr addrspace(4)", "@packet".into())])
    {
        let name = format!("@llvm.amdgcn.{query}(");
        let kept = ir.lines().filter(|line| !(line.starts_with("declare") && line.contains(&name)));
        ir = kept.map(|line| line.replace(&name, &format!("@{query}(")) + "\n").collect();
        ir += &format!("define {ty} @{query}() {{ ret {ty} {answer} }}\n");
    }
    fs::write(project.path("b.ll"), ir).unwrap();
    let out = project.output_of(env!("CARGO_BIN_EXE_lanefold"), "run b.ll --global 1 -- zeros:1");
    assert!(out.contains("= 4 8 39 7"), "{out}");
}

#[test]
fn only_debug_builds_keep_source_lines() {
    let project = Project::with(&[("a.cl", "kernel void k(global int *p) { *p = 1; }")]);
    let has_lines = |option| {
        project.build(&format!("a.cl --target gfx90a --emit asm -o - {option}")).contains(".loc")
    };
    assert_eq!((has_lines(""), has_lines("-g")), (false, true));
}

#[test]
fn files_are_linked_and_dead_code_is_ignored() {
    let project = Project::with(&[
        ("a.cl", "int answer(void); kernel void k(global int *p) { *p = answer(); }"),
        ("b.ll", "define i32 @answer() { ret i32 4242 }"),
        ("c.cl", "int absent(void); int unused(void) { return absent(); }"),
    ]);
    let ir = project.build("a.cl b.ll c.cl --target gfx90a --emit llvm-ir -o -");
    assert!(ir.contains("store i32 4242"), "{ir}");
}

#[test]
fn hip_files_are_linked() {
    let header = "inline __device__ int twice(int x) { return 2 * x; }
        static __device__ int own = OWN;
        extern __device__ int common;
        template <class T> __global__ void shared(T *p) { *p = 1; }
        template __global__ void shared(int *);";
    let first =
        "#define OWN 1\n#include \"h.h\"\n__device__ int common = 40; __device__ int other();
        __global__ void k(int *p) { *p = twice(own) + other(); }";
    let second = "#define OWN 300\n#include \"h.h\"
        __device__ int other() { return twice(own) + common; }";
    let project = Project::with(&[("h.h", header), ("a.hip", first), ("b.cu", second)]);
    let out = project.emulate("a.hip b.cu --target gfx90a", "--kernel k --global 1 -- zeros:1");
    assert!(out.contains("= 642"), "{out}");
}

#[test]
fn what_other_drivers_accept_builds() {
    let source = "inline void flip_sign(global uint *bits) { *bits ^= 0x80000000u; }
        kernel void k(global float *x) { *x = 2; flip_sign(x); ulong address = x; }";
    let project = Project::with(&[("a.cl", source)]);
    let out = project.emulate("a.cl --target gfx90a -O0", "--global 1 -- zeros:1");
    assert!(out.contains("= -2"), "{out}");
}

#[test]
fn controls_follow_the_options_and_the_processor() {
    let project = Project::with(&[("a.cl", "kernel void k(global float *p) { *p = sqrt(*p); }")]);
    project.add_rocm();
    for (options, expected) in [
        ("--target gfx90a", [10, 20, 30, 40, 51, 9010, 600]),
        (
            "--target gfx1100 -cl-denorms-are-zero -cl-finite-math-only",
            [10, 21, 30, 41, 50, 11000, 600],
        ),
        ("--target gfx90a -cl-fp32-correctly-rounded-divide-sqrt", [10, 20, 31, 40, 51, 9010, 600]),
        (
            "--target gfx90a -cl-fast-relaxed-math --device-libs rocm/amdgcn/bitcode",
            [11, 21, 30, 40, 51, 9010, 600],
        ),
    ] {
        let ir = project.build(&format!("a.cl -O0 --emit llvm-ir -o - {options}"));
        let constant = |line: &str| line.split_once(" constant i32 ")?.1.parse().ok();
        let mut controls: Vec<u32> = ir.lines().filter_map(constant).collect();
        controls.sort_by_key(|value| expected.iter().position(|it| it == value));
        assert_eq!(controls, expected, "{options}");
    }
    let ended = project.run(env!("CARGO_BIN_EXE_lanefold"), "build a.cl --target gfx1201");
    assert!(
        String::from_utf8_lossy(&ended.stderr).contains("do not know gfx1201, so libclc is used")
    );
    assert!(ended.status.success());
}

#[test]
fn printf_needs_the_device_libraries() {
    let source =
        "kernel void k(int n) {\n  constant char *format = \"n=%d\";\n  printf(format, n);\n}";
    let project = Project::with(&[("a.cl", source)]);
    project.expect_failure("a.cl --target gfx90a", 1, "a.cl:3:3: error: printf needs ROCm");
    project.add_rocm();
    for level in ["-O0", "-O3"] {
        let notes = project.code_object(&format!("a.cl --target gfx90a {level}"));
        assert!(notes.contains("1:1:4:n=%d") && notes.contains("hidden_printf_buffer"), "{notes}");
    }
}

#[test]
fn undefined_functions_are_named_at_their_line() {
    let source = "int absent(int);
        kernel void k(global float4 *p, image2d_t image) {
          *p = read_imagef(image, (int2)absent(1));
        }";
    let project = Project::with(&[("a.cl", source)]);
    project.expect_failure("a.cl --target gfx90a", 1, "a.cl:3:41: error: the function 'absent'");
    project.expect_failure(
        "a.cl --target gfx90a",
        1,
        "a.cl:3:16: error: the function 'read_imagef(",
    );
}

#[test]
fn a_function_that_is_named_like_those_of_enqueue_is_the_users() {
    let source = "int __get_kernel_id(void) { return 7; }
        kernel void k(global int *p) {
          int (^next)(int) = ^(int x) { return x + __get_kernel_id(); };
          *p = next(*p);
        }";
    let project = Project::with(&[("a.cl", source)]);
    for target in ["gfx90a", "sm_80"] {
        project.build(&format!("a.cl -cl-std=CL2.0 -O0 --target {target} --emit llvm-ir -o a.ll"));
        let ir = fs::read_to_string(project.path("a.ll")).expect("it was written");
        assert!(ir.contains("@__get_kernel_id("), "{ir}");
    }
}

#[test]
fn ir_for_another_target_is_refused() {
    let project = Project::with(&[
        ("spir.ll", r#"target triple = "spir64""#),
        ("older.ll", r#"define amdgpu_kernel void @k() "target-cpu"="gfx906" { ret void }"#),
        ("host.ll", &kernel_around("%slot = alloca i32")),
        ("a.cl", "kernel void k(void) {}"),
    ]);
    project.expect_failure("spir.ll --target gfx90a", 1, "the IR is for spir64");
    project.expect_failure(
        "a.cl spir.ll --target gfx90a",
        1,
        "cannot link spir.ll: it is for spir64",
    );
    project.expect_failure("older.ll --target gfx90a", 1, "compiled for gfx906, not for gfx90a");
    project.expect_failure("host.ll --target gfx90a", 1, "the IR is not valid for amdgcn");
    project.expect_failure("a.cl --target redwood", 2, "R600");
    project.expect_failure("a.cl --target gfx90a --device-libs .", 1, "it has no opencl.bc");
}

#[test]
fn what_the_code_generator_lacks_is_named() {
    let check = |processor: &str, instructions: &str, words: &str| {
        let kernel = kernel_around(&format!("{instructions}, ptr addrspace(1) %p"));
        let project = Project::with(&[("a.ll", &kernel)]);
        project.expect_failure(&format!("a.ll --target {processor}"), 1, words);
    };
    check("gfx90a", "%r = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()  store i32 %r", "'llvm.nvvm");
    check("gfx90a", "%r = sitofp i32 %n to fp128  store fp128 %r", "arithmetic on fp128");
    check(
        "gfx90a",
        "%a = alloca [99999 x i32], addrspace(5)  store ptr addrspace(5) %a",
        "cannot generate code: stack frame size",
    );
    check("gfx600", "%r = load volatile i32, ptr null  store i32 %r", "a generic pointer");
    check(
        "gfx90a",
        "%x = sitofp i32 %n to double  %r = call double @llvm.sin(double %x)  store double %r",
        "gfx90a does not support the intrinsic 'llvm.sin.f64'",
    );
    check(
        "gfx900",
        "%r = call i32 @llvm.amdgcn.sdot4(i32 %n, i32 %n, i32 %n, i1 0)  store i32 %r",
        "gfx900 has no instruction for 'llvm.amdgcn.sdot4'",
    );
}

#[test]
fn too_much_lds_is_an_error() {
    let source =
        "kernel void k(global int *p) { local int tile[9000]; tile[*p] = 1; *p = tile[p[1]]; }";
    let words = "local memory (36000) exceeds limit (32768) in function 'k'";
    Project::with(&[("a.cl", source)]).expect_failure("a.cl --target gfx600", 1, words);
}
