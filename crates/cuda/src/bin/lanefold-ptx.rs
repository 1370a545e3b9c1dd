//! The `lanefold-ptx` program.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use lanefold_abi::Error;
use lanefold_cli_support::{LaunchRequest, arguments, files};
use lanefold_cuda::Gpu;

/// Runs a kernel of a PTX file on an NVIDIA GPU. It needs only the GPU's driver.
#[derive(Parser)]
#[command(name = "lanefold-ptx", version, after_help = arguments::HELP)]
struct CommandLine {
    /// PTX, or - for standard input
    file: PathBuf,
    /// The kernels' signatures as JSON [default: those that lanefold wrote into FILE]
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
    #[command(flatten)]
    launch: LaunchRequest,
}

fn main() -> ExitCode {
    let _cleanup = lanefold_cli_support::interrupt::install_cleanup();
    let Err(error) = run(&CommandLine::parse()) else { return ExitCode::SUCCESS };
    files::report(format_args!("error: {error}"));
    ExitCode::from(if matches!(error, Error::Request(_)) { 2 } else { 1 })
}

fn run(CommandLine { file, signature, launch }: &CommandLine) -> Result<(), Error> {
    let ptx = read_text(file)?;
    let signature = signature.as_deref().map(read_text).transpose()?;
    lanefold_cuda::run(&Gpu::open()?, file, &ptx, signature.as_deref(), launch)
}

/// Honours a byte-order mark. What is not UTF-8 can only be in a comment.
fn read_text(path: &Path) -> Result<String, Error> {
    let text = encoding_rs::UTF_8.decode(&files::read(path)?).0.into_owned();
    if text.trim_end_matches('\0').contains('\0') {
        let advice = "save it as UTF-8, or as UTF-16 with a byte-order mark";
        return Err(Error::Input(format!("{} is not text: {advice}", path.display())));
    }
    Ok(text)
}
