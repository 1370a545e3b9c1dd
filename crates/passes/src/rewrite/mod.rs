//! Edits that more than one pass or target makes.

pub mod counter;
pub mod features;
pub mod mirror;
pub mod private;
pub mod prototype;
pub mod substitute;
pub mod symbols;
