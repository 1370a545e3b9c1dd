//! Facts about a module that more than one pass or target needs. Nothing here edits the IR.

pub mod address;
pub mod calls;
pub mod cfg;
pub mod frame;
pub mod graph;
mod index_sets;
pub mod kernels;
pub mod launch_bounds;
pub mod local;
pub mod locks;
pub mod phi_web;
pub mod private;
pub mod reach;
pub mod references;
pub mod spin;
