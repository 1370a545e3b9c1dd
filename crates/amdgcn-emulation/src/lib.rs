//! Runs IR that was made for an AMD GPU, as strictly as the hardware does.
//!
//! This is how the GPU passes are tested by execution. LDS and each work-item's scratch become byte
//! arrays, and the 32-bit pointers into them stay offsets, so addresses that a pass has computed or
//! stored mean what they mean on the GPU. Every access through one is checked.
//!
//! Internal to lanefold: this interface may change in any release.

#![forbid(unsafe_code)]

mod dispatch;
mod intrinsics;
mod layout;
mod narrow;
mod promises;
mod spaces;
mod waves;

use lanefold_llvm::{Error, Function, Machine, Module};
use lanefold_passes::{Diagnostic, Processor};

pub use layout::LdsLayout;

/// Does what needs the functions as they are, before they are inlined.
pub fn prepare<E>(module: &mut Module, kernel: &str) -> Result<LdsLayout, E>
where
    E: From<Diagnostic> + From<Error>,
{
    let function = module.function(kernel).expect("the caller has found it");
    promises::check(function)?;
    let layout = LdsLayout::of(function, Processor::of(function).unwrap_or(Processor::GENERIC))?;
    // Some of these call the intrinsics that follow.
    intrinsics::link_definitions(module)?;
    let function = module.function(kernel).expect("linking has kept it");
    intrinsics::define_facts(function, &layout);
    intrinsics::remove_optimisation_barriers(module);
    waves::define(module, layout.processor.running(function).wave_size as u32);
    Ok(layout)
}

/// Makes an inlined kernel one for the host.
pub fn emulate(kernel: Function, layout: &LdsLayout, machine: &Machine) -> Result<(), Diagnostic> {
    let module = kernel.module();
    let packets = dispatch::Packets::find(kernel, layout)?;
    narrow::retype_variables(module, layout)?;
    let spaces = spaces::Spaces::open(kernel, layout)?;
    narrow::rewrite_kernel(kernel, &spaces)?;
    module.definitions().filter(|&it| it != kernel).try_for_each(narrow::rewrite_helper)?;
    machine.adopt(module);
    packets.build();
    spaces.close();
    Ok(())
}
