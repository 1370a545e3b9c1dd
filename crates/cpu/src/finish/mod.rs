//! Rewrites of the work-group function, once its form is settled.

mod divisions;
mod local_atomics;
mod split_long_blocks;
mod widen_masks;

pub use divisions::guard_divisions;
pub use local_atomics::unlock_local_atomics;
pub use split_long_blocks::split_long_blocks;
pub use widen_masks::widen_masks;
