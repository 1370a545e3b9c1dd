//! The orders, scopes and operations of atomic instructions.

use llvm_sys::core::*;

use crate::{AtomicOp, Inst, Opcode, Ordering};

const ORDERED: &[Opcode] =
    &[Opcode::Load, Opcode::Store, Opcode::AtomicRMW, Opcode::AtomicCmpXchg, Opcode::Fence];

impl Inst<'_> {
    /// The ordering of an access or fence. That of a `cmpxchg` covers both success and failure.
    pub fn ordering(self) -> Ordering {
        use Ordering::*;
        self.require(ORDERED);
        if self.opcode() != Opcode::AtomicCmpXchg {
            return Ordering::from_raw(ffi!(LLVMGetOrdering(self.raw)));
        }
        let success = Ordering::from_raw(ffi!(LLVMGetCmpXchgSuccessOrdering(self.raw)));
        match (success, Ordering::from_raw(ffi!(LLVMGetCmpXchgFailureOrdering(self.raw)))) {
            (_, SequentiallyConsistent) => SequentiallyConsistent,
            (Monotonic, Acquire) => Acquire,
            (Release, Acquire) => AcquireRelease,
            _ => success,
        }
    }

    /// Changes the ordering of an access or fence, and both of a `cmpxchg`.
    pub fn set_ordering(self, ordering: Ordering) {
        self.require(ORDERED);
        // Only an atomic access may have a scope.
        if ordering == Ordering::NotAtomic && self.is_atomic() {
            self.set_scope("");
        }
        if self.opcode() == Opcode::AtomicCmpXchg {
            ffi!(LLVMSetCmpXchgSuccessOrdering(self.raw, ordering.to_raw()));
            ffi!(LLVMSetCmpXchgFailureOrdering(self.raw, ordering.to_raw()));
        } else {
            ffi!(LLVMSetOrdering(self.raw, ordering.to_raw()));
        }
    }

    /// Whether an atomic instruction has this `syncscope`. The system's has the empty name.
    pub fn has_scope(self, name: &str) -> bool {
        assert!(self.is_atomic());
        ffi!(LLVMGetAtomicSyncScopeID(self.raw)) == self.scope_id(name)
    }

    /// Changes the `syncscope` of an atomic instruction.
    pub fn set_scope(self, name: &str) {
        assert!(self.is_atomic());
        ffi!(LLVMSetAtomicSyncScopeID(self.raw, self.scope_id(name)));
    }

    fn scope_id(self, name: &str) -> u32 {
        ffi!(LLVMGetSyncScopeID(self.module.context, name.as_ptr().cast(), name.len()))
    }

    /// The update of an `atomicrmw`.
    pub fn atomic_op(self) -> AtomicOp {
        self.require(&[Opcode::AtomicRMW]);
        AtomicOp::from_raw(ffi!(LLVMGetAtomicRMWBinOp(self.raw)))
    }
}
