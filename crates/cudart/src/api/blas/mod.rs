//! The commonest calls of cuBLAS. hipBLAS's header gives them its own names.

#![allow(clippy::too_many_arguments, reason = "the API has them")]

mod context;
mod matrices;
mod operands;
mod products;
mod solvers;
mod vectors;

/// What nearly all of them need.
mod prelude {
    pub use std::sync::Arc;

    pub use lanefold_blas::{C32, C64, Computed, Element, Format, Scalar};

    pub use super::context::{Context, Outcome};
    pub use super::operands::{Batch, Operand, Transpose, count};
    pub use crate::boundary::{Address, entry};
    pub use crate::error::{Error, ensure};
}
