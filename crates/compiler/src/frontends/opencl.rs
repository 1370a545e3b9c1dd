//! The front end for OpenCL C, which runs clang in the process.

use std::path::Path;

use lanefold_abi::limits::SOURCE_TOKENS;
use lanefold_llvm::clang::{self, Translation};

use super::clang::by_program;
use crate::log::dependencies::Overlay;
use crate::toolchain::tools;
use crate::{Error, Log, Options, Source};

/// Compiles OpenCL C to bitcode. `target` holds the arguments that choose and describe the device.
pub(crate) fn translate(
    source: &Source,
    options: &Options,
    target: &[String],
    log: &mut Log,
) -> Result<Vec<u8>, Error> {
    let arguments = arguments(source, options, target);
    let Translation { bitcode, messages, reads_clock } =
        if tools::CLANG.is_replaced() && options.headers.is_empty() {
            log.dependencies.set_untracked();
            by_program(source, &arguments)?
        } else {
            let mut files = Overlay::new(&options.headers, &mut log.dependencies);
            match &source.path {
                Some(path) => clang::translate(&arguments, path, None, &mut files),
                None => clang::translate(
                    &arguments,
                    Path::new(&source.name),
                    Some(&source.bytes),
                    &mut files,
                ),
            }
        };
    if reads_clock {
        log.dependencies.set_untracked();
    }
    let Some(bitcode) = bitcode else { return Err(Error::FrontEnd(messages)) };
    log.front_end.extend(Some(messages).filter(|text| !text.is_empty()));
    Ok(bitcode)
}

fn arguments(source: &Source, options: &Options, target: &[String]) -> Vec<String> {
    // Diagnostics always need lines. The pipelines strip them unless the user asked for them.
    let lines = if options.debug { "-g" } else { "-gline-tables-only" };
    let level = format!("-O{}", options.level);
    let mut words = vec!["-x", "cl", "-cl-kernel-arg-info", lines, "-fdebug-compilation-dir=."];
    words.extend([&level, "-Xclang", "-disable-O0-optnone", "-Wno-unused-command-line-argument"]);
    // Clang reckons with a stack of the usual size, and ours is far larger.
    words.push("-Wno-stack-exhausted");
    words.extend(Some("-fno-strict-aliasing").filter(|_| options.level == 0));
    let tokens = format!("-fmax-tokens={SOURCE_TOKENS}");
    words.push(&tokens);
    // Headers in memory stand in the current folder, and so does a source that has no file.
    words.extend(Some("-I.").filter(|_| !options.headers.is_empty()));
    words.extend(Some("-iquote.").filter(|_| source.path.is_none()));
    words
        .into_iter()
        .map(String::from)
        .chain(target.iter().chain(&options.front_end).cloned())
        .collect()
}
