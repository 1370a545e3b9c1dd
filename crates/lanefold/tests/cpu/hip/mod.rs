//! HIP and CUDA kernels, on the CPU directly and as they are compiled for gfx90a and sm_90.

mod calls;
mod headers;
mod ptx;
mod strides;

use bytemuck::Pod;
use lanefold::{Arg, Emit, Executable, Launch, Program};

use crate::table;

/// A file, loaded in one way.
struct Loaded {
    executable: Executable,
    warp: usize,
    way: String,
}

/// Loads a source in each dialect, for each target.
fn load_all(source: &str) -> Vec<Loaded> {
    let mut all = Vec::new();
    for (name, warp) in [("test.cu", 32), ("test.hip", 64)] {
        let program = Program::new().source(name, source);
        let through = |target| {
            let ir =
                program.build(target, Emit::Ir).unwrap_or_else(|error| panic!("{error}")).bytes;
            Program::new().source("test.ll", ir)
        };
        for (target, warp) in [("cpu", warp), ("gfx90a", warp), ("sm_90", 32)] {
            let program = if target == "cpu" { program.clone() } else { through(target) };
            let executable = program.load().expect("it loads");
            all.push(Loaded { executable, warp, way: format!("{name} for {target}") });
        }
    }
    all
}

impl Loaded {
    #[track_caller]
    fn launch(&self, kernel: &str, global: &[usize], local: &[usize], args: &mut [Arg]) {
        // SAFETY: the kernels of these tests stay within their buffers.
        let outcome =
            unsafe { self.executable.launch(kernel, &Launch::new(global).local(local), args) };
        assert!(outcome.is_ok(), "{kernel} in {}: {outcome:?}", self.way);
    }

    /// Checks a kernel `(const int *in, int *out)` over one block.
    #[track_caller]
    fn check<T: Pod>(&self, kernel: &str, block: &[usize], input: &[T], expected: &[i32]) {
        let mut out = vec![0; expected.len()];
        self.launch(kernel, block, block, &mut [Arg::buffer(input), Arg::buffer_mut(&mut out)]);
        assert_eq!(out, expected, "{kernel} in {}", self.way);
    }
}

#[test]
fn a_long_shift_gives_what_the_vendors_gpus_give() {
    let source = "__global__ void k(const int *in, int *out) {
        int t = threadIdx.x, by = in[t];
        out[4 * t] = (1u << by) - 1, out[4 * t + 1] = ~0u >> by, out[4 * t + 2] = (-1 << 31) >> by;
        out[4 * t + 3] = ~0ull >> 2 * by;
    }";
    let counts = table(64, |t| t as u32);
    for (name, cuda) in [("test.cu", true), ("test.hip", false)] {
        let executable = Program::new().source(name, source).load().unwrap();
        let results = |&count: &u32| {
            let by = if cuda { count.min(32) } else { count % 32 };
            let (ones, sign) = (u64::from(u32::MAX), i64::from(i32::MIN));
            let wide = u64::MAX.checked_shr(2 * by).unwrap_or(0);
            [(1u64 << by) - 1, ones >> by, (sign >> by) as u64, wide].map(|it| it as i32)
        };
        let expected: Vec<_> = counts.iter().flat_map(results).collect();
        Loaded { executable, warp: 0, way: name.into() }.check("k", &[64], &counts, &expected);
    }
}

#[test]
fn a_product_a_reduction_and_a_histogram() {
    let (a, b) = (table(1600, |i| (i % 7) as f32), table(1600, |i| (i % 11 - 5) as f32));
    let dot = |at: usize| (0..40).map(|k| a[at / 40 * 40 + k] * b[k * 40 + at % 40]).sum::<f32>();
    let (numbers, bytes) = (table(5000, |i| i * 400_000), table(5000, |i| (i * i) as u8));
    let count = |bin| bytes.iter().filter(|&&byte| i32::from(byte) % 100 == bin).count() as u32;
    for loaded in load_all(include_str!("classics.cu")) {
        let mut names: Vec<_> = loaded.executable.kernels().collect();
        names.sort_unstable();
        assert_eq!(names, ["histogram", "product<16>", "sums::total"]);

        let (mut c, mut total, mut bins) = (vec![0f32; 1600], [0u64], [0u32; 100]);
        let args = &mut [Arg::buffer(&a), Arg::buffer(&b), Arg::buffer_mut(&mut c), Arg::value(40)];
        loaded.launch("product", &[48, 48], &[16, 16], args);
        let args = &mut [Arg::buffer(&numbers), Arg::buffer_mut(&mut total), Arg::value(5000usize)];
        loaded.launch("total", &[768], &[256], args);
        let args = &mut [
            Arg::buffer(&bytes),
            Arg::buffer_mut(&mut bins),
            Arg::value(5000),
            Arg::value(100),
        ];
        loaded.launch("histogram", &[256], &[64], args);
        assert_eq!(c, table(1600, |at| dot(at as usize)), "{}", loaded.way);
        assert_eq!(total, [numbers.iter().map(|&x| x as u64).sum::<u64>()], "{}", loaded.way);
        assert_eq!(bins[..], table(100, count), "{}", loaded.way);
    }
}

#[test]
fn the_features_of_the_language() {
    let input = table(128, |i| (i * i * 7 + i) % 19 - 8);
    for loaded in load_all(include_str!("features.cu")) {
        shuffles(&loaded, &input);
        votes(&loaded, &input);
        variables_and_atomics(&loaded, &input[..64]);
        maths(&loaded, &input[..20]);
        let kept: Vec<_> = input.iter().copied().filter(|&x| x > 0).collect();
        loaded.check("compaction", &[128], &input, &[&[kept.len() as i32], &kept[..]].concat());
        loaded.check("classes", &[8], &input, &table(8, |i| input[i as usize].pow(2) + 10));
        loaded.check("two_buffers", &[8], &input, &table(8, |i| input[7 - i as usize]));
        loaded.check("volatile_sums", &[64], &input, &[input[..64].iter().sum()]);
    }
}

fn shuffles(loaded: &Loaded, input: &[i32]) {
    let own = |i: usize| {
        let up = if i % 8 >= 3 { i - 3 } else { i };
        let down = if i % loaded.warp + 5 < loaded.warp { i + 5 } else { i };
        let moved = [i / 16 * 16 + input[i].rem_euclid(16) as usize, up, down, i ^ 9];
        moved.map(|from| input[from]).into_iter().chain([input[i / 4 * 4..][..4].iter().sum()])
    };
    loaded.check("shuffles", &[16, 8], input, &(0..128).flat_map(own).collect::<Vec<_>>());
}

fn votes(loaded: &Loaded, input: &[i32]) {
    let positive = input.iter().filter(|&&x| x > 0).count() as i32;
    let in_warp = |warp: &[i32]| {
        let odd: Vec<_> = warp.iter().copied().filter(|x| x & 1 == 1).collect();
        let own = |x: &i32| {
            let same = odd.iter().filter(|&other| other == x).count() as i32;
            let votes = 1 + 2 * i32::from(odd.contains(&7));
            [odd.len() as i32 + 100, same, odd.iter().sum(), votes, positive].map(|it| it * (x & 1))
        };
        warp.iter().flat_map(own).collect::<Vec<_>>()
    };
    loaded.check(
        "votes",
        &[128],
        input,
        &input.chunks(loaded.warp).flat_map(in_warp).collect::<Vec<_>>(),
    );
}

fn variables_and_atomics(loaded: &Loaded, input: &[i32]) {
    let least = *input.iter().min().expect("there are some");
    let expected = [22 + 210 + 2100, least, 16 * 6, 32f32.to_bits() as i32, input.iter().sum()];
    loaded.check("variables_and_atomics", &[64], input, &expected);
}

fn maths(loaded: &Loaded, input: &[i32]) {
    let own = |&number: &i32| {
        let x = f64::from(number) / 4.0;
        let exponent = if x == 0.0 { 0.0 } else { x.abs().log2().floor() + 1.0 };
        let inverse = 1.0 / (x * x + 1.0).sqrt();
        let first = [x.exp(), x.tanh(), 1.0, x.sin() * x.cos(), x * x, x % 0.75, inverse, exponent];
        first.into_iter().chain([x - 3.0, x.max(0.5), x.floor(), x * 3.0])
    };
    let expected: Vec<_> =
        input.iter().flat_map(own).map(|x| (x * 1000.0).round_ties_even() as i32).collect();
    loaded.check("maths", &[20], input, &expected);
}

#[test]
fn a_failed_assertion_is_named_and_costs_no_lanes() {
    let source = "__global__ void k(int *out, int limit) {
        assert(threadIdx.x != limit);
        out[threadIdx.x] = 1;
    }";
    let executable = Program::new().source("test.cu", source).load().unwrap();
    let run = |limit: i32| {
        let range = Launch::new(&[64]).local(&[64]).width(8);
        crate::launch(&executable, &range, &mut [Arg::buffer_mut(&mut [0; 64]), Arg::value(limit)])
    };
    assert_eq!(run(64).unwrap().width, 8);
    let message = run(9).unwrap_err().to_string();
    let note = "test.cu:2: void k(int *, int): block: [0,0,0], thread: [9,0,0] Assertion `threadIdx.x != limit` failed.";
    assert!(message.contains(note), "{message}");
}

#[test]
fn the_types_of_warp_functions_and_the_partitions_of_groups() {
    for loaded in load_all(include_str!("groups.cu")) {
        for kernel in ["narrow_types", "partitions"] {
            loaded.check(kernel, &[64], &table(64, |i| i), &[0]);
        }
    }
}
