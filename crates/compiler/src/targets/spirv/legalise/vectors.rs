//! Prepares for taking apart the vectors that SPIR-V lacks: those of pointers, of odd integers, or of
//! other lengths than 2, 3, 4, 8 and 16.

use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, Inst, Opcode, Type, TypeKind, Value};

use super::{illegal_part, types_of};

/// Whether the instruction has such a vector.
pub(super) fn must_be_split(inst: Inst) -> bool {
    types_of(inst).any(|ty| is_vector(ty) && illegal_part(ty).is_some())
}

pub(super) fn regularise(inst: Inst) {
    let b = Builder::before(inst);
    match inst.opcode() {
        // Before version 1.4 there is a condition for each element.
        Opcode::Select if is_vector(inst.ty()) && !is_vector(inst.operand(0).ty()) => {
            let length = inst.ty().lanes().1;
            let ty = inst.operand(0).ty().vector(length);
            inst.set_operand(0, b.assemble(ty, &mut std::iter::repeat(inst.operand(0))));
        }
        Opcode::BitCast if types_of(inst).any(has_no_bit_pattern) => {
            if let Some(result) = regroup_bits(&b, inst.operand(0), inst.ty()) {
                inst.replace_with(result);
            }
        }
        _ => {}
    }
}

fn is_vector(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Vector(..))
}

fn has_no_bit_pattern(ty: Type) -> bool {
    illegal_part(ty).is_some() || ty.scalar().int_bits() == Some(1)
}

/// A `bitcast`, by shifts of single elements. Those of one type must divide those of the other.
fn regroup_bits<'m>(b: &Builder<'m>, value: Value<'m>, ty: Type<'m>) -> Option<Value<'m>> {
    let (from, to) = (value.ty().scalar(), ty.scalar());
    let [from_int, to_int] = [from, to].map(|it| b.module().int_type(it.bits() as u32));
    let sources: Vec<_> = b.scalars(value).into_iter().map(|it| b.bitcast(it, from_int)).collect();
    let results: Vec<_> = if to.bits().is_multiple_of(from.bits()) {
        let join = |parts: &[Value<'m>]| {
            let shifts = (0..).step_by(from.bits() as usize).map(|bits| to_int.const_int(bits));
            let placed = parts.iter().zip(shifts);
            placed.fold(to_int.zero(), |whole, (&part, shift)| {
                b.or(whole, b.shl(b.resize(part, to_int, false), shift))
            })
        };
        sources.chunks((to.bits() / from.bits()) as usize).map(join).collect()
    } else if from.bits().is_multiple_of(to.bits()) {
        let split = |whole: Value<'m>| {
            let shifts = (0..from.bits() as i64).step_by(to.bits() as usize);
            shifts.map(move |bits| b.resize(b.lshr(whole, from_int.const_int(bits)), to_int, false))
        };
        sources.into_iter().flat_map(split).collect()
    } else {
        return None;
    };
    Some(b.assemble(ty, &mut results.into_iter().map(|bits| b.bitcast(bits, to))))
}
