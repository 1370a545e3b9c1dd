//! Inline assembly in kernels.

use lanefold_ir::names::attribute;
use lanefold_llvm::{Builder, Module, Ordering};

use crate::inputs::Dialect;

/// An empty statement only holds accesses in place, which a fence does on every target.
pub(super) fn classify(module: &Module, dialect: Dialect) {
    for call in module.insts().filter(|inst| inst.calls_assembly()) {
        let is_empty =
            call.called_operand().as_inline_asm().is_some_and(|(text, _)| text.is_empty());
        if is_empty && call.ty().is_void() && call.args().is_empty() {
            Builder::before(call).fence(Ordering::AcquireRelease);
            call.erase();
        } else if dialect == Dialect::Cuda {
            call.attributes().add(attribute::INLINE_PTX);
        }
    }
}
