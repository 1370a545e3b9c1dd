//! Where a suspended work-item keeps its values.

use lanefold_ir::Patterns;
use lanefold_ir::patterns::{leaves, padded};
use lanefold_llvm::{Builder, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::frame::Frame;
use crate::inputs::Input;

/// For each scalar of each value, an array in the frame with an element for each work-item.
pub(super) struct Slots<'m> {
    items: u64,
    arrays: FxHashMap<Value<'m>, Vec<u64>>,
}

impl<'m> Slots<'m> {
    pub fn new(items: u64) -> Self {
        Slots { items, arrays: FxHashMap::default() }
    }

    /// Makes room for a value of the region.
    pub fn reserve(&mut self, value: Value<'m>, frame: &mut Frame) {
        let arrays = leaves(value.ty()).into_iter().map(|ty| frame.reserve(ty.size() * self.items));
        self.arrays.insert(value, arrays.collect());
    }

    /// `parts` are the value's scalars, or vectors of them for consecutive work-items.
    pub fn store(&self, b: &Builder<'m>, value: Value<'m>, parts: &[Value<'m>]) {
        for (&array, &part) in self.arrays[&value].iter().zip(parts) {
            let stored = b.cast(Opcode::ZExt, part, padded(part.ty()));
            b.store(stored, own_element(b, array, part.ty().scalar())).set_alignment(1);
        }
    }

    pub fn load(&self, b: &Builder<'m>, value: Value<'m>) -> Value<'m> {
        let load = |(&array, ty): (&u64, Type<'m>)| {
            let load = b.load(padded(ty), own_element(b, array, ty));
            load.set_alignment(1);
            b.cast(Opcode::Trunc, load.value(), ty)
        };
        b.assemble(value.ty(), &mut self.arrays[&value].iter().zip(leaves(value.ty())).map(load))
    }
}

fn own_element<'m>(b: &Builder<'m>, array: u64, ty: Type<'m>) -> Value<'m> {
    let function = b.block().function();
    let start = b.advance(Input::Frame.of(function), array as i64);
    b.element(start, Input::Item.of(function), ty.size())
}
