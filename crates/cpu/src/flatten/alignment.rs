//! A misaligned vector must not fault, as it would in an instruction that demands alignment.

use lanefold_llvm::Function;

/// No instruction faults for lack of this.
const HARMLESS: u64 = 8;

/// Lowers what copies claim, and the accesses of functions that stay calls. Those of the kernel itself
/// keep theirs while it is optimised.
pub(super) fn relax(kernel: Function) {
    for inst in kernel.module().insts() {
        if inst.is_plain_access() && inst.function() != kernel {
            inst.set_alignment(inst.alignment().min(HARMLESS));
        } else if inst.intrinsic_name().is_some_and(|name| name.starts_with("llvm.mem")) {
            for pointer in [0, 1].map(|index| inst.param_attributes(index)) {
                if pointer.number("align") > Some(HARMLESS) {
                    pointer.set_number("align", HARMLESS);
                }
            }
        }
    }
}
