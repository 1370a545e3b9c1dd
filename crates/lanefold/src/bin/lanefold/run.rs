//! The `run` command.

use lanefold::{Executable, Launch, Program, Report};
use lanefold_harness::{Outcome, Trial};

use crate::arguments::{self, Given};
use crate::command_line::Run;
use crate::failure::Failure;
use crate::{Show, files, guard};

pub fn run(mut program: Program, request: &Run, show: Show) -> Result<(), Failure> {
    for setting in &request.set {
        program = program.initial_value(arguments::read_setting(setting)?);
    }
    let executable =
        files::add_source(program, &request.file)?.sanitize(request.sanitize).load()?;
    show(executable.diagnostics());
    let name = request.launch.choose_kernel(&request.file, executable.kernels())?;
    let mut trial = request.launch.prepare(executable.signature(name)?)?;
    let outcome = repeat(&executable, request, &mut trial)?;
    Ok(trial.finish(&outcome)?)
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
    guard::watch(kernel, given, "");
    let run_once = |_| {
        for (index, original) in &originals {
            if let Given::Buffer(buffer) = &mut given[*index] {
                buffer.bytes.copy_from_slice(original);
            }
        }
        let mut args: Vec<_> = given.iter_mut().map(arguments::as_arg).collect();
        #[allow(unsafe_code, reason = "running the user's kernel is what the command is for")]
        // SAFETY: the user answers for the kernel, as for any program that they start.
        unsafe {
            executable.launch(&kernel.name, &launch, &mut args)
        }
    };
    let mut reports = (0..runs).map(run_once).collect::<Result<Vec<_>, _>>()?;
    let times = reports.iter().map(|report| report.elapsed).collect();
    let Report { width, threads, printed, .. } = reports.pop().expect("there is a run");
    Ok(Outcome { times, width, threads, printed })
}
