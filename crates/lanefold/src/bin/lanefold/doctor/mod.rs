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
struct Part {
    name: &'static str,
    /// Whether `run`, `build` or `c++` needs it for its usual work.
    is_required: bool,
    /// What cannot be done without it.
    needed_for: &'static str,
    remedy: &'static str,
    try_it: fn() -> Finding,
}

/// What was found, or why it does not work.
type Finding<T = String> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PARTS: [Part; 14] = [
    compiling::LLVM,
    compiling::CPU,
    compiling::CLANG,
    compiling::LLD,
    compiling::LIBCLC,
    compiling::CXX_LIBRARY,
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
        let trials = PARTS.map(|part| scope.spawn(part.try_it));
        let mut lacking = Vec::new();
        for (part, trial) in PARTS.iter().zip(trials) {
            let finding = trial.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            lacking.extend((part.is_required && finding.is_err()).then_some(part.name));
            files::write(Path::new("-"), part.report(finding).as_bytes())?;
        }
        match lacking.is_empty() {
            true => Ok(()),
            false => Err(Failure::input(format!(
                "lanefold needs what is missing: {}",
                lacking.join(", ")
            ))),
        }
    })
}

impl Part {
    fn report(&self, finding: Finding) -> String {
        let (verdict, details) = match finding {
            Ok(found) => ("ok", found),
            Err(cause) => {
                let (cause, Part { needed_for, remedy, .. }) = (cause.to_string(), self);
                let verdict = if self.is_required { "MISSING" } else { "optional" };
                (
                    verdict,
                    format!("{}\nneeded for: {needed_for}\nto get it: {remedy}", gist(&cause)),
                )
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
fn output_of(command: &mut Command) -> Finding {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("cannot run {name}: {cause}"))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        Ok(text)
    } else {
        Err(format!("{text}{name}: {}", output.status).into())
    }
}
