//! Functions that stay calls run on the thread's stack, and cannot end their work-item.

use lanefold_llvm::{Builder, Function, Opcode};

/// Makes them raise a signal where they would otherwise run wild: in a frame so large that it skips the
/// page which guards the stack, and at an `unreachable`, after which comes whatever code lies next.
pub(super) fn make_faults_certain(kernel: Function) {
    let module = kernel.module();
    for helper in module.functions().into_iter().filter(|&it| it != kernel && !it.is_declaration())
    {
        helper.attributes().set_text("probe-stack", "inline-asm");
        for end in helper.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Unreachable) {
            Builder::before(end).intrinsic("llvm.debugtrap", module.void_type(), &[]);
        }
    }
}
