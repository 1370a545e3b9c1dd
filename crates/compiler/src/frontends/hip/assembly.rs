//! Inline assembly in kernels.

use lanefold_llvm::{Builder, Function, Inst, Module, Ordering};

use crate::inputs::Dialect;

/// Marks a call of assembly that is written for NVIDIA's GPUs.
pub(crate) const IS_PTX: &str = "lanefold-ptx";

/// An empty statement only holds accesses in place, which a fence does on every target.
pub(super) fn classify(module: &Module, dialect: Dialect) {
    let is_assembly = |inst: &Inst| inst.is_call() && inst.called_operand().is_inline_asm();
    for call in module.functions().into_iter().flat_map(Function::insts).filter(is_assembly) {
        let is_empty =
            call.called_operand().as_inline_asm().is_some_and(|(text, _)| text.is_empty());
        if is_empty && call.ty().is_void() && call.args().is_empty() {
            Builder::before(call).fence(Ordering::AcquireRelease);
            call.erase();
        } else if dialect == Dialect::Cuda {
            call.attributes().add(IS_PTX);
        }
    }
}
