//! What NVIDIA's assembler makes of each kernel, where it is installed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use lanefold_passes::{Diagnostic, Processor};

use crate::{Error, Log};

const USUAL_TOOLKIT: &str = "/usr/local/cuda";

pub struct Figures {
    pub entry: String,
    pub registers: u64,
    pub spilled_bytes: u64,
    /// With the frames of its callees.
    pub stack_bytes: u64,
    pub has_unbounded_stack: bool,
    pub shared_bytes: u64,
}

/// The `ptxas` that `LANEFOLD_PTXAS` names, or none if that is empty. Without the variable, the one
/// on the search path or else in the CUDA toolkit.
pub fn find_ptxas() -> Option<PathBuf> {
    if let Some(named) = env::var_os("LANEFOLD_PTXAS") {
        return (!named.is_empty()).then(|| named.into());
    }
    let toolkit = PathBuf::from(env::var_os("CUDA_HOME").unwrap_or(USUAL_TOOLKIT.into()));
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&search_path).chain([toolkit.join("bin")]);
    folders.map(|folder| folder.join("ptxas")).find(|path| path.is_file())
}

/// The figures of every kernel. There are none without `ptxas`, or if it refuses the module.
pub fn assemble(ptx: &[u8], processor: &Processor, log: &mut Log) -> Result<Vec<Figures>, Error> {
    let Some(ptxas) = find_ptxas() else { return Ok(Vec::new()) };
    let ended = run(&ptxas, ptx, processor)
        .map_err(|cause| Error::Environment(format!("cannot run {} ({cause})", ptxas.display())))?;
    let messages = String::from_utf8_lossy(&ended.stderr);
    if ended.status.success() {
        return Ok(messages.split("Compiling entry function '").skip(1).filter_map(read).collect());
    }
    let warning = Diagnostic::warning("ptxas refuses the PTX, so registers are not known");
    log.diagnostics.push(messages.lines().fold(warning, Diagnostic::note));
    Ok(Vec::new())
}

fn run(ptxas: &Path, ptx: &[u8], processor: &Processor) -> std::io::Result<Output> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("kernels.ptx"), folder.path().join("kernels.cubin"));
    std::fs::write(&input, ptx)?;
    let mut command = Command::new(ptxas);
    command.args(["--verbose", "--gpu-name", processor.name, "--output-file"]);
    command.args([output, input]).output()
}

/// Reads what is said of one kernel, from its name on. The figures of its callees come last.
fn read(messages: &str) -> Option<Figures> {
    let (entry, text) = messages.split_once('\'')?;
    let figures = |label| {
        let heads = text.match_indices(label).map(|(at, _)| &text[..at]);
        heads.filter_map(|head| head.rsplit(' ').next()?.parse::<u64>().ok())
    };
    let own = |label| figures(label).next();
    let (mut frames, total) = (figures(" bytes stack frame"), own(" bytes cumulative stack size"));
    let frame = frames.next()?;
    Some(Figures {
        entry: entry.into(),
        registers: own(" registers")?,
        spilled_bytes: own(" bytes spill stores")?,
        stack_bytes: total.unwrap_or(frame),
        // A callee has a frame of its own only where that cannot be made part of the kernel's.
        has_unbounded_stack: frames.any(|bytes| bytes > 0),
        shared_bytes: own(" bytes smem").unwrap_or(0),
    })
}
