//! Rewrites an array into vectors.
//!
//! Accesses are cut into elements, and each becomes a read or write of the element at its position. Each
//! vector lives in an alloca that is only loaded and stored whole, from which LLVM builds the phis.

use lanefold_llvm::{Builder, Inst, IntPredicate, Opcode, Value};

use super::elements::Elements;
use super::layout::RegisterLayout;
use super::pointer_indices::PointerIndices;
use crate::analysis::private::{Access, AccessKind, PrivateArray, starts_life};
use crate::rewrite::private::{self, reinterpret};

/// A second copy of a shorter vector is too small to matter.
pub(super) const LONG_VECTOR: u64 = 9;

/// Erases the array, and returns the allocas that stand for its vectors.
///
/// Two faults of AMD's back end are avoided if it comes next. The optimiser would undo that.
pub(super) fn rewrite<'m>(
    array: PrivateArray<'m>,
    layout: &RegisterLayout<'m>,
    precedes_amd_back_end: bool,
) -> Vec<Inst<'m>> {
    let max_unrolled = array.size;
    let array = private::cut_into_words(array, layout.element, max_unrolled);
    let layout = layout.refitted(&array);
    if precedes_amd_back_end && layout.parts[0].length >= LONG_VECTOR {
        hide_zeros(&array, &layout);
    }
    // LLVM 22 can crash where it selects among a short column's elements and some are undefined.
    let freezes = precedes_amd_back_end && layout.selects_rows();
    let elements = Elements::new(array.slots[0].0, &layout, freezes);
    let indices = PointerIndices::of(&array, layout.element.size());
    let mut loaded = Vec::new();
    for access in &array.accesses {
        match access.kind {
            AccessKind::Load => {
                loaded.push((access.inst, read(access, &indices, &elements, &layout)))
            }
            _ => write(access, &indices, &elements, &layout),
        }
    }
    for &comparison in &array.comparisons {
        let builder = Builder::before(comparison);
        let [left, right] = [0, 1].map(|side| indices.offset(&builder, comparison.operand(side)));
        comparison.replace_with(builder.icmp(signed(comparison.predicate()), left, right));
    }
    // An index may itself be one of the loads, so they stay until no index is needed.
    loaded.into_iter().for_each(|(load, value)| load.replace_with(value));
    for &query in &array.size_queries {
        query.replace_with(answer_size_query(query, &array));
    }
    for &marker in &array.markers {
        // Without this, an array that is local to a loop would stay live around its back edge.
        if starts_life(marker) && array.slots.len() == 1 {
            elements.forget(&Builder::before(marker));
        }
    }
    private::erase(&array);
    elements.allocas().collect()
}

/// Makes the zeros that fill the array differ, to the back end, from the one that it keeps for
/// addresses. It would build the vector around that register, and then copy it whole to change it.
fn hide_zeros<'m>(array: &PrivateArray<'m>, layout: &RegisterLayout<'m>) {
    let zeroes = |it: &&Access<'m>| {
        it.kind == AccessKind::Store && it.inst.operand(0) == layout.element.zero()
    };
    let stores: Vec<_> = array.accesses.iter().filter(zeroes).collect();
    if layout.is_indexed && stores.len() as u64 >= LONG_VECTOR {
        let builder = Builder::at_start(array.slots[0].0.function());
        let bits = builder.module().int_type(layout.element.bits() as u32);
        let int = builder.module().int_type(32);
        let zero = builder.intrinsic("llvm.amdgcn.readfirstlane", int, &[int.zero()]).value();
        let zero = reinterpret(&builder, builder.resize(zero, bits, false), layout.element);
        stores.iter().for_each(|store| store.inst.set_operand(0, zero));
    }
}

fn read<'m>(
    load: &Access<'m>,
    indices: &PointerIndices<'_, 'm>,
    elements: &Elements<'m>,
    layout: &RegisterLayout<'m>,
) -> Value<'m> {
    let (builder, ty) = (Builder::before(load.inst), load.inst.ty());
    let (position, byte) = indices.locate(&builder, load, layout);
    let mut value = elements.read(&builder, position);
    if ty.store_size() < layout.element.store_size() {
        let shifted = builder.lshr(value, bit_in_element(&builder, byte, layout));
        value = builder.resize(shifted, builder.module().int_type(ty.bits() as u32), false);
    }
    reinterpret(&builder, value, ty)
}

fn write<'m>(
    store: &Access<'m>,
    indices: &PointerIndices<'_, 'm>,
    elements: &Elements<'m>,
    layout: &RegisterLayout<'m>,
) {
    let (builder, value) = (Builder::before(store.inst), store.inst.operand(0));
    let (position, byte) = indices.locate(&builder, store, layout);
    let element = if value.ty().store_size() < layout.element.store_size() {
        let bits = builder.module().int_type(value.ty().bits() as u32);
        let shift = bit_in_element(&builder, byte, layout);
        let in_place = |part| builder.shl(builder.resize(part, layout.element, false), shift);
        // Poison in some bytes of the element must not spread to the others.
        let old = builder.freeze(elements.read(&builder, position));
        let new = builder.freeze(reinterpret(&builder, value, bits));
        builder.or(builder.and(old, builder.not(in_place(bits.const_int(-1)))), in_place(new))
    } else {
        reinterpret(&builder, value, layout.element)
    };
    elements.write(&builder, position, element);
    store.inst.erase();
}

/// The bit at which a byte starts within its element.
fn bit_in_element<'m>(
    builder: &Builder<'m>,
    byte: Value<'m>,
    layout: &RegisterLayout<'m>,
) -> Value<'m> {
    let in_element = builder.and(byte, byte.ty().const_int(layout.element.size() as i64 - 1));
    builder.mul(in_element, byte.ty().const_int(8))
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
