//! Rewrites of one work-item's code, before it is vectorised.

pub mod bind;
mod merge_adjacent_accesses;
mod pack_narrow_vectors;
pub mod simplify;
mod split_long_kernels;
pub mod unroll_strided_loops;

pub use merge_adjacent_accesses::merge_adjacent_accesses;
pub use pack_narrow_vectors::pack_narrow_vectors;
pub use split_long_kernels::split_long_kernel;
