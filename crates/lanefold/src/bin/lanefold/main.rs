//! The `lanefold` command.

mod arguments;
mod check;
mod command_line;
mod explain;
mod failure;
mod files;
mod guard;
mod run;

use std::process::ExitCode;

use command_line::{Build, Command, CommandLine, Opt};
use failure::Failure;
use lanefold::{Diagnostic, Emit, Program, Severity};

fn main() -> ExitCode {
    failure::report_panics_as_bugs();
    start_logging();
    let command_line = CommandLine::read();
    let _tidiness = lanefold_harness::interrupt::stay_tidy();
    match std::panic::catch_unwind(|| execute(&command_line)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(failure)) => {
            files::tell(&failure.message);
            ExitCode::from(failure.status)
        }
        Err(_) => ExitCode::from(failure::BUG),
    }
}

fn start_logging() {
    let level = std::env::var("LANEFOLD_LOG").ok().and_then(|name| name.parse().ok());
    if let Some::<tracing::Level>(level) = level {
        let subscriber = tracing_subscriber::fmt().with_max_level(level).with_target(false);
        subscriber
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_writer(std::io::stderr)
            .init();
    }
}

fn execute(command_line: &CommandLine) -> Result<(), Failure> {
    let program = Program::new().options(&command_line.clang_options)?;
    let program = program.promote_alloca(command_line.promote_alloca);
    let show = |diagnostics: &[Diagnostic]| {
        let wanted =
            |each: &&Diagnostic| command_line.remarks || each.severity() != Severity::Remark;
        diagnostics.iter().filter(wanted).for_each(files::tell);
    };
    match &command_line.command {
        Command::Opt(request) => opt(program, request, &show),
        Command::Build(request) => build(program, request, &show),
        Command::Run(request) => run::run(program, request, &show),
        Command::Check(request) => check::check(program, request, &show),
        Command::Explain(request) => explain::explain(program, request, &show),
        Command::Cxx { arguments } => {
            let is_well = lanefold_compiler::cxx::run(arguments, &|line| files::tell(line))?;
            if is_well { Ok(()) } else { Err(Failure::input("the compilation failed")) }
        }
    }
}

type Show<'a> = &'a dyn Fn(&[Diagnostic]);

fn opt(program: Program, request: &Opt, show: Show) -> Result<(), Failure> {
    let as_text = request.text || files::is_terminal(&request.output);
    let emit = if as_text { Emit::Ir } else { Emit::Bitcode };
    let passes: Vec<_> = request.passes.iter().map(String::as_str).collect();
    let program = files::add_source(program, &request.file)?;
    let output = program.run_passes(&passes, request.target.as_deref(), emit)?;
    show(&output.diagnostics);
    Ok(files::write(&request.output, &output.bytes)?)
}

fn build(mut program: Program, request: &Build, show: Show) -> Result<(), Failure> {
    for file in &request.files {
        program = files::add_source(program, file)?;
    }
    if let Some(folder) = &request.device_libs {
        program = program.device_libs(folder);
    }
    let destination = request.destination()?;
    let output = program.build(&request.target, request.emit.into())?;
    show(&output.diagnostics);
    Ok(files::write(&destination, &output.bytes)?)
}
