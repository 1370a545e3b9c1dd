//! How addresses move from one iteration to the next, in loops of one block.

use lanefold_llvm::{Block, Inst, Opcode, TypeKind, Value};

const MAX_DEPTH: u32 = 8;

/// Whether a load or store goes on to the next element in each iteration.
pub fn is_sequential(access: Inst) -> bool {
    let step = access.address().and_then(|address| step(address, access.block(), MAX_DEPTH));
    step == Some(access.accessed_type().size() as i64)
}

/// Whether a block is a loop whose iterations are likely to fit SIMD lanes. A sum of floats does not, since
/// its order would change.
pub fn has_own_lanes(body: Block) -> bool {
    let fits = |inst: Inst| match inst.opcode() {
        Opcode::Phi => inst.ty().scalar().kind() != TypeKind::Float,
        Opcode::Load if step(inst.operand(0), body, MAX_DEPTH) == Some(0) => true,
        Opcode::Load | Opcode::Store => inst.is_plain_access() && is_sequential(inst),
        Opcode::Call => inst.callee().is_some_and(|callee| callee.is_elementwise_intrinsic()),
        _ => !inst.has_side_effects(),
    };
    body.successors().contains(&body) && body.insts().into_iter().all(fits)
}

/// What a value gains in each iteration unless it wraps, if that is a constant.
fn step<'m>(value: Value<'m>, body: Block<'m>, depth: u32) -> Option<i64> {
    let Some(inst) = value.as_inst().filter(|inst| inst.block() == body) else { return Some(0) };
    let of = |value| step(value, body, depth.checked_sub(1)?);
    match inst.opcode() {
        Opcode::Phi => {
            let (next, _) = inst.incoming().into_iter().find(|&(_, from)| from == body)?;
            match next.as_inst().filter(|it| it.operands().next() == Some(value))?.opcode() {
                Opcode::Add => next.operand(1).as_int(),
                _ => next.gep_offsets().filter(|it| it.scaled.is_empty()).map(|it| it.constant),
            }
        }
        Opcode::Add => of(inst.operand(0))?.checked_add(of(inst.operand(1))?),
        Opcode::SExt | Opcode::ZExt | Opcode::Trunc => of(inst.operand(0)),
        Opcode::GetElementPtr => {
            let add = |sum: i64, &(index, scale): &(_, i64)| {
                sum.checked_add(of(index)?.checked_mul(scale)?)
            };
            inst.gep_offsets()?.scaled.iter().try_fold(of(inst.operand(0))?, add)
        }
        _ => None,
    }
}
