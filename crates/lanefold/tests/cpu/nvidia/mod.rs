//! Kernels give the right results as they are compiled for NVIDIA's GPUs, and what cannot be compiled
//! is named.

mod instructions;
mod refusals;

use lanefold::{Arg, Emit, Executable, Launch, Program, Report};
use lanefold_abi::ptx::{self, Kind};

use crate::table;

const FEATURES: &str = include_str!("features.cl");

fn program(name: &str, source: &str, level: &str) -> Program {
    let standard = name.ends_with(".cl").then_some("-cl-std=CL3.0");
    let options = standard.into_iter().chain([level]);
    Program::new().source(name, source).options(options).expect("they are options")
}

/// Loads what the pipeline hands to the code generator.
pub fn lowered(program: &Program) -> Executable {
    let ir = program.build("sm_90", Emit::Ir).unwrap_or_else(|error| panic!("{error}")).bytes;
    Program::new().source("lowered.ll", ir).load().unwrap_or_else(|error| panic!("{error}"))
}

fn ptx(program: &Program) -> (ptx::Program, String) {
    let bytes = program.build("sm_90", Emit::Object).unwrap_or_else(|it| panic!("{it}")).bytes;
    let text = String::from_utf8(bytes).expect("it is text");
    assert!(text.is_ascii());
    let json = text.lines().next().and_then(|line| line.strip_prefix(ptx::PREFIX));
    (ptx::Program::from_json(json.expect("it has a signature")).expect("it is valid"), text)
}

/// Runs a kernel `(const int *in, int *out, local ...)`.
#[track_caller]
pub fn check(
    executable: &Executable,
    kernel: &str,
    range: &Launch,
    (input, locals): (&[i32], &[usize]),
    expected: &[i32],
) -> Report {
    let mut out = vec![0; expected.len()];
    let mut args = vec![Arg::buffer(input), Arg::buffer_mut(&mut out)];
    args.extend(locals.iter().map(|&bytes| Arg::local(bytes)));
    // SAFETY: the kernels of these tests stay within their buffers.
    let report = unsafe { executable.launch(kernel, range, &mut args) };
    let report = report.unwrap_or_else(|error| panic!("{kernel}: {error}"));
    assert_eq!(out, expected, "{kernel} for sm_90");
    report
}

#[test]
fn lowered_kernels_take_the_same_arguments() {
    let input = table(64, |i| (i * i * 7 + i) % 19 - 8);
    let (group, plain) = (Launch::new(&[64]).local(&[64]), (&input[..], &[][..]));
    for level in ["-O0", "-O3"] {
        let it = &lowered(&program("features.cl", FEATURES, level));
        let mirrored: Vec<_> = input.iter().rev().map(|x| 10101 * x).collect();
        check(it, "local_arguments", &group, (&input, &[65, 1024]), &mirrored);
        let entries =
            table(64, |i| [&[2, 3, 5, 7], &input[..]][i as usize % 2][i as usize / 2 % 4]);
        check(it, "constant_buffer", &group, plain, &entries);
        let answers = table(48, |i| [1, 6, i / 8, 2, i / 24, i / 8 % 3 * 4 + i % 4, 0, 1]);
        check(it, "queries", &Launch::new(&[8, 6]).local(&[4, 3]), plain, answers.as_flattened());
        let (least, most) = (input.iter().min(), input.iter().max_by_key(|&&x| x as u32));
        let totals = [*least.unwrap(), input.iter().sum(), 128, *most.unwrap(), -64];
        check(it, "atomics", &group, plain, &totals);
        let seen = table(128, |i| if i < 64 { 0 } else { 1 + input[(i as usize - 64) ^ 1] });
        check(it, "restricted", &group, plain, &seen);
        let sums: Vec<_> = input.iter().map(|x| 5 * x + x.abs() + 100).collect();
        check(it, "calls_a_kernel", &group, plain, &sums);
        let printed = check(it, "prints", &Launch::new(&[1]), plain, &[0]).printed;
        assert_eq!(printed, "ff,f8|  0.5,  1.0, -2.0|-1099511627776%|text|c|-1|ffff|-3,4\n");
    }
}

#[test]
fn the_driver_can_pass_every_parameter() {
    let (signature, text) = ptx(&program("features.cl", FEATURES, "-O3"));
    let kernel = |name| signature.kernels.iter().find(|kernel| kernel.name == name).unwrap();
    let params = kernel("local_arguments").params.iter().map(|it| (it.kind, it.bytes.unwrap()));
    let expected = [(Kind::ConstBuffer, 4), (Kind::Buffer, 4), (Kind::Local, 1), (Kind::Local, 16)];
    assert_eq!(params.collect::<Vec<_>>(), expected);
    assert!(kernel("queries").takes_dimensions && !kernel("atomics").takes_dimensions);
    assert_eq!(kernel("queries").params.len(), 2);
    for line in [".param .u32 local_arguments_param_3", ".param .u32 queries_param_2"] {
        assert!(text.contains(line), "{line} is missing:\n{text}");
    }
    assert!(!text.contains(".ptr .shared") && !text.contains(".const"), "{text}");
    assert!(!text.contains("function __clang_ocl"), "a kernel's body is still a function:\n{text}");
}

#[test]
fn entries_have_names_that_ptx_allows() {
    let source =
        "template <class T, int N> __global__ void __launch_bounds__(128, 2) fill(T *out) {
            extern __shared__ int room[];
            room[threadIdx.x] = N;
            __syncthreads();
            out[threadIdx.x] = room[threadIdx.x ^ 1];
        }
        template __global__ void fill<int, 3>(int *);
        extern \"C\" __global__ void größe(int *out) { *out = __CUDA_ARCH__; }";
    let program = program("names.cu", source, "-O2");
    let (signature, text) = ptx(&program);
    let names: Vec<_> =
        signature.kernels.iter().map(|it| (&*it.name, it.entry.as_deref())).collect();
    assert_eq!(names, [("fill<int,3>", Some("fill_int_3_")), ("größe", Some("gr__e"))]);
    assert!(signature.kernels[0].has_dynamic_shared && signature.kernels[0].max_group_items == 128);
    assert!(text.contains(".entry fill_int_3_(") && text.contains(".minnctapersm 2"), "{text}");

    let mut out = [0; 1];
    // SAFETY: it writes one number.
    unsafe {
        lowered(&program).launch("größe", &Launch::new(&[1]), &mut [Arg::buffer_mut(&mut out)])
    }
    .unwrap();
    assert_eq!(out, [900]);
}

/// The CPU keeps every order and gives every result exactly, so only the PTX can show these.
#[test]
fn orders_and_accuracy_are_those_asked_for() {
    let code = |body: &str, option: &str| {
        let source = format!("kernel void k(global atomic_int *p, global float *x) {{ {body}; }}");
        ptx(&program("k.cl", &source, option)).1
    };
    let fences = |order| {
        let text = code(
            &format!("atomic_fetch_add_explicit(p, 1, memory_order_{order}, memory_scope_device)"),
            "-O2",
        );
        let (before, after) = text.split_once("atom.global.add").unwrap();
        [before, after].map(|part| part.contains("membar.gl"))
    };
    assert_eq!(fences("relaxed"), [false, false]);
    assert_eq!(fences("release"), [true, false]);
    assert_eq!(fences("acquire"), [false, true]);

    let quotient = "x[0] = sqrt(x[1]) / x[2]";
    let (usual, exact) =
        (code(quotient, "-O2"), code(quotient, "-cl-fp32-correctly-rounded-divide-sqrt"));
    assert!(usual.contains("div.full.f32") && usual.contains("sqrt.approx.f32"), "{usual}");
    assert!(exact.contains("div.rn.f32") && exact.contains("sqrt.rn.f32"), "{exact}");
    assert!(!code("x[0] = tanh(x[1])", "-O2").contains("div.full"));
    assert!(code("x[0] = sin(x[1])", "-cl-fast-relaxed-math").contains("sin.approx"));
}

#[test]
fn cuda_keeps_what_it_has_under_nvcc() {
    let source = "#include <cooperative_groups.h>
        static __constant__ int table[4];
        __global__ void function_name(const int *in, int *out) {
            int4 four = __ldg((const int4 *)in);
            cooperative_groups::this_thread_block().sync();
            *out = __byte_perm(four.x, four.y, __ldg(in + 2)) + table[four.w];
        }
        __global__ void publish(int *__restrict__ data, int *flag) {
            *data = 12345;
            __threadfence();
            atomicExch(flag, 1);
            *data = 0;
        }";
    let program = program("k.cu", source, "-O2");
    let (_, text) = ptx(&program);
    for word in
        ["ld.global.nc", "prmt", "barrier.sync", "ld.const", "12345", ".entry __function_name"]
    {
        assert!(text.contains(word), "{word} is missing:\n{text}");
    }
    let input = [0x4433_2211, -1, 0x0c12, 0];
    check(&lowered(&program), "function_name", &Launch::new(&[1]), (&input, &[]), &[0x11ff_2233]);
}

#[test]
fn ir_from_another_front_end_may_call_libdevice() {
    let source = r#"target triple = "nvptx64-nvidia-cuda"
        define void @k(ptr %in, ptr %out) "nvvm.reqntid"="4" {
          %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %x = uitofp i32 %i to float
          %power = call float @__nv_exp2f(float %x)
          %cube = call float @llvm.pow.f32(float %power, float 3.0)
          %whole = fptosi float %cube to i32
          %at = getelementptr i32, ptr %out, i32 %i
          store i32 %whole, ptr %at
          ret void
        }
        declare float @__nv_exp2f(float)
        !nvvm.annotations = !{!0}
        !0 = !{ptr @k, !"kernel", i32 1}"#;
    let program = program("k.ll", source, "-O2");
    check(&lowered(&program), "k", &Launch::new(&[4]), (&[0], &[]), &[1, 8, 64, 512]);
    assert_eq!(ptx(&program).0.kernels[0].required_size, Some([4, 1, 1]));
}

#[test]
fn casts_in_lowered_ir_have_the_results_of_ptx() {
    let source = "kernel void k(global const int *in, global int *out) {
        float x = as_float(in[0]), nan = as_float(in[1]);
        out[0] = x, out[1] = -x, out[2] = nan, out[3] = (double)nan * in[0];
        out[4] = (long)nan >> 32, out[5] = (short)x;
        out[6] = (double)((__int128)in[0] << 70) * 0x1p-70;
    }";
    let input = [3e10, f32::NAN].map(|x| x.to_bits() as i32);
    let expected = [i32::MAX, i32::MIN, 0, i32::MIN, i32::MIN, i16::MAX.into(), input[0]];
    let program = program("k.cl", source, "-O2");
    check(&lowered(&program), "k", &Launch::new(&[1]), (&input, &[]), &expected);
    assert!(!ptx(&program).1.contains(".extern"));
}

#[test]
fn calls_of_printf_on_both_sides_of_a_branch_keep_their_formats() {
    let source =
        r#"kernel void k(global int *p) { if (*p) printf("odd\n"); else printf("even\n"); }"#;
    let (executable, range) = (lowered(&program("k.cl", source, "-O3")), Launch::new(&[1]));
    let report = crate::launch(&executable, &range, &mut [Arg::buffer_mut(&mut [1])]).unwrap();
    assert_eq!(report.printed, "odd\n");
}
