//! NVIDIA's software. Making PTX needs none of it.

use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fs};

use lanefold::{Emit, Program};

use super::{Part, output_of};

const USUAL_TOOLKIT: &str = "/usr/local/cuda";

pub const PTXAS: Part = Part {
    name: "ptxas",
    is_required: false,
    needed_for: "assembling PTX ahead of time, which the CUDA driver otherwise does at loading",
    remedy: "install the CUDA toolkit, or PyPI's nvidia-cuda-nvcc, and put ptxas on the PATH",
    try_it: || {
        let toolkit = PathBuf::from(env::var_os("CUDA_HOME").unwrap_or(USUAL_TOOLKIT.into()));
        let search_path = env::var_os("PATH").unwrap_or_default();
        let folders = env::split_paths(&search_path).chain([toolkit.join("bin")]);
        let ptxas = folders.map(|folder| folder.join("ptxas")).find(|path| path.is_file());
        let ptxas = path::absolute(ptxas.ok_or("not found")?)?;
        let (folder, kernel) =
            (tempfile::tempdir()?, Program::new().source("k.cl", "kernel void k() {}"));
        fs::write(folder.path().join("k.ptx"), kernel.build("sm_90", Emit::Assembly)?.bytes)?;
        output_of(Command::new(&ptxas).args(["--gpu-name=sm_90", "k.ptx"]).current_dir(&folder))?;
        let about = output_of(Command::new(&ptxas).arg("--version"))?;
        let version = about.split_whitespace().find_map(|word| word.strip_prefix('V'));
        Ok(format!("{} {}", ptxas.display(), version.unwrap_or_default()))
    },
};

pub const GPU: Part = Part {
    name: "CUDA GPU",
    is_required: false,
    needed_for: "run --device cuda",
    remedy: "install NVIDIA's driver, on a machine that has one of its GPUs",
    try_it: || Ok(format!("sm_{}", lanefold_cuda::Gpu::open()?.generation()?)),
};
