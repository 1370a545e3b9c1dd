//! The numbers of address spaces, on which AMD's and NVIDIA's triples agree.

/// Any memory. Other triples give this number to private memory.
pub const GENERIC: u32 = 0;
/// Memory that all work-items and the host see.
pub const GLOBAL: u32 = 1;
/// Work-group memory. On the CPU the whole frame lies in it, so a pointer's type tells that no other
/// thread can reach what it points to.
pub const LOCAL: u32 = 3;
/// Memory that no kernel writes.
pub const CONSTANT: u32 = 4;
