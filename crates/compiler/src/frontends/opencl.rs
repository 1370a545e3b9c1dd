//! The front end for OpenCL C, which runs clang in the process.

use std::path::Path;

use lanefold_abi::limits::SOURCE_TOKENS;
use lanefold_llvm::clang;

use super::clang::run_subprocess;
use crate::log::dependencies::Overlay;
use crate::toolchain::tools;
use crate::{Error, Log, Options, Source};

/// How the names start of the functions that [`INTEL_HEADER`] declares.
const INTEL_PREFIX: &str = "intel_sub_group_";
const INTEL_HEADER: &str = include_str!("../../library/cpu/intel_sub_groups.h");

/// Compiles OpenCL C to bitcode. `target` holds the arguments that choose and describe the device.
pub(crate) fn translate(
    source: &Source,
    options: &Options,
    target: &[String],
    log: &mut Log,
) -> Result<Vec<u8>, Error> {
    let mut translation = if tools::CLANG.is_replaced() && options.headers.is_empty() {
        log.dependencies.set_untracked();
        run_subprocess(source, &arguments(source, options, target))?
    } else {
        in_process(source, &arguments(source, options, target), &options.headers, log)
    };
    // Declaring Intel's functions for every source would slow every build. One that needs them fails without.
    if translation.bitcode.is_none() && translation.messages.contains(INTEL_PREFIX) {
        // Among clang's own headers, its declarations count as built-ins.
        let path = format!("{}/include/intel_sub_groups.h", clang::RESOURCES);
        let headers = [&options.headers[..], &[Source::new(&path, INTEL_HEADER)]].concat();
        let target = [target, &["-include".into(), path]].concat();
        translation = in_process(source, &arguments(source, options, &target), &headers, log);
    }
    if translation.reads_clock {
        log.dependencies.set_untracked();
    }
    log.accept(translation)
}

fn in_process(
    source: &Source,
    arguments: &[String],
    headers: &[Source],
    log: &mut Log,
) -> clang::Translation {
    let mut files = Overlay::new(headers, &mut log.dependencies);
    let path = source.path.as_deref().unwrap_or(Path::new(&source.name));
    let text = source.path.is_none().then_some(&source.bytes[..]);
    clang::translate(arguments, path, text, &mut files)
}

fn arguments(source: &Source, options: &Options, target: &[String]) -> Vec<String> {
    // Diagnostics always need lines. The pipelines strip them unless the user asked for them.
    let lines = if options.debug { "-g" } else { "-gline-tables-only" };
    let level = format!("-O{}", options.level());
    let mut words = vec!["-x", "cl", "-cl-kernel-arg-info", lines, "-fdebug-compilation-dir=."];
    words.extend([&level, "-Xclang", "-disable-O0-optnone", "-Wno-unused-command-line-argument"]);
    // Clang reckons with a stack of the usual size, and ours is far larger.
    words.push("-Wno-stack-exhausted");
    words.extend(Some("-fno-strict-aliasing").filter(|_| options.level() == 0));
    let tokens = format!("-fmax-tokens={SOURCE_TOKENS}");
    words.push(&tokens);
    // Headers in memory stand in the current folder, and so does a source that has no file.
    words.extend(Some("-I.").filter(|_| !options.headers.is_empty()));
    words.extend(Some("-iquote.").filter(|_| source.path.is_none()));
    let given = target.iter().chain(&options.front_end).cloned();
    words.into_iter().map(String::from).chain(given).collect()
}
