//! Sees the integers behind coordinates such as `(float2)(x, y) + 0.5f`. They keep their stride along
//! a row, which floats have lost.

use lanefold_llvm::{Builder, Opcode, Value};

/// The most instructions that are looked through.
const MAX_DEPTH: u32 = 8;

/// The `int` that a component of a position rounds down to. Where a float is too coarse for that to
/// be exact, both lie beyond the same edge of any image whose sides have fewer than 2^23 pixels.
pub(super) fn floor<'m>(b: &Builder<'m>, position: Value<'m>, component: u32) -> Option<Value<'m>> {
    let (mut value, mut component, mut may_add) = (position, component, true);
    for _ in 0..MAX_DEPTH {
        let inst = value.as_inst()?;
        let first = inst.operands().next()?;
        (value, component) = match inst.opcode() {
            Opcode::SIToFP if first.ty().scalar().int_bits() == Some(32) => {
                let index = b.module().const_i32(component.into());
                return Some(if first.ty().is_scalar() {
                    first
                } else {
                    b.extract_element(first, index)
                });
            }
            Opcode::FAdd if std::mem::take(&mut may_add) && is_half(inst.operand(1)) => {
                (first, component)
            }
            Opcode::InsertElement if inst.operand(2).as_uint()? == u64::from(component) => {
                (inst.operand(1), 0)
            }
            Opcode::InsertElement => (first, component),
            Opcode::ShuffleVector => {
                let (source, length) =
                    (inst.shuffle_mask()[component as usize]?, first.ty().lanes().1);
                (inst.operand((source / length) as usize), source % length)
            }
            _ => return None,
        };
    }
    None
}

fn is_half(value: Value) -> bool {
    value == value.ty().const_float(0.5)
}
