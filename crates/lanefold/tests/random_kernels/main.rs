//! Random race-free kernels give what an interpreter gives, at every width and after the
//! passes for an AMD GPU.
//!
//! `SEEDS=1000..2000 cargo test --test random_kernels` tries others.

mod generate;
mod interpret;
mod syntax;

use lanefold::{Arg, Emit, Launch, Program};
use libtest_mimic::{Arguments, Failed, Trial};
use syntax::{COUNTERS, INPUT_WORDS, Kernel, OUTPUT_SLOTS};

const DEFAULT_SEEDS: &str = "0..30";

fn main() {
    let seeds = std::env::var("SEEDS").unwrap_or(DEFAULT_SEEDS.into());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range");
    let [first, end] = [first, end].map(|bound| bound.parse().expect("SEEDS holds numbers"));
    let trials = (first..end).map(|seed| Trial::test(format!("seed_{seed}"), move || check(seed)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(seed: u64) -> Result<(), Failed> {
    let mut random = fastrand::Rng::with_seed(seed);
    let kernel = generate::kernel(&mut random);
    let input: Vec<u32> = (0..INPUT_WORDS).map(|_| random.u32(..) >> random.u32(0..32)).collect();
    let expected = interpret::run(&kernel, &input);
    let fail = |what: String| Failed::from(format!("{what}\n{kernel}"));
    let source = Program::new().source("random.cl", kernel.to_string());
    let lowered = source.build("gfx90a", Emit::Bitcode).map_err(|error| fail(error.to_string()))?;
    let load = |program: Program| program.load().map_err(|error| fail(error.to_string()));
    let (direct, through_amd) =
        (load(source)?, load(Program::new().source("random.bc", lowered.bytes))?);
    let widths = [None, Some(1), Some(2 << random.u32(0..2)), Some(8 << random.u32(0..3))];
    let runs = widths.map(|width| ("directly", &direct, width)).into_iter().chain([(
        "through gfx90a",
        &through_amd,
        None,
    )]);

    for (route, executable, width) in runs {
        let Kernel { global, local, offset, parameter, .. } = kernel;
        let launch = Launch::new(&global).local(&local).offset(&offset);
        let launch = width.into_iter().fold(launch, Launch::width);
        let mut output = vec![0u32; COUNTERS + OUTPUT_SLOTS * kernel.items()];
        let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut output), Arg::value(parameter)];
        #[allow(unsafe_code, reason = "launching is unsafe")]
        // SAFETY: every generated index is brought into range.
        unsafe { executable.launch("random", &launch, args) }
            .map_err(|error| fail(error.to_string()))?;
        if let Some(at) = output.iter().zip(&expected).position(|(got, wanted)| got != wanted) {
            return Err(fail(format!(
                "{route} at width {width:?}, word {at} is {}, not {}",
                output[at], expected[at]
            )));
        }
    }
    Ok(())
}
