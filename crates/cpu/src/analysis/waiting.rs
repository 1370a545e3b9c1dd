//! Recognises a work-item that may be waiting for another.

use lanefold_llvm::Inst;

/// Whether an instruction may poll memory until another work-item changes it, as for a lock.
pub fn may_spin(inst: Inst, is_in_loop: bool) -> bool {
    is_in_loop && (inst.is_atomic() || inst.is_volatile()) && inst.is_used()
}
