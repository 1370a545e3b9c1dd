//! `lanefold doctor`: tries each thing that lanefold uses, and says how to get those that fail.

mod compiling;
mod libraries;
mod nvidia;

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use lanefold_cli_support::files;

use crate::failure::Failure;

/// Something that lanefold uses.
struct Dependency {
    name: &'static str,
    /// Whether `run`, `build` or `c++` needs it for its usual work.
    is_required: bool,
    /// What cannot be done without it.
    needed_for: &'static str,
    remedy: &'static str,
    try_it: fn() -> Probed,
}

/// What was found, or why it does not work.
type Probed<T = String> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DEPENDENCIES: [Dependency; 15] = [
    compiling::LLVM,
    compiling::CPU,
    compiling::CLANG,
    compiling::LLD,
    compiling::LIBCLC,
    compiling::CXX_LIBRARY,
    compiling::CUDA_PROGRAMS,
    compiling::ROCM,
    compiling::SPIRV_VALIDATOR,
    compiling::CACHE,
    libraries::DRIVER,
    libraries::LOADER,
    libraries::PLUGIN,
    nvidia::PTXAS,
    nvidia::GPU,
];

pub fn doctor() -> Result<(), Failure> {
    thread::scope(|scope| {
        let trials = DEPENDENCIES.map(|it| scope.spawn(it.try_it));
        let mut lacking = Vec::new();
        for (dependency, trial) in DEPENDENCIES.iter().zip(trials) {
            let finding = trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            lacking.extend((dependency.is_required && finding.is_err()).then_some(dependency.name));
            files::write(Path::new("-"), dependency.report(finding).as_bytes())?;
        }
        let message = format!("lanefold needs what is missing: {}", lacking.join(", "));
        if lacking.is_empty() { Ok(()) } else { Err(Failure::input(message)) }
    })
}

impl Dependency {
    fn report(&self, finding: Probed) -> String {
        let (verdict, details) = match finding {
            Ok(found) => ("ok", found),
            Err(cause) => {
                let (cause, Dependency { needed_for, remedy, .. }) = (cause.to_string(), self);
                let verdict = if self.is_required { "MISSING" } else { "optional" };
                let gist = gist(&cause);
                (verdict, format!("{gist}\nneeded for: {needed_for}\nto get it: {remedy}"))
            }
        };
        let (mut text, mut heading) = (String::new(), format!("{verdict:<9} {}", self.name));
        for line in details.lines() {
            _ = writeln!(text, "{:<25} {line}", std::mem::take(&mut heading));
        }
        text
    }
}

/// The first error among a compiler's lines.
fn gist(message: &str) -> &str {
    let first_error = message.lines().find_map(|line| Some(line.split_once("error: ")?.1));
    first_error.or(message.lines().next()).unwrap_or_default()
}

/// All that a program writes, if it succeeds.
fn output_of(command: &mut Command) -> Probed {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    match output.status.success() {
        true => Ok(text),
        false => Err(format!("{text}{name}: {}", output.status).into()),
    }
}
