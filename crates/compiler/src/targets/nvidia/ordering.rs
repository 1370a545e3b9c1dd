//! Keeps the order of accesses that the source asks for, where LLVM would lose it.

use lanefold_ir::{GpuIntrinsic, space};
use lanefold_llvm::{Attributes, Builder, Function, Inst, Module, Opcode, Ordering};
use lanefold_passes::analysis::references::closure;

use crate::Error;

/// The first generation whose loads, stores and fences have orders.
const VOLTA: u32 = 70;

/// The threads for which an access is atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AtomicScope {
    Block,
    Device,
    System,
}

impl AtomicScope {
    /// The narrowest that serves an atomic access.
    pub fn of(access: Inst) -> AtomicScope {
        let is_shared =
            access.address().and_then(|it| it.ty().address_space()) == Some(space::LOCAL);
        if is_shared || access.has_scope("block") || access.has_scope("singlethread") {
            AtomicScope::Block
        } else if access.has_scope("device") || access.has_scope("cluster") {
            AtomicScope::Device
        } else {
            AtomicScope::System
        }
    }

    fn fence(self) -> &'static str {
        match self {
            AtomicScope::Block => "llvm.nvvm.membar.cta",
            AtomicScope::Device => "llvm.nvvm.membar.gl",
            AtomicScope::System => "llvm.nvvm.membar.sys",
        }
    }
}

/// Other threads use a `restrict` pointer's memory during a barrier, a fence or an atomic with an order,
/// and LLVM would carry a value across it. One that is only read keeps its promise, and with it the
/// read-only cache.
pub(super) fn let_barriers_order_restricted_pointers(
    module: &mut Module,
    level: u8,
) -> Result<(), Error> {
    if level == 0 || restricted_across_barriers(module).is_empty() {
        return Ok(());
    }
    module.run_passes("function(sroa),cgscc(function-attrs)", None)?;
    let written = restricted_across_barriers(module).into_iter().filter(|it| !it.has("readonly"));
    written.for_each(|param| param.remove("noalias"));
    Ok(())
}

fn restricted_across_barriers(module: &Module) -> Vec<Attributes<'_>> {
    let orders = |function: Function| {
        let family = GpuIntrinsic::of(function);
        matches!(family, Some(GpuIntrinsic::GroupBarrier | GpuIntrinsic::Ordering))
            || function.insts().into_iter().any(is_ordered)
    };
    let mut restricted = Vec::new();
    for function in module.definitions() {
        let params = (0..function.params().len()).map(|at| function.param_attributes(at));
        let own: Vec<_> = params.filter(|param| param.has("noalias")).collect();
        let reached = || closure([function.global()], |_| Vec::new()).into_iter();
        if !own.is_empty() && reached().filter_map(|it| it.as_function()).any(orders) {
            restricted.extend(own);
        }
    }
    restricted
}

fn is_ordered(inst: Inst) -> bool {
    inst.is_atomic() && !matches!(inst.ordering(), Ordering::Unordered | Ordering::Monotonic)
}

/// The code generator drops the order of an atomic update, and before Volta drops or refuses that of
/// other accesses. Fences around a relaxed access give the same.
pub(super) fn fence_atomics(module: &Module, generation: u32) {
    use Ordering::*;
    let needs_fences = |inst: &Inst| match inst.opcode() {
        Opcode::AtomicRMW => true,
        Opcode::AtomicCmpXchg | Opcode::Load | Opcode::Store => {
            generation < VOLTA && inst.is_atomic()
        }
        _ => false,
    };

    for access in module.insts().filter(needs_fences) {
        let fence = AtomicScope::of(access).fence();
        let fence_before = |inst| Builder::before(inst).intrinsic(fence, module.void_type(), &[]);
        let order = access.ordering();
        if matches!(order, Release | AcquireRelease | SequentiallyConsistent) {
            fence_before(access);
        }
        if matches!(order, Acquire | AcquireRelease | SequentiallyConsistent) {
            fence_before(access.next().expect("an access ends no block"));
        }
        access.set_ordering(Monotonic);
    }
}
