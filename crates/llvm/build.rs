//! Compiles the C++ shim against the LLVM that `llvm-sys` found.

use std::{env, error::Error, fs, path::Path, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    let config = env::var("DEP_LLVM_22_CONFIG_PATH")
        .map_err(|_| "LLVM 22 was not found: install it, or set LLVM_SYS_221_PREFIX")?;
    let query = |option: &str| -> Result<String, Box<dyn Error>> {
        let output = Command::new(&config).arg(option).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    let programs = query("--bindir")?;
    println!("cargo::rustc-env=LANEFOLD_LLVM_BINDIR={programs}");
    println!("cargo::metadata=bindir={programs}");
    let resources = Command::new(Path::new(&programs).join("clang"))
        .arg("-print-resource-dir")
        .output()
        .map_err(|cause| {
            format!("cannot run the clang in {programs} ({cause}): install clang-22")
        })?;
    println!(
        "cargo::rustc-env=LANEFOLD_CLANG_RESOURCES={}",
        String::from_utf8(resources.stdout)?.trim()
    );
    println!("cargo::metadata=config={config}");
    println!("cargo::rerun-if-changed=shim");

    let mut build = cc::Build::new();
    build.cpp(true).debug(false).opt_level(1).flag("-isystem").flag(query("--includedir")?);
    build.flags(query("--cxxflags")?.split_whitespace().filter(|flag| !flag.starts_with("-I")));
    let mut sources: Vec<_> =
        fs::read_dir("shim")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    sources.retain(|path| path.extension() == Some(Path::new("cpp").as_os_str()));
    sources.sort();
    build.files(sources).compile("lanefold_shim");
    println!("cargo::rustc-link-search=native={}", query("--libdir")?);
    println!("cargo::rustc-link-lib=dylib=clang-cpp");
    Ok(())
}
