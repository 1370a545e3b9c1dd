//! The files that a command reads, where `-` stands for standard input.

use std::path::{Path, PathBuf};

use lanefold::Program;
use lanefold_harness::files::{is_same_file, is_stream, read};

use crate::failure::Failure;

pub fn add_source(program: Program, path: &Path) -> Result<Program, Failure> {
    Ok(if is_stream(path) { program.source("<stdin>", read(path)?) } else { program.file(path)? })
}

/// Fails if writing to a path would destroy one of the inputs.
pub fn spare<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    output: &Path,
) -> Result<(), Failure> {
    if output.exists() && inputs.into_iter().any(|input| is_same_file(output, input)) {
        let name = output.display();
        return Err(Failure::command_line(format!(
            "the output would replace {name}: give it another name"
        )));
    }
    Ok(())
}
