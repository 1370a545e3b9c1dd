//! The passes inside `opt`, `clang`, `llc` and `lld`. Internal to lanefold: only the built library,
//! `liblanefold_plugin.so`, is for users.
//!
//! Each of LLVM's AMDGPU passes is replaced where it runs: promotion to registers in the optimiser,
//! and the rest just before code generation. Only then is it certain that no more IR will be linked
//! in, which would make a layout of LDS wrong. With `-fgpu-rdc`, LTO or the new offload driver, that
//! moment comes in the linker.

mod code_generation;
mod linking;
mod private_copies;
mod reminder;
mod report;

use std::ffi::CStr;

use lanefold_ir::Arch;
use lanefold_llvm::{CodegenSettings, Function, Module, Plugin, PluginInfo, Report};
use lanefold_passes::{Pass, Processor};

use crate::report::{PROMOTE_ALLOCA, pass_named, reports};

/// The function that LLVM looks for in a plugin. It is defined here, not in C++, because a Rust
/// library exports only Rust's symbols.
#[allow(
    unsafe_code,
    reason = "only plugins define this name, and the host asks each by its handle"
)]
#[unsafe(export_name = "llvmGetPassPluginInfo")]
pub extern "C" fn plugin_info() -> PluginInfo {
    PluginInfo::of::<Lanefold>()
}

struct Lanefold;

impl Plugin for Lanefold {
    const NAME: &CStr = c"lanefold";
    const VERSION: &CStr =
        match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
            Ok(version) => version,
            Err(_) => panic!("a version has no NUL"),
        };
    const REPLACED_PASS: &str = "AMDGPUPromoteAllocaToVectorPass";
    const DEFERRED_PASS: (&str, &str) = ("AMDGPULowerModuleLDSPass", "amdgpu-lower-module-lds");

    fn has_pass(name: &str) -> bool {
        pass_named(name).is_some()
    }

    fn run_pass(name: &str, module: &Module) -> Vec<Report> {
        let Pass { name, run, .. } = pass_named(name).expect("the host has asked for the name");
        // `opt` has written its `-mcpu` to each function that names no processor.
        report::with_errors_joined(report::verified(name, module, run(module, None)))
    }

    fn join_optimizer(module: &Module) -> bool {
        reminder::remove(module);
        is_amdgcn(module)
    }

    fn after_inlining(function: Function) -> Vec<Report> {
        if linking::is_spare_kernel_body(function) {
            return Vec::new();
        }
        // With no processor, the arrays wait for code generation, which has the machine's.
        let Some(processor) = Processor::of(function) else { return Vec::new() };
        reports(PROMOTE_ALLOCA, lanefold_passes::promote_to_registers(function, processor))
    }

    fn after_optimizer(module: &Module) {
        reminder::add(module);
    }

    fn before_code_generation(module: &Module, generator: &CodegenSettings) -> Vec<Report> {
        reminder::remove(module);
        if is_amdgcn(module) { code_generation::prepare(module, generator) } else { Vec::new() }
    }
}

fn is_amdgcn(module: &Module) -> bool {
    Arch::of(module) == Some(Arch::Amdgcn)
}
