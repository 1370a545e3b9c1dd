//! How work-items differ as they run one function. Nothing here edits the IR.

mod divergence;
mod order;
mod rules;
mod shape;
mod speculation;
mod waiting;

pub use divergence::Divergence;
pub use order::Order;
pub use rules::{Check, distributes_extension};
pub use shape::{Linear, Shape};
pub use speculation::{Speculation, object};
pub use waiting::may_spin;
