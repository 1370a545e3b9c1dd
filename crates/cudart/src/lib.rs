//! The run-time APIs of CUDA and HIP on the CPU, for the programs that `lanefold nvcc` and `lanefold hipcc` build. It has no
//! Rust interface, and built programs depend on each name that it exports.
//!
//! - [`boundary`] turns C's calls into calls of safe functions, and their results back.
//! - [`api`] has one such function for each entry point, which serves both APIs.
//! - [`objects`] holds what the handles stand for, and the rules that order work.

mod api;
mod boundary;
mod error;
mod objects;
