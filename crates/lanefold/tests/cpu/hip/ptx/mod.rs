//! Inline PTX on the CPU gives what the same arithmetic gives in C++.

use lanefold::{Arg, Executable, Launch, Program};

use crate::table;

/// `checks.h` says how they work.
const KERNELS: &str =
    concat!(include_str!("checks.h"), include_str!("arithmetic.cu"), include_str!("threads.cu"));
const THREADS: usize = 256;

fn load(source: &str) -> Result<Executable, lanefold::Error> {
    Program::new().source("k.cu", source).load()
}

#[test]
fn instructions_agree_with_cxx() {
    let executable = load(KERNELS).unwrap_or_else(|error| panic!("{error}"));
    let edges = [0, 1, 31, 32, 33, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let mut random = fastrand::Rng::with_seed(1);
    let input = table(3 * THREADS as i32, |_| match random.bool() {
        true => edges[random.usize(..edges.len())],
        false => random.u32(..),
    });
    for kernel in ["integers", "bits", "video", "floats", "control", "memory", "warps", "barriers"]
    {
        let mut lines = [0i32; THREADS];
        let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut lines)];
        // SAFETY: the kernels stay within their buffers.
        let outcome =
            unsafe { executable.launch(kernel, &Launch::new(&[THREADS]).local(&[128]), args) };
        outcome.unwrap_or_else(|error| panic!("{kernel}: {error}"));
        for (thread, &line) in lines.iter().enumerate() {
            let row = usize::try_from(line - 1).ok().and_then(|at| KERNELS.lines().nth(at));
            assert_eq!(line, -1, "thread {thread} of {kernel}: {row:?}");
        }
    }
}

#[test]
fn it_runs_in_lanes() {
    let source = r#"__global__ void k(const unsigned *in, unsigned *out) {
        unsigned x;
        asm("ld.global.nc.u32 %0, [%1+4];" : "=r"(x) : "l"(in + threadIdx.x));
        asm("{ .reg .pred p; setp.lt.u32 p, %0, 9; @p bfi.b32 %0, 5, %0, 4, 3; }" : "+r"(x));
        asm volatile("st.global.cs.u32 [%0], %1;" :: "l"(out + threadIdx.x), "r"(x));
    }"#;
    let (input, mut out) = (table(65, |i| i), [0; 64]);
    let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut out)];
    let report = crate::launch(&load(source).unwrap(), &Launch::new(&[64]).local(&[64]), args);
    assert!(report.unwrap().width >= 4);
    assert_eq!(out[..], table(64, |i| i + 1 + if i < 8 { 0x50 } else { 0 }));
}

#[test]
fn the_rest_is_refused_where_a_kernel_reaches_it() {
    let refused = [
        (
            "movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;",
            "'movmatrix.sync.aligned.m8n8.trans.b16' cannot",
        ),
        ("add.novel.u32 %0, %0, 1;", "'add.novel.u32' cannot"),
        ("add.u32 %0, %0, 1, 2;", "'add.u32' cannot run on the CPU with these operands"),
        ("mov.u32 %0, %%clusterid.x;", "names '%clusterid'"),
        ("mov.u32 %0, (1;", "statement 'mov.u32 %0, (1'"),
    ];
    let kernel = |(number, (ptx, _))| {
        format!("__global__ void k{number}(int *x) {{ asm(\"{ptx}\" : \"+r\"(*x)); }}\n")
    };
    let source: String = refused.into_iter().enumerate().map(kernel).collect();
    let executable = load(&(source + "__global__ void k(int *x) { *x = 7; }")).unwrap();
    let mut out = [0];
    crate::launch(&executable, &Launch::new(&[1]), &mut [Arg::buffer_mut(&mut out)]).unwrap();
    assert_eq!(out, [7]);
    for (number, (_, expected)) in refused.into_iter().enumerate() {
        let args = &mut [Arg::buffer_mut(&mut out)];
        // SAFETY: the kernel is not compiled, and would stay within its buffer.
        let outcome = unsafe { executable.launch(&format!("k{number}"), &Launch::new(&[1]), args) };
        let (message, place) = (outcome.unwrap_err().to_string(), format!("k.cu:{}:", number + 1));
        assert!(message.contains(&place) && message.contains(expected), "{message}");
    }
}
