//! An OpenCL 3.0 driver for the CPU, to be loaded by an ICD loader. It has no Rust interface.
//!
//! - [`boundary`] turns C's calls into calls of safe functions, and their results back.
//! - [`api`] has one such function for each entry point. It checks what the specification lists.
//! - [`objects`] holds what the handles stand for.

mod api;
mod boundary;
mod dispatch;
mod extensions;
mod objects;
