//! Compiles the built-ins that are written in OpenCL C.

use std::{env, error::Error, path::Path, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=library");
    let clang = Path::new(&env::var("DEP_LANEFOLD_SHIM_BINDIR")?).join("clang");
    let status = Command::new(&clang)
        .args(["--target=nvptx64--", "-nogpulib", "-cl-no-stdinc", "-c", "-emit-llvm", "-Werror"])
        .args(["-O2", "-fno-vectorize", "-fno-slp-vectorize", "library/maths.cl", "-o"])
        .arg(Path::new(&env::var("OUT_DIR")?).join("maths.bc"))
        .status()
        .map_err(|cause| format!("cannot run {} ({cause}): install clang-22", clang.display()))?;
    if status.success() { Ok(()) } else { Err("clang rejected library/maths.cl".into()) }
}
