//! Edits that more than one pass or target makes.

pub mod counter;
pub mod features;
pub mod private;
pub mod prototype;
pub mod substitute;
pub mod symbols;
pub mod web_clone;
