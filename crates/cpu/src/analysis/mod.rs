//! How work-items differ as they run one function. Nothing here edits the IR.

mod divergence;
mod induction;
mod liveness;
mod order;
mod rules;
mod shape;
mod speculation;
mod tile;
mod variables;

pub use divergence::Divergence;
pub use induction::{has_own_lanes, is_sequential};
pub use lanefold_passes::analysis::address::{object, objects};
pub use liveness::{Liveness, needed_at};
pub use order::Order;
pub use rules::{Check, distributes_extension};
pub use shape::{Linear, Shape};
pub use speculation::Speculation;
pub use tile::{GroupAxes, Tile, warp_size};
pub use variables::is_plain_variable;
