//! Makes kernels check themselves. Internal to lanefold: this interface may change in any release.

pub mod instrument;
