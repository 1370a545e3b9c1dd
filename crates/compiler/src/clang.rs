//! The front end: OpenCL C to unoptimised IR.

use std::io::{self, Seek, Write};
use std::process::Stdio;

use crate::{Error, Options, Source, tools};

/// What clang made of a source.
pub(crate) struct Translation {
    pub bitcode: Vec<u8>,
    /// Its warnings, ready to print.
    pub warnings: String,
}

/// Compiles OpenCL C. `target` holds the arguments that choose and describe the device.
pub(crate) fn translate(
    source: &Source,
    options: &Options,
    target: &[String],
) -> Result<Translation, Error> {
    let input = match source.path {
        Some(_) => Stdio::null(),
        None => spool(source).map_err(|cause| {
            Error::Environment(format!("cannot write a temporary file: {cause}"))
        })?,
    };
    let output = tools::CLANG.run(|clang| {
        clang.args(["-x", "cl", "-c", "-emit-llvm", "-o", "-", "-cl-kernel-arg-info"]);
        // Diagnostics always need lines. The pipelines strip them unless the user asked for them.
        clang.arg(if options.debug { "-g" } else { "-gline-tables-only" });
        clang.arg("-fdebug-compilation-dir=.");
        clang.args([&format!("-O{}", options.level), "-Xclang", "-disable-llvm-passes"]);
        clang.args(["-Xclang", "-disable-O0-optnone"]);
        clang.args(target).args(&options.front_end).stdin(input).arg("--");
        clang.arg(source.path.as_deref().unwrap_or("-".as_ref()));
    })?;
    let words = String::from_utf8_lossy(&output.stderr).trim_end().to_owned();
    match output.status.success() {
        true => Ok(Translation { bitcode: output.stdout, warnings: words }),
        false if words.is_empty() => {
            Err(Error::Environment(format!("clang failed: {}", output.status)))
        }
        false => Err(Error::FrontEnd(words)),
    }
}

/// Puts a source that has no file where clang can read it, under its own name.
fn spool(source: &Source) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    writeln!(file, "#line 1 {:?}", source.name)?;
    file.write_all(source.bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&source.bytes))?;
    file.rewind()?;
    Ok(file.into())
}
