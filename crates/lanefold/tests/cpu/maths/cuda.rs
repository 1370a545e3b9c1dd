//! CUDA's functions, each with the bound that its programming guide states.

use lanefold_compiler::{Emit, Job, Log, Source};
use lanefold_jit::Jit;

use super::functions::{self, Function};
use super::samples::{DOUBLE, FLOAT, Format};
use super::{draw_samples, evaluate, judge, reference};

/// CUDA counts from the correctly rounded result, which is itself up to half an ulp off.
const fn within(call: &'static str, reference: &'static str, float: u8, double: u8) -> Function {
    let bounds = [0.0, float as f64 + 0.5, double as f64 + 0.5];
    Function { call, reference, bounds, has_special_values: false }
}

/// So many of the first functions are the headers' own work, or have a form for CUDA in the library.
const PARTICULAR: usize = 21;

pub const FUNCTIONS: &[Function] = &[
    within("cyl_bessel_i0(x)", "modified_bessel(0, x)", 6, 6),
    within("cyl_bessel_i1(x)", "modified_bessel(1, x)", 6, 6),
    within("erfcinv(x)", "erfc_inverse(x)", 4, 6),
    within("erfinv(x)", "erf_inverse(x)", 2, 5),
    within("norm3d(x, y, z)", "length(x, y, z, 0)", 3, 2),
    within("norm4d(x, y, z, y)", "length(x, y, z, y)", 3, 2),
    within("normcdf(x)", "normal_distribution(x)", 5, 5),
    within("normcdfinv(x)", "0 - M_SQRT2l * erfc_inverse(2 * x)", 5, 8),
    within("rcbrt(x)", "1 / cbrtl(x)", 1, 1),
    within("rhypot(x, y)", "1 / hypotl(x, y)", 2, 1),
    within("rnorm3d(x, y, z)", "1 / length(x, y, z, 0)", 2, 1),
    within("rnorm4d(x, y, z, y)", "1 / length(x, y, z, y)", 2, 1),
    within("rsqrt(x)", "1 / sqrtl(x)", 2, 1),
    within("scalbln(x, n * 4096L)", "scalblnl(x, n * 4096L)", 0, 0),
    within("cospi(x)", "cos_pi(x)", 1, 2),
    within("erfc(x)", "erfcl(x)", 4, 5),
    within("lgamma(x)", "lgammal(x)", 6, 4),
    within("log1p(x)", "log1pl(x)", 1, 1),
    within("sinpi(x)", "sin_pi(x)", 1, 2),
    within("tan(x)", "tanl(x)", 4, 2),
    within("tanh(x)", "tanhl(x)", 2, 1),
    within("acos(x)", "acosl(x)", 2, 2),
    within("acosh(x)", "acoshl(x)", 4, 3),
    within("asin(x)", "asinl(x)", 2, 2),
    within("asinh(x)", "asinhl(x)", 3, 3),
    within("atan(x)", "atanl(x)", 2, 2),
    within("atan2(x, y)", "atan2l(x, y)", 3, 2),
    within("atanh(x)", "atanhl(x)", 3, 2),
    within("cbrt(x)", "cbrtl(x)", 1, 1),
    within("cos(x)", "cosl(x)", 2, 2),
    within("cosh(x)", "coshl(x)", 2, 1),
    within("erf(x)", "erfl(x)", 2, 2),
    within("erfcx(x)", "scaled_erfc(x)", 4, 4),
    within("exp(x)", "expl(x)", 2, 1),
    within("exp10(x)", "exp10l(x)", 2, 1),
    within("exp2(x)", "exp2l(x)", 2, 1),
    within("expm1(x)", "expm1l(x)", 1, 1),
    within("hypot(x, y)", "hypotl(x, y)", 3, 2),
    within("log(x)", "logl(x)", 1, 1),
    within("log10(x)", "log10l(x)", 2, 1),
    within("log2(x)", "log2l(x)", 1, 1),
    within("pow(x, y)", "powl(x, y)", 4, 2),
    within("sin(x)", "sinl(x)", 2, 2),
    within("sinh(x)", "sinhl(x)", 3, 2),
    within("tgamma(x)", "tgammal(x)", 5, 10),
];

#[test]
fn on_the_cpu() {
    sweep("cpu", FUNCTIONS);
}

#[test]
fn for_nvidia() {
    sweep("sm_90", &FUNCTIONS[..PARTICULAR]);
}

/// With libclc, unless ROCm is installed.
#[test]
fn for_amd() {
    sweep("gfx90a", &FUNCTIONS[..PARTICULAR]);
}

fn sweep(target: &str, functions: &[Function]) {
    let formats = [&FLOAT, &DOUBLE];
    let kernels = formats.iter().flat_map(|format| functions.iter().map(|it| kernel(it, format)));
    let source: String =
        kernels.enumerate().map(|(at, rest)| format!("__global__ void k{at}{rest}\n")).collect();
    let mut job = Job { sources: vec![Source::new("maths.cu", source)], ..Job::default() };
    if target != "cpu" {
        let ir =
            job.build(target.parse().expect("it is a target"), Emit::Bitcode, &mut Log::default());
        job.sources = vec![Source::new("maths.bc", ir.unwrap_or_else(|error| panic!("{error}")))];
    }
    let executable = Jit::new(&job, &mut Log::default()).map(Jit::load);
    let executable = executable.unwrap_or_else(|error| panic!("{error}"));

    let mut faults = Vec::new();
    for (format, first) in formats.into_iter().zip([0, functions.len()]) {
        let samples = draw_samples(format);
        for (at, function) in functions.iter().enumerate() {
            let results = evaluate(&executable, first + at, &samples, None);
            let number = functions::FUNCTIONS.len() + at;
            let mut errors = reference::errors(number, format, &samples, &results);
            if function.call == "lgamma(x)" {
                // CUDA states no bound among its negative zeros.
                let among_zeros = |&i: &usize| (-23.0001..-2.2637).contains(&samples[i].x);
                (0..samples.len()).filter(among_zeros).for_each(|i| errors[i] = 0.0);
            }
            faults.extend(judge(function, format, target, &samples, &results, &errors));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// All of a kernel that follows its name.
fn kernel(function: &Function, format: &Format) -> String {
    let real = format.name;
    let call = function.call.replacen('(', if real == "float" { "f(" } else { "(" }, 1);
    format!(
        "(const double *in, double *out) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x, n = in[4 * i + 3];
            {real} x = in[4 * i], y = in[4 * i + 1], z = in[4 * i + 2];
            static_assert(__is_same(decltype({call}), {real}));
            out[i] = {call};
        }}"
    )
}
