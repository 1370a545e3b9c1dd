//! Facts about a module that more than one pass or target needs. Nothing here edits the IR.

pub mod cfg;
