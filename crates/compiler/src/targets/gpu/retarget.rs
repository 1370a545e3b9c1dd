//! Makes a module one for the chosen processor, or says why it cannot be.

use lanefold_ir::Triple;
use lanefold_llvm::{Function, Machine, Module};
use lanefold_passes::{Architecture, Diagnostic, Processor};

use crate::Error;

/// Gives the module the machine's triple and layout. IR that names no target or processor is taken
/// to be for this one. IR for another has that one's types, macros and built-ins baked in.
pub(super) fn adopt(
    module: &Module,
    machine: &Machine,
    processor: &Processor,
) -> Result<(), Error> {
    let (triple, wanted) = (module.triple(), machine.triple());
    let Triple { arch, system, .. } = Triple::parse(&triple);
    let is_nvidia = processor.architecture == Architecture::Nvptx;
    let is_ours = arch == Triple::parse(&wanted).arch
        && (is_nvidia || matches!(&*system, "amdhsa" | "unknown" | ""));
    if !is_ours && !triple.is_empty() {
        return Err(Error::input(format!(
            "the IR is for {triple}, and {} needs IR for {wanted}",
            processor.name
        )));
    }
    // What an NVIDIA processor lacks shows in an intrinsic, which gets its own message.
    for function in module.definitions().filter(|_| !is_nvidia) {
        let named = function.attributes().text("target-cpu").filter(|name| !name.is_empty());
        let suits = |known| known == processor || known == Processor::GENERIC;
        if let Some(other) = named.filter(|name| !Processor::named(name).is_some_and(suits)) {
            let message = format!("the IR was compiled for {other}, not for {}", processor.name);
            return Err(Diagnostic::error(message).within(function).into());
        }
    }
    machine.adopt(module);
    let invalid = |cause| Error::input(format!("the IR is not valid for {wanted}: {cause}"));
    module.verify().map_err(invalid)
}

/// Prepares the complete module for the optimiser. Only kernels are called from outside.
pub(crate) fn finish(module: &Module, processor: &Processor, set_features: impl Fn(Function)) {
    for function in module.definitions() {
        function.attributes().set_text("target-cpu", processor.name);
        set_features(function);
        if !function.is_kernel() {
            function.internalize();
        }
    }
}
