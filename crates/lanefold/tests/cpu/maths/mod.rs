//! Every maths function keeps OpenCL's or CUDA's error bound, over all magnitudes and at the special values.
//!
//! `LANEFOLD_MATHS_SAMPLES` widens the sweep, and `--nocapture` shows the worst errors.

mod cuda;
mod functions;
mod reference;
mod samples;

use std::f64::consts::PI;

use lanefold::{Arg, Launch};
use lanefold_abi::Range;
use lanefold_compiler::cpu::Foreign;
use lanefold_compiler::{Emit, Job, Log, Source};
use lanefold_device::{Argument, LoadedModule};
use lanefold_jit::Jit;

use crate::{check, launch, load, table};
use functions::{FUNCTIONS, Function};
use samples::{DOUBLE, FLOAT, Format, HALF, Sample};

const DEFAULT_SAMPLES: usize = 1 << 13;

#[test]
fn halves() {
    sweep(&HALF, Setting::Host, 8);
}

#[test]
fn floats() {
    sweep(&FLOAT, Setting::Host, 8);
}

#[test]
fn doubles() {
    sweep(&DOUBLE, Setting::Host, 4);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn scalar_code_without_fused_arithmetic() {
    let oldest = Foreign { triple: "x86_64-unknown-linux-gnu", processor: "x86-64", features: "" };
    for format in [&FLOAT, &DOUBLE] {
        sweep(format, Setting::Unfused(oldest.clone()), 1);
    }
}

/// These are the functions whose rare paths differ from the CPU's.
#[test]
fn what_a_gpu_has_no_c_library_for() {
    for format in [&FLOAT, &DOUBLE] {
        sweep(format, Setting::Gpu("sm_90"), 1);
    }
}

/// Unless ROCm is installed, these are libclc's and our substitutes.
#[test]
fn the_library_for_amd() {
    for format in [&FLOAT, &DOUBLE] {
        sweep(format, Setting::Gpu("gfx90a"), 1);
    }
}

enum Setting {
    Host,
    Unfused(Foreign),
    Gpu(&'static str),
}

impl Setting {
    fn covers(&self, function: &Function) -> bool {
        let rare = ["sin(", "cos(", "tan(", "sincos(", "fmod", "rem", "tgamma", "lgamma"];
        let is_any = |names: &[&str]| {
            names.iter().any(|name| function.call.trim_start_matches('(').starts_with(name))
        };
        match self {
            Setting::Gpu("sm_90") => is_any(&rare),
            Setting::Gpu(_) => !is_any(&["native_", "half_"]),
            _ => true,
        }
    }

    /// The kernels, and what the manual calls the setting.
    fn load(self, kernels: String) -> (LoadedModule, &'static str) {
        let mut job = Job { sources: vec![Source::new("maths.cl", kernels)], ..Job::default() };
        job.options.apply(["-cl-std=CL3.0".into()]).expect("it is an option");
        let name = match self {
            Setting::Host => "host",
            Setting::Unfused(processor) => {
                job.options.foreign_cpu = Some(processor);
                "unfused"
            }
            Setting::Gpu(name) => {
                let target = name.parse().expect("it is a target");
                let ir = job.build(target, Emit::Bitcode, &mut Log::default()).expect("it builds");
                job.sources = vec![Source::new("maths.bc", ir)];
                name
            }
        };
        (Jit::new(&job, &mut Log::default()).map(Jit::load).expect("it compiles"), name)
    }
}

fn draw_samples(format: &Format) -> Vec<Sample> {
    let count = std::env::var("LANEFOLD_MATHS_SAMPLES")
        .map_or(DEFAULT_SAMPLES, |count| count.parse().expect("it is a number"));
    samples::draw(format, count)
}

fn sweep(format: &Format, setting: Setting, lanes: u32) {
    let samples = draw_samples(format);
    let functions: Vec<_> = FUNCTIONS
        .iter()
        .enumerate()
        .filter(|(_, it)| it.takes(format) && setting.covers(it))
        .collect();
    let kernels: String = functions.iter().map(|&(at, it)| kernel(at, it, format)).collect();
    let (executable, setting) = setting.load(kernels);

    let mut faults = Vec::new();
    for (kernel, &(at, function)) in functions.iter().enumerate() {
        let results = evaluate(&executable, kernel, &samples, Some(lanes));
        let mut errors = reference::errors(at, format, &samples, &results);
        if ["sm_90", "gfx90a"].contains(&setting) && function.call == "lgamma(x)" {
            // Near its negative zeros only the absolute error is small, and OpenCL sets no bound.
            let is_near_zero = |&i: &usize| samples[i].x < 0.0 && results[i].abs() < 2.0;
            let near_zero = (0..samples.len()).filter(is_near_zero);
            near_zero.for_each(|i| errors[i] *= results[i].abs() / 4.0);
        }
        faults.extend(judge(function, format, setting, &samples, &results, &errors));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Shows the worst error, and describes it if it is beyond the bound.
#[allow(clippy::print_stdout, reason = "the manual's tables come from here")]
fn judge(
    function: &Function,
    format: &Format,
    setting: &str,
    samples: &[Sample],
    results: &[f64],
    errors: &[f64],
) -> Option<String> {
    let (call, real, bound) = (function.call, format.name, function.bound(format));
    println!("{call}\t{real}\t{setting}\t{:.2}", errors.iter().copied().fold(0.0, f64::max));
    let is_wrong = |&i: &usize| {
        let is_special = function.has_special_values && samples[i].is_special();
        // The reference has an error of its own.
        errors[i] > 0.002 + if is_special { bound.min(0.5) } else { bound }
    };
    let worst =
        (0..samples.len()).filter(is_wrong).max_by(|&i, &j| errors[i].total_cmp(&errors[j]))?;
    let (sample, result, error) = (samples[worst], results[worst], errors[worst]);
    Some(format!("{real} {call} for {setting} at {sample:?} is {result:e}, {error:.2} ulp off"))
}

fn kernel(number: usize, function: &Function, format: &Format) -> String {
    let (real, call) = (format.name, function.call);
    format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k{number}(global const double4 *in, global double *out) {{
            typedef {real} real; typedef {real}2 real2; typedef {real}3 real3; typedef {real}4 real4;
            double4 all = in[get_global_id(0)];
            real x = convert_{real}(all.x), y = convert_{real}(all.y), z = convert_{real}(all.z), w;
            int n = all.w, m;
            out[get_global_id(0)] = convert_double({call});
        }}\n"
    )
}

fn evaluate(
    executable: &LoadedModule,
    kernel: usize,
    samples: &[Sample],
    width: Option<u32>,
) -> Vec<f64> {
    let mut results = vec![0.0; samples.len()];
    let buffer = |address, writable| Argument::Buffer { address, bytes: None, writable };
    let args = [
        buffer(samples.as_ptr().cast_mut().cast(), false),
        buffer(results.as_mut_ptr().cast(), true),
    ];
    let range = Range { global: vec![samples.len() as u64], ..Range::default() };
    let launch = lanefold_device::LaunchConfig { range, width, ..Default::default() };
    // SAFETY: each work-item has an element of both buffers.
    unsafe { executable.launch(kernel, &launch, &args) }.expect("it runs");
    results
}

#[test]
fn a_rare_path_does_not_keep_a_kernel_scalar() {
    for call in ["sin(x)", "tan(x)", "fmod(x, 3)"] {
        let source = format!(
            "kernel void k(global float *data) {{ float x = data[get_global_id(0)]; data[get_global_id(0)] = {call}; }}"
        );
        let report =
            launch(&load(&source), &Launch::new(&[256]), &mut [Arg::buffer_mut(&mut [1f32; 256])]);
        assert!(report.expect("it runs").width >= 4, "{call}");
    }
}

/// A subnormal sum of squares has too few digits, so OpenCL lets the vector be returned as it is.
#[test]
fn fast_normalize_keeps_a_tiny_vector() {
    let source = "kernel void k(global const float2 *in, global float2 *out) {
        out[get_global_id(0)] = fast_normalize(in[get_global_id(0)]);
    }";
    check(source, Launch::new(&[2]), &[3e-23f32, 4e-23, 0.0, -4.0], &[3e-23f32, 4e-23, 0.0, -1.0]);
}

/// OpenCL's bounds would allow otherwise, but programs count on these.
#[test]
fn results_that_the_type_holds_are_exact() {
    for real in ["float", "double"] {
        let source = format!(
            "kernel void k(global const int *in, global int *out) {{
                int i = get_global_id(0), n = i % 7;
                {real} x = in[i], power = 1, ten = 1, one = in[0] - 1;
                for (int j = 0; j < n; j++) power *= x, ten *= 10;
                out[i] = pow(x, n) != power | (pown(x, n) != power) << 1 | (exp2(x) != 1 << in[i]) << 2
                    | (log2(exp2(x)) != x) << 3 | (log10(ten) != n) << 4 | (exp10(one * n) != ten) << 5
                    | (cbrt(x * x * x) != x) << 6 | (hypot(3 * x, 4 * x) != 5 * x) << 7
                    | (n && rootn(power, n) != x) << 8 | (asinpi(one) != 0.5f) << 9
                    | (acospi(-one) != 1) << 10 | (atan2pi(x, -x) != 0.75f) << 11;
            }}"
        );
        check(&source, Launch::new(&[98]), &table(98, |i| 2 + i / 7), &[0; 98]);
    }
}

/// OpenCL allows 5 ulp, but programs compare such angles with an absolute tolerance that is far tighter.
#[test]
fn arc_tangents_of_large_angles_are_within_about_an_ulp() {
    let executable = load(
        "kernel void k(global const float *in, global float4 *out) {
            float x = in[get_global_id(0)];
            out[get_global_id(0)] = (float4)(atan(x), atan2(x, -1), atanpi(x), atan2pi(x, -1));
        }",
    );
    let input = table(1 << 16, |i| 1.6 + i as f32 / 6000.0);
    let mut output = vec![[0f32; 4]; input.len()];
    let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut output)];
    launch(&executable, &Launch::new(&[input.len()]), args).expect("it runs");
    for (x, results) in input.into_iter().map(f64::from).zip(output) {
        let exact = [x.atan(), x.atan2(-1.0), x.atan() / PI, x.atan2(-1.0) / PI];
        for ((result, exact), bound) in results.into_iter().zip(exact).zip([1.1, 1.1, 1.6, 1.1]) {
            let ulps = (f64::from(result) - exact).abs() / f64::from(result.next_up() - result);
            assert!(ulps <= bound, "{result} is {ulps:.2} ulp from {exact}, at {x}");
        }
    }
}

#[test]
fn a_second_result_needs_no_generic_pointer_on_amd() {
    let source = "kernel void k(global float *x) { x[0] = fract(x[1], x + 2); }";
    let program = lanefold::Program::new().source("k.cl", source).options(["-O0"]).unwrap();
    program.build("gfx600", lanefold::Emit::Object).unwrap_or_else(|error| panic!("{error}"));
}
