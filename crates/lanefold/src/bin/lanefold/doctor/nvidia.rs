//! NVIDIA's software. Making PTX needs none of it.

use std::fs;
use std::process::Command;

use lanefold::{Emit, Program};
use lanefold_compiler::explain::find_ptxas;

use super::{Dependency, output_of};

pub const PTXAS: Dependency = Dependency {
    name: "ptxas",
    is_required: false,
    needed_for: "the registers that explain shows for NVIDIA GPUs",
    remedy: "install the CUDA toolkit, or PyPI's nvidia-cuda-nvcc, and set PATH or LANEFOLD_PTXAS",
    try_it: || {
        let ptxas = find_ptxas().ok_or("not found")?;
        let (folder, kernel) =
            (tempfile::tempdir()?, Program::new().source("k.cl", "kernel void k() {}"));
        let [ptx, cubin] = ["k.ptx", "k.cubin"].map(|name| folder.path().join(name));
        fs::write(&ptx, kernel.build("sm_90", Emit::Assembly)?.bytes)?;
        output_of(Command::new(&ptxas).args(["--gpu-name=sm_90", "-o"]).args([cubin, ptx]))?;
        let about = output_of(Command::new(&ptxas).arg("--version"))?;
        let version = about.split_whitespace().find_map(|word| word.strip_prefix('V'));
        Ok(format!("{} {}", ptxas.display(), version.unwrap_or_default()))
    },
};

pub const GPU: Dependency = Dependency {
    name: "CUDA GPU",
    is_required: false,
    needed_for: "run --device cuda",
    remedy: "install NVIDIA's driver, on a machine that has one of its GPUs",
    try_it: || Ok(format!("sm_{}", lanefold_cuda::Gpu::open()?.generation()?)),
};
