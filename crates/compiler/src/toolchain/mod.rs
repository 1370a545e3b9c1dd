//! What a compilation needs besides its sources: programs, libraries and the cache.

pub mod cache;
pub mod installation;
pub mod libclc;
pub mod library;
pub mod rocm;
pub mod tools;

/// The triple of AMD's code objects, and of the libraries for them.
pub const AMD_TRIPLE: &str = "amdgcn-amd-amdhsa";
