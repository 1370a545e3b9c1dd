//! Compiles the C++ shim against the LLVM that `llvm-sys` found, or says what must be installed first.

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ADVICE: &str = "On Debian 12, this installs all that lanefold needs:
  apt install g++ llvm-22-dev clang-22 libclang-22-dev libclang-cpp22-dev lld-22 libclc-22
If llvm-config-22 is not on the PATH, set LLVM_SYS_221_PREFIX to LLVM's prefix.";

fn main() {
    println!("cargo::rerun-if-changed=shim");
    if let Err(cause) = build() {
        format!("{cause}\n{ADVICE}").lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> Result<()> {
    let config = env::var("DEP_LLVM_22_CONFIG_PATH").map_err(|_| "LLVM 22 was not found.")?;
    let query = |option| output_of(&config, option);
    let version = query("--version")?;
    if !version.starts_with("22.") {
        return Err(format!("{config} is of LLVM {version}, and lanefold needs 22.").into());
    }
    let (programs, headers, libraries) =
        (query("--bindir")?, query("--includedir")?, query("--libdir")?);
    require(&[
        (&programs, "clang"),
        (&programs, "llvm-nm"),
        (&headers, "llvm/IR/Module.h"),
        (&headers, "clang/Frontend/CompilerInstance.h"),
        (&libraries, "libclang-cpp.so"),
    ])?;
    let resources = output_of(Path::new(&programs).join("clang"), "-print-resource-dir")?;
    require(&[(&resources, "include/opencl-c-base.h")])?;

    let mut build = cc::Build::new();
    build.cpp(true).debug(false).opt_level(1).flag("-isystem").flag(headers);
    build.flags(query("--cxxflags")?.split_whitespace().filter(|flag| !flag.starts_with("-I")));
    build.files(sources()?).try_compile("lanefold_shim")?;

    println!("cargo::rustc-env=LANEFOLD_LLVM_BINDIR={programs}");
    println!("cargo::rustc-env=LANEFOLD_CLANG_RESOURCES={resources}");
    println!("cargo::metadata=bindir={programs}");
    println!("cargo::metadata=config={config}");
    println!("cargo::rustc-link-search=native={libraries}");
    println!("cargo::rustc-link-lib=dylib=clang-cpp");
    Ok(())
}

fn output_of(program: impl AsRef<OsStr>, option: &str) -> Result<String> {
    let output = Command::new(&program).arg(option).output();
    let output =
        output.map_err(|cause| format!("Cannot run {}: {cause}", program.as_ref().display()))?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Names all the files that are missing from their folders.
fn require(files: &[(&str, &str)]) -> Result<()> {
    let paths = files.iter().map(|(folder, name)| Path::new(folder).join(name));
    let absent = paths.filter(|path| !path.exists());
    let missing: Vec<_> = absent.map(|path| format!("{} is missing.", path.display())).collect();
    if missing.is_empty() { Ok(()) } else { Err(missing.join("\n").into()) }
}

fn sources() -> io::Result<Vec<PathBuf>> {
    let mut sources: Vec<_> =
        fs::read_dir("shim")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    Ok(sources)
}
