//! Code for the oldest x86-64, which has neither masked accesses nor fused arithmetic, runs rightly.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code, reason = "launching is unsafe")]

use lanefold_abi::Range;
use lanefold_compiler::cpu::Foreign;
use lanefold_compiler::{Job, Log, Source};
use lanefold_device::{Argument, LaunchConfig};
use lanefold_jit::Jit;

const KERNEL: &str = "kernel void k(global float *data) {
    int i = get_global_id(0);
    if (i >= 1000) return;
    float x = data[i];
    while (x > 30) x /= 2;
    data[i] = i % 3 ? exp(x) : sin(x);
}";

#[test]
fn sse2_code_gives_the_right_results() {
    let mut job = Job { sources: vec![Source::new("k.cl", KERNEL)], ..Job::default() };
    job.options.foreign_cpu =
        Some(Foreign { triple: "x86_64-unknown-linux-gnu", processor: "x86-64", features: "" });
    let executable = Jit::new(&job, &mut Log::default()).map(Jit::load).unwrap();
    let mut data: Vec<_> = (0..1000).map(|i| i as f32).collect();
    let launch = LaunchConfig {
        range: Range { global: vec![1024], ..Range::default() },
        ..LaunchConfig::default()
    };
    let buffer =
        Argument::Buffer { address: data.as_mut_ptr().cast(), bytes: None, writable: true };
    // SAFETY: the kernel keeps to the first 1000 elements.
    let report = unsafe { executable.launch(0, &launch, &[buffer]) }.unwrap();
    assert!(report.width >= 4);
    for (i, got) in data.into_iter().enumerate() {
        let x =
            std::iter::successors(Some(i as f64), |x| Some(x / 2.0)).find(|&x| x <= 30.0).unwrap();
        let wanted = if i % 3 == 0 { x.sin() } else { x.exp() };
        assert!(
            (f64::from(got) - wanted).abs() <= 3.0 * f64::from(f32::EPSILON) * wanted.abs(),
            "at {i}: {got}"
        );
    }
}
