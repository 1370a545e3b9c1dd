//! Finds what is left in a flattened kernel that the CPU back end cannot run.

use lanefold_ir::Builtin;
use lanefold_ir::names::attribute;
use lanefold_llvm::{AtomicOp, Function, Inst, Module, Opcode, TypeKind};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::{SpinLoop, spin_loops};
use rustc_hash::FxHashMap;

use super::inlining::needs_group;
use crate::analysis::object;

pub(super) fn find(module: &Module, kernel: Function) -> Option<Diagnostic> {
    let has_warps = kernel.attributes().has(attribute::WARP_SIZE);
    let helpers = module.functions().into_iter().filter(|it| *it != kernel && !it.is_declaration());
    let lone: FxHashMap<_, _> = helpers.flat_map(|it| needs_others(it, has_warps)).collect();
    let complaint = |inst: Inst| {
        let is_outside = inst.function() != kernel;
        let is_foreign = matches!(Builtin::called_by(inst), Some(Builtin::Intrinsic(_)));
        let mut types = inst.operands().chain([inst.value()]).map(|value| value.ty());
        Some(match inst.opcode() {
            _ if inst.callee().is_some_and(|callee| callee.value_type() != inst.called_type()) => {
                "a call whose type is not that of its function".into()
            }
            _ if is_outside && needs_group(inst) => {
                "a barrier, a sub-group or warp function, an image or a test of an address space in a function that is recursive"
                    .into()
            }
            _ if lone.contains_key(&inst) => format!("{}, in a function that is recursive,", lone[&inst]),
            _ if inst.callee() == Some(kernel) => "a recursive kernel".into(),
            _ if rounds_to_bfloat(inst) => "arithmetic on bfloat".into(),
            Opcode::Invoke | Opcode::Resume => "an exception".into(),
            Opcode::IndirectBr | Opcode::CallBr => "a computed jump".into(),
            Opcode::Call if inst.called_operand().is_inline_asm() => "inline assembly".into(),
            _ if is_foreign => format!("the intrinsic {}", inst.intrinsic_name()?),
            _ => format!("a value of type {}", types.find(|ty| ty.kind() == TypeKind::Target)?),
        })
    };
    let diagnose = |inst: Inst| {
        complaint(inst)
            .map(|what: String| Diagnostic::error(format!("{what} cannot run on the CPU")).at(inst))
    };
    // Later findings tend to follow from the first, and the kernel's own come before those of others.
    let functions = [kernel].into_iter().chain(module.functions());
    functions.flat_map(Function::insts).find_map(diagnose)
}

/// A function that stays a call runs for one work-item at a time, to its end. A lock does no harm there, since no
/// other work-item of the group can hold it meanwhile.
fn needs_others(function: Function<'_>, has_warps: bool) -> Option<(Inst<'_>, &'static str)> {
    let spins = spin_loops(&Cfg::of(function));
    let polls_flag = |spin: &SpinLoop| {
        spin.waits_in_place
            && spin.polls.iter().all(|it| it.opcode() == Opcode::Load || adds_nothing(*it))
    };
    if let Some(spin) = spins.into_iter().find(polls_flag) {
        return Some((spin.polls[0], "waiting for another work-item"));
    }
    let insts = function.insts();
    let shared = |opcode| {
        let is_private = |inst: &Inst| {
            inst.address().is_some_and(|at| object(at).operation() == Some(Opcode::Alloca))
        };
        insts
            .iter()
            .copied()
            .find(|it| it.opcode() == opcode && it.is_volatile() && !is_private(it))
    };
    let counts_on_lockstep = has_warps && !insts.iter().any(|inst| inst.is_atomic());
    let store = shared(Opcode::Load).and(shared(Opcode::Store)).filter(|_| counts_on_lockstep)?;
    Some((store, "passing values through volatile memory"))
}

fn adds_nothing(update: Inst) -> bool {
    update.opcode() == Opcode::AtomicRMW
        && matches!(update.atomic_op(), AtomicOp::Add | AtomicOp::Or)
        && update.operand(1).is_zero()
}

/// The code generator would call a routine that few systems have.
fn rounds_to_bfloat(inst: Inst) -> bool {
    use Opcode::*;
    let (element, _) = inst.ty().lanes();
    element.kind() == TypeKind::Float
        && element.bits() == 16
        && element != inst.module().f16_type()
        && matches!(
            inst.opcode(),
            FAdd | FSub | FMul | FDiv | FRem | FPTrunc | SIToFP | UIToFP | Call
        )
}
