//! The analyses and the six passes. Internal to lanefold: this interface may change in any release.
//!
//! A pass edits a verified module and returns its findings as [`Diagnostic`]s. If one of them is an
//! error, the module must not be used further.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod decision;
mod diagnostic;
mod hoist_work_item_loads;
mod interpose_allocations;
mod lower_blocks;
mod lower_lds;
mod pass;
mod processor;
mod promote_alloca;
pub mod rewrite;
mod select_accelerator_code;

pub use diagnostic::{Diagnostic, Severity};
pub use hoist_work_item_loads::hoist_work_item_loads;
pub use interpose_allocations::{declare_allocation_replacements, interpose_allocations};
pub use lower_blocks::{BlockBuiltin, lower_blocks};
pub use lower_lds::lower_lds;
pub use pass::Pass;
pub use processor::{Architecture, Processor, Residency, WAVES_OF_64};
pub use promote_alloca::{promote_alloca, promote_to_registers};
pub use select_accelerator_code::{select_accelerator_code, select_device_code};
