//! Links LLVM and clang into a shared library that is built on `lanefold-host-api`. Internal to lanefold.
//!
//! Other drivers in the process bring their own LLVM, and two that share symbols corrupt each other.
//! The shared LLVM also takes long to load, and destroys its static objects at exit.
//! Every other artefact of the workspace uses the shared libraries, and a feature cannot choose
//! otherwise because Cargo unifies features. So this puts linker scripts under those libraries' names,
//! where the linker looks first, and the scripts name the static archives.

#![allow(clippy::print_stdout, reason = "this is how a build script speaks to Cargo")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The targets' entry points, which LLVM calls for all that it was built with.
const INITIALISERS: [&str; 5] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];

/// Does all for the build script of a package that depends on `lanefold-llvm`.
pub fn link() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (config, out) =
        (env::var("DEP_LANEFOLD_SHIM_CONFIG")?, PathBuf::from(env::var("OUT_DIR")?));
    let query = |options: &[&str]| -> Result<Vec<String>, Box<dyn Error>> {
        let output = Command::new(&config).args(options).output()?;
        if !output.status.success() {
            return Err(format!("{config}: {}", String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(String::from_utf8(output.stdout)?.split_whitespace().map(String::from).collect())
    };
    let folder = PathBuf::from(query(&["--libdir"])?.join(" "));
    let mut archives = static_archives(&folder)?;
    for (library, package) in
        [("libz.so", "zlib1g-dev"), ("libzstd.so", "libzstd-dev"), ("libstdc++.a", "g++")]
    {
        require(library, package)?;
    }
    archives.extend(["-lz", "-lzstd"].map(String::from));
    let script = format!("GROUP({})\n", archives.join(" "));

    // Cargo shows the search path to all the workspace's doc tests too, so what is left out goes apart.
    let mut omissions = String::new();

    // The code generators for other processors would double the library's size and its time to load.
    let host = match env::var("CARGO_CFG_TARGET_ARCH")?.as_str() {
        "x86_64" => "X86",
        "aarch64" => "AArch64",
        other => return Err(format!("lanefold does not support {other}").into()),
    };
    for target in query(&["--targets-built"])?.iter().filter(|&target| target != host) {
        for part in INITIALISERS {
            omissions += &format!("LLVMInitialize{target}{part} = lf_do_nothing;\n");
        }
    }
    // A host program may use the library while it exits, so LLVM's static objects are never destroyed.
    omissions += "__wrap___cxa_atexit = lf_do_nothing;\n";
    fs::write(out.join("omissions.ld"), omissions)?;
    println!("cargo::rustc-link-arg-cdylib={}", out.join("omissions.ld").display());
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=__cxa_atexit");
    // Rust, LLVM and the C++ library all allocate through `host-api/src/heap.rs`.
    for function in ["malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"] {
        println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap={function}");
    }
    for library in query(&["--link-shared", "--libs"])? {
        fs::write(out.join(library.replacen("-l", "lib", 1) + ".so"), &script)?;
    }
    fs::write(
        out.join("libclang-cpp.so"),
        "/* The script for LLVM has clang's archives too. */\n",
    )?;
    println!("cargo::rustc-link-search=native={}", out.display());

    // Loading the system's C++ library first would shut out a driver that needs a newer one. This goes
    // apart too: a doc test that finds the shared LLVM first must share its C++ library.
    let apart = out.join("driver");
    fs::create_dir_all(&apart)?;
    fs::write(apart.join("libstdc++.so"), "GROUP(-l:libstdc++.a)\n")?;
    println!("cargo::rustc-link-arg-cdylib=-L{}", apart.display());
    // An earlier build may have left it on the search path.
    let _ = fs::remove_file(out.join("libstdc++.so"));

    // Threads of the library may outlive a `dlclose`, and the cache is keyed on the build id.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,defs,-z,nodelete,--build-id,-Bsymbolic");
    Ok(())
}

/// Gives advice where the linker would give its command line.
fn require(library: &str, package: &str) -> Result<(), Box<dyn Error>> {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    // It prints the bare name of what it cannot find.
    match Command::new(linker).arg(format!("-print-file-name={library}")).output() {
        Ok(output) if output.stdout.trim_ascii() == library.as_bytes() => {
            Err(format!("lanefold needs {library}: install {package}").into())
        }
        _ => Ok(()),
    }
}

fn static_archives(folder: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(entry?.file_name().into_string());
    }
    let is_wanted = |name: &String| {
        name.ends_with(".a") && (name.starts_with("libLLVM") || name.starts_with("libclang"))
    };
    names.retain(is_wanted);
    names.sort();
    for (archive, package) in
        [("libLLVMCore.a", "llvm-22-dev"), ("libclangSema.a", "libclang-22-dev")]
    {
        if !names.iter().any(|name| name == archive) {
            return Err(format!("{} has no {archive}: install {package}", folder.display()).into());
        }
    }
    Ok(names.iter().map(|name| format!("{:?}", folder.join(name))).collect())
}
