//! The `run` command.

use lanefold::{Emit, Executable, Launch, Program, Report};
use lanefold_cli_support::{Outcome, Trial};
use lanefold_cuda::Gpu;
use lanefold_passes::Processor;

use crate::arguments::{self, Given};
use crate::command_line::Run;
use crate::failure::Failure;
use crate::{Show, guard};

const STRAY_ACCESS_NOTE: &str = "\n  note: --sanitize gives the line of the access";

pub fn run(mut program: Program, request: &Run, show: Show) -> Result<(), Failure> {
    for setting in &request.set {
        program = program.initial_value(arguments::read_setting(setting)?);
    }
    let program = request.input.add_to(program)?;
    if request.device == "cuda" {
        return run_on_gpu(program, request, show);
    }
    let executable = program.sanitize(request.sanitize).load()?;
    show(executable.diagnostics());
    let name = request.launch.choose_kernel(&request.input.file, executable.kernels())?;
    let mut trial = request.launch.prepare(executable.signature(name)?)?;
    let outcome = repeat(&executable, request, &mut trial)?;
    Ok(trial.finish(&outcome)?)
}

fn run_on_gpu(program: Program, request: &Run, show: Show) -> Result<(), Failure> {
    if request.width.is_some() || request.threads.is_some() || request.sanitize {
        return Err(Failure::command_line(
            "--width, --threads and --sanitize are only for the device cpu",
        ));
    }
    let gpu = Gpu::open()?;
    let output = program.build(target_for(gpu.generation()?)?, Emit::Assembly)?;
    show(&output.diagnostics);
    let ptx = String::from_utf8_lossy(&output.bytes);
    Ok(lanefold_cuda::run(&gpu, &request.input.file, &ptx, None, &request.launch)?)
}

/// A GPU that is newer than lanefold runs the PTX of an older one.
fn target_for(generation: u64) -> Result<&'static str, Failure> {
    let known = (0..=generation).rev().find_map(|older| Processor::named(&format!("sm_{older}")));
    let too_old = || Failure::input(format!("the GPU is an sm_{generation}, which is too old"));
    Ok(known.ok_or_else(too_old)?.name)
}

fn repeat(executable: &Executable, request: &Run, trial: &mut Trial) -> Result<Outcome, Failure> {
    let mut launch = Launch::new(&request.launch.global)
        .local(&request.launch.local)
        .dynamic_local_bytes(trial.dynamic_local_bytes);
    if let Some(width) = request.width {
        launch = launch.width(width);
    }
    if let Some(threads) = request.threads {
        launch = launch.threads(threads);
    }
    let runs = request.launch.repeat;
    let is_restored = |&index: &usize| runs > 1 && trial.may_write(index);
    let keep = |index: usize| Some((index, trial.given[index].buffer()?.bytes.to_vec()));
    let originals: Vec<_> = (0..trial.given.len()).filter(is_restored).filter_map(keep).collect();
    let Trial { kernel, given, .. } = trial;
    guard::watch(kernel, given, if request.sanitize { "" } else { STRAY_ACCESS_NOTE });
    let run_once = |_| {
        for (index, original) in &originals {
            if let Given::Buffer(buffer) = &mut given[*index] {
                buffer.bytes.copy_from_slice(original);
            }
        }
        let mut args: Vec<_> = given.iter_mut().map(arguments::for_library).collect();
        #[allow(unsafe_code, reason = "running the user's kernel is what the command is for")]
        // SAFETY: the user answers for the kernel, as for any program that they start.
        unsafe {
            executable.launch(&kernel.name, &launch, &mut args)
        }
    };
    let mut reports = (0..runs).map(run_once).collect::<Result<Vec<_>, _>>()?;
    let times = reports.iter().map(|report| report.elapsed).collect();
    let Report { width, threads, printed_bytes: printed, .. } =
        reports.pop().expect("there is a run");
    Ok(Outcome { times, width, threads, printed })
}
