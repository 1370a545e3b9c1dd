//! The compiler of plain C and C++, which also links, and what clang can use of its options.

use std::path::{Path, PathBuf};
use std::process::Command;

use lanefold_compiler::programs;

use super::words;
use crate::failure::Failure;

/// The starts of the options that both sides of a source must agree on.
#[rustfmt::skip]
const OF_LANGUAGE: [&str; 19] = [
    "-D", "-U", "-I", "-i", "-std=", "--std=", "-stdlib=", "--sysroot", "--gcc-", "-m", "-pthread", "-fopenmp",
    "-fsigned-char", "-funsigned-char", "-fshort-enums", "-fms-extensions", "-ftemplate-", "-fconstexpr-",
    "-fno-strict-aliasing",
];

/// The starts of those that clang lacks, or with which its objects would not suit GCC's linker. None changes
/// what a program does.
#[rustfmt::skip]
const NOT_FOR_CLANG: [&str; 13] = [
    "-flto", "-ffat-lto-objects", "-fno-fat-lto-objects", "-fuse-linker-plugin", "-fno-gnu-unique", "-fopt-info",
    "-ftree-", "-fno-tree-", "-floop-", "-fgraphite", "-fipa-", "-fno-var-tracking", "-fcx-",
];

pub struct HostCompiler {
    program: PathBuf,
    is_our_clang: bool,
}

impl HostCompiler {
    /// From its name, its path, or that of its folder.
    pub fn named(name: &str) -> HostCompiler {
        let path = Path::new(name);
        let program =
            if name.contains('/') && path.is_dir() { path.join("g++") } else { path.into() };
        HostCompiler { program, is_our_clang: false }
    }

    pub fn clang() -> HostCompiler {
        HostCompiler { program: programs::clang().into(), is_our_clang: true }
    }

    /// What a wrapper of MPI's adds for the preprocessor, which clang must be given by us.
    pub fn implied_options(&self) -> Result<Vec<String>, Failure> {
        if !self.program.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"mpi")) {
            return Ok(Vec::new());
        }
        let name = self.program.display();
        let shown = self.command().arg("-show").output();
        let shown = shown.map_err(|cause| Failure::input(format!("cannot run {name}: {cause}")))?;
        Ok(of_language(&words::split(&String::from_utf8_lossy(&shown.stdout))?))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        if self.is_our_clang {
            command.args(["--driver-mode=g++", "-Qunused-arguments"]);
        }
        command
    }
}

/// The options for the host's side of a source with kernels, which clang compiles whatever the host compiler is.
pub fn for_host_side(options: &[String]) -> Vec<String> {
    let is_taken = |word: &&String| !NOT_FOR_CLANG.iter().any(|start| word.starts_with(start));
    let lenient = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"];
    let taken = options.iter().filter(is_taken).map(|word| match word.split_once('=') {
        // The headers need C++11.
        Some(("-std" | "--std", "c++98" | "c++03" | "gnu++98" | "gnu++03")) => {
            "-std=gnu++11".into()
        }
        _ => word.clone(),
    });
    lenient.into_iter().map(String::from).chain(taken).collect()
}

/// The options that decide what a source means.
pub fn of_language(options: &[String]) -> Vec<String> {
    let (mut taken, mut words) = (Vec::new(), options.iter().cloned());
    while let Some(word) = words.next() {
        // The other `-m` options define macros, and clang would apply this one to the device.
        if OF_LANGUAGE.iter().any(|start| word.starts_with(start)) && !word.starts_with("-mfpmath")
        {
            let is_followed =
                ["-D", "-U", "-I", "-isystem", "-iquote", "-include"].contains(&&*word);
            taken.push(word);
            taken.extend(is_followed.then(|| words.next()).flatten());
        }
    }
    taken
}
