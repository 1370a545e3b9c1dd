//! The `lanefold` command.

mod arguments;
mod build;
mod check;
mod command_line;
mod depfile;
mod doctor;
mod explain;
mod failure;
mod guard;
mod inputs;
mod progress;
mod run;

use std::process::ExitCode;

use command_line::{Command, CommandLine, Opt};
use failure::Failure;
use lanefold::{Diagnostic, Emit, Program, Severity};
use lanefold_cli_support::files;

fn main() -> ExitCode {
    failure::report_panics_as_bugs();
    lanefold_device::start_logging();
    let command_line = CommandLine::read();
    let _tidiness = lanefold_cli_support::interrupt::stay_tidy();
    match std::panic::catch_unwind(|| execute(&command_line?)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(failure)) => {
            files::tell(&failure.message);
            ExitCode::from(failure.status)
        }
        Err(_) => ExitCode::from(failure::BUG),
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
        Command::Build(request) => build::build(program, request, &command_line.depfile, &show),
        Command::Run(request) => run::run(program, request, &show),
        Command::Check(request) => check::check(program, request, &show),
        Command::Explain(request) => explain::explain(program, request, &show),
        Command::Doctor => doctor::doctor(),
        Command::Completions { shell } => {
            Ok(files::write("-".as_ref(), &CommandLine::completions(*shell))?)
        }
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
    let program = request.input.or_ir().add_to(program)?;
    let output = program.run_passes(&passes, request.target.as_deref(), emit)?;
    show(&output.diagnostics);
    Ok(files::write(&request.output, &output.bytes)?)
}
