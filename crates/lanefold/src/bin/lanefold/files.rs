//! Inputs and outputs, where `-` stands for a standard stream.

use std::path::Path;

use lanefold::Program;
pub use lanefold_harness::files::{is_stream, is_terminal, read, tell, write};

use crate::failure::Failure;

pub fn add_source(program: Program, path: &Path) -> Result<Program, Failure> {
    Ok(if is_stream(path) { program.source("<stdin>", read(path)?) } else { program.file(path)? })
}
