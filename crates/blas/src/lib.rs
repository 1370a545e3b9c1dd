//! Dense linear algebra on the device's threads, for cuBLAS and hipBLAS. It knows neither API: a transpose, an increment
//! and a leading dimension are all strides of a [`Matrix`]. No result depends on the number of threads.
//!
//! Internal to lanefold: this interface may change in any release.

mod format;
mod matrix;
mod products;
pub mod reductions;
mod scalar;
mod solvers;
mod triangle;

pub use format::{C32, C64, Element, Format};
pub use matrix::{Computed, Layout, Matrix, NoMemory};
pub use products::{multiply, multiply_symmetric, update_triangle};
pub use scalar::{Scalar, Strided};
pub use solvers::{factorise, solve_factorised, solve_triangular};
pub use triangle::Triangle;
