//! Keeps the order of accesses that the source asks for, where LLVM would lose it.

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Ordering};

use crate::Error;
use crate::gpu::retarget::definitions;

/// The first generation whose loads, stores and fences have orders.
const VOLTA: u32 = 70;

/// Other threads write through a `restrict` pointer during a barrier, and LLVM would carry a value
/// across it. One that is only read keeps its promise, and with it the read-only cache.
pub(super) fn let_barriers_order_restricted_pointers(
    module: &mut Module,
    level: u8,
) -> Result<(), Error> {
    let is_restricted = |function: Function, index| function.param_attributes(index).has("noalias");
    let has_any =
        |function: Function| (0..function.params().len()).any(|at| is_restricted(function, at));
    let waits = module.functions().iter().any(|it| it.name().starts_with("llvm.nvvm.bar"));
    if level == 0 || !waits || !definitions(module).any(has_any) {
        return Ok(());
    }
    module.run_passes("function(sroa),cgscc(function-attrs)", None)?;
    for function in definitions(module) {
        for attributes in (0..function.params().len()).map(|at| function.param_attributes(at)) {
            if !attributes.has("readonly") {
                attributes.remove("noalias");
            }
        }
    }
    Ok(())
}

/// The code generator drops the order of an atomic update, and before Volta refuses that of other
/// accesses. Fences around a relaxed access give the same.
pub(super) fn fence_atomics(module: &Module, generation: u32) {
    use Ordering::*;
    let needs_fences = |inst: &Inst| match inst.opcode() {
        Opcode::AtomicRMW => true,
        Opcode::Load | Opcode::Store => generation < VOLTA && inst.is_atomic(),
        _ => false,
    };
    let fence_before =
        |inst| Builder::before(inst).intrinsic("llvm.nvvm.membar.gl", module.void_type(), &[]);
    for access in module.functions().into_iter().flat_map(Function::insts).filter(needs_fences) {
        let order = access.ordering();
        if matches!(order, Release | AcquireRelease | SequentiallyConsistent) {
            fence_before(access);
        }
        if matches!(order, Acquire | AcquireRelease | SequentiallyConsistent) {
            fence_before(access.next().expect("an access ends no block"));
        }
        if access.opcode() != Opcode::AtomicRMW {
            access.set_ordering(Monotonic);
        }
    }
}
