//! The commands that build whole HIP and CUDA programs, in place of the vendors' compilers.
//!
//! `nvcc` and `hipcc` each read their command line into a `request`, which `build` carries out with the
//! headers and libraries of a `toolkit`.

mod architecture;
mod build;
mod hipcc;
mod host_compiler;
mod nvcc;
mod nvcc_options;
mod request;
mod template_libraries;
mod toolkit;
mod words;

use std::ffi::OsString;

pub use toolkit::{Toolkit, run_time_library};

use crate::failure::Failure;

/// A compiler whose command line is understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Nvcc,
    Hipcc,
    /// The clang of ROCm, which CMake wants. Unlike `hipcc`, it takes `.cpp` files for plain C++.
    RocmClang,
}

impl Compiler {
    pub fn run(self, arguments: &[OsString]) -> Result<(), Failure> {
        let as_text = |word: &OsString| {
            let refuse = || Failure::command_line(format!("{word:?} is not in UTF-8"));
            word.to_str().map(String::from).ok_or_else(refuse)
        };
        let words = arguments.iter().map(as_text).collect::<Result<_, _>>()?;
        match self {
            Compiler::Nvcc => nvcc::run(words),
            Compiler::Hipcc | Compiler::RocmClang => hipcc::run(words, self == Compiler::Hipcc),
        }
    }
}
