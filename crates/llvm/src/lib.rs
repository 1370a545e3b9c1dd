//! A safe layer over LLVM 22. Internal to lanefold: its interface may change in any release.
//!
//! A [`Module`] owns its LLVM context. Values, types and blocks are small copyable handles that
//! borrow the module, and the IR is edited through them. Two rules keep handles valid:
//!
//! - Erasing only detaches. The memory stays until no handle can exist, so a stale handle is
//!   harmless and an address never stands for two values in one map.
//! - Whatever lets LLVM delete freely (passes, linking, code generation) takes `&mut Module`.
//!
//! LLVM itself frees values in a few edits: inlining frees the call, promotion to registers frees
//! the slots with their loads and stores, and replacing or tidying the uses of a global frees the
//! constants built on it. Those methods say so, and callers must drop the handles concerned.

#![allow(unsafe_code, reason = "this crate is the border to LLVM")]

#[macro_use]
mod ffi;

pub mod clang;
mod error;
mod ir;
mod jit;
mod machine;
mod optimizer;
mod plugin;
mod stack;

pub use error::Error;
pub use ir::*;
pub use jit::Loader;
pub use machine::{FileKind, Machine};
pub use plugin::{CodegenSettings, Plugin, PluginInfo, RawModule, Report, ReportKind};
pub use stack::{abandon_compilation, compilations_take_turns, is_compiling, with_deep_stack};

/// The folder of LLVM's programs on the machine that built this crate.
pub const BINARY_DIR: &str = env!("LANEFOLD_LLVM_BINDIR");

/// The version of the LLVM that is loaded, such as `22.1.8`.
pub fn version() -> String {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: it only writes the three numbers.
    unsafe { llvm_sys::core::LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    format!("{major}.{minor}.{patch}")
}
