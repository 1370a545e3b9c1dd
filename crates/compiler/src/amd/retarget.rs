//! Makes a module one for the chosen processor, or says why it cannot be.

use lanefold_llvm::{Function, Machine, Module};
use lanefold_passes::rewrite::features::{NO_PROMOTION, add_feature};
use lanefold_passes::{Diagnostic, Processor};

use super::TRIPLE;
use crate::Error;

/// Gives the module the machine's triple and layout. IR that names no target or processor is taken
/// to be for this one. IR for another has that one's types, macros and built-ins baked in.
pub(super) fn adopt(
    module: &Module,
    machine: &Machine,
    processor: &Processor,
) -> Result<(), Error> {
    let triple = module.triple();
    let mut parts = triple.split('-');
    let (architecture, system) = (parts.next(), parts.nth(1).unwrap_or_default());
    let is_ours = architecture == Some("amdgcn") && matches!(system, "amdhsa" | "unknown" | "");
    if !is_ours && !triple.is_empty() {
        return Err(Error::input(format!(
            "the IR is for {triple}, and {} needs IR for {TRIPLE}",
            processor.name
        )));
    }
    for function in definitions(module) {
        let named = function.attributes().text("target-cpu").filter(|name| !name.is_empty());
        let suits = |known| known == processor || known == Processor::GENERIC;
        if let Some(other) = named.filter(|name| !Processor::named(name).is_some_and(suits)) {
            let message = format!("the IR was compiled for {other}, not for {}", processor.name);
            return Err(Diagnostic::error(message).within(function).into());
        }
    }
    machine.adopt(module);
    module
        .verify()
        .map_err(|cause| Error::input(format!("the IR is not valid for {TRIPLE}: {cause}")))
}

/// Prepares the complete module for the optimiser. Only kernels are called from outside.
pub(super) fn finish(module: &Module, processor: &Processor) {
    for function in definitions(module) {
        function.attributes().set_text("target-cpu", processor.name);
        add_feature(function, NO_PROMOTION);
        if !function.calling_convention().is_kernel() {
            function.internalize();
        }
    }
}

pub(super) fn definitions(module: &Module) -> impl Iterator<Item = Function<'_>> {
    module.functions().into_iter().filter(|function| !function.is_declaration())
}
