//! The symbols of the run time that any function of a kernel may call.
//!
//! The headers of CUDA and HIP call those for a grid by these names, so built programs hold their spelling and
//! their types.

/// `void *(size_t)`.
pub const MALLOC: &str = "lanefold.malloc";
/// `void (void *)`.
pub const FREE: &str = "lanefold.free";
/// `void (char *condition, char *file, uint line, char *function, uint x, uint y, uint z)`, with the caller's local id.
pub const FAIL_ASSERTION: &str = "lanefold.fail_assertion";
/// `int ()`: whether all groups of the launch are resident.
pub const IS_COOPERATIVE: &str = "lanefold.is_cooperative";
/// `void ()`: returns when each other group has called it as often, or has ended. One work-item calls it for all.
pub const WAIT_FOR_GRID: &str = "lanefold.wait_for_grid";
