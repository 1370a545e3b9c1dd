//! Rewrites an array into vectors.
//!
//! Accesses are cut into cells, and each becomes a read or write of the cell at its position. Each
//! vector lives in an alloca that is only loaded and stored whole, from which LLVM builds the phis.

use lanefold_llvm::{Builder, Inst, IntPredicate, Opcode, Value};

use super::cells::Cells;
use super::layout::Layout;
use super::steps::Steps;
use crate::analysis::private::{Access, PrivateArray, starts_life};
use crate::rewrite::private::{self, reinterpret};

/// Erases the array, and returns the allocas that stand for its vectors.
pub(super) fn rewrite<'m>(array: PrivateArray<'m>, layout: &Layout<'m>) -> Vec<Inst<'m>> {
    let max_unrolled = array.size;
    let array = private::cut_into_words(array, layout.cell, max_unrolled);
    let layout = layout.refitted(&array);
    let cells = Cells::new(array.slots[0].0, &layout);
    let steps = Steps::of(&array, &layout);
    for access in &array.accesses {
        rewrite_access(access, &steps, &cells, &layout);
    }
    for &comparison in &array.comparisons {
        let builder = Builder::before(comparison);
        let [left, right] = [0, 1].map(|side| steps.offset(&builder, comparison.operand(side)));
        comparison.replace_with(builder.icmp(signed(comparison.predicate()), left, right));
    }
    for &query in &array.size_queries {
        query.replace_with(answer_size_query(query, &array));
    }
    for &marker in &array.markers {
        // Without this, an array that is local to a loop would stay live around its back edge.
        if starts_life(marker) && array.slots.len() == 1 {
            cells.forget(&Builder::before(marker));
        }
    }
    private::erase(&array);
    cells.allocas().collect()
}

fn rewrite_access<'m>(
    access: &Access<'m>,
    steps: &Steps<'_, 'm>,
    cells: &Cells<'m>,
    layout: &Layout<'m>,
) {
    let (inst, ty) = (access.inst, access.inst.accessed_type());
    let builder = Builder::before(inst);
    let (position, shift) = steps.locate(&builder, access, layout);
    let is_whole_cell = ty.store_size() == layout.cell.store_size();
    let bits = builder.module().int_type(ty.bits() as u32);
    if inst.opcode() == Opcode::Load {
        let mut value = cells.read(&builder, position);
        if !is_whole_cell {
            value = builder.resize(builder.lshr(value, shift()), bits, false);
        }
        inst.replace_with(reinterpret(&builder, value, ty));
    } else if is_whole_cell {
        cells.write(&builder, position, reinterpret(&builder, inst.operand(0), layout.cell));
        inst.erase();
    } else {
        // Poison in some bytes of the cell must not spread to the others.
        let old = builder.freeze(cells.read(&builder, position));
        let new = builder.freeze(reinterpret(&builder, inst.operand(0), bits));
        let shift = shift();
        let in_place = |value| builder.shl(builder.resize(value, layout.cell, false), shift);
        let kept = builder.and(old, builder.not(in_place(bits.const_int(-1))));
        cells.write(&builder, position, builder.or(kept, in_place(new)));
        inst.erase();
    }
}

/// Addresses have no sign, but an offset is negative before the array's start.
fn signed(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        IntPredicate::Ugt => IntPredicate::Sgt,
        IntPredicate::Uge => IntPredicate::Sge,
        IntPredicate::Ult => IntPredicate::Slt,
        IntPredicate::Ule => IntPredicate::Sle,
        other => other,
    }
}

/// The bytes from a pointer to the end of its alloca, or the query's own way to say "unknown".
fn answer_size_query<'m>(query: Inst<'m>, array: &PrivateArray<'m>) -> Value<'m> {
    let (pointer, wants_maximum) = (query.operand(0), query.operand(1).is_zero());
    let merges = |it: &Inst| matches!(it.opcode(), Opcode::Phi | Opcode::Select);
    let offset = array.offset_of(pointer).constant().filter(|_| !array.derived.iter().any(merges));
    query.ty().const_int(match offset {
        Some(offset) => array.size.saturating_sub(offset as u64) as i64,
        None => -i64::from(wants_maximum),
    })
}
