//! Accesses to a small private array at an index that varies.
//!
//! ```text
//! int a[4];  x = a[i];    =>    x = i == 3 ? a[3] : i == 2 ? a[2] : i == 1 ? a[1] : a[0];
//! ```
//!
//! The array is interleaved, so one element of all lanes is a vector. A store blends its value into each of those.

use lanefold_ir::Patterns;
use lanefold_llvm::{Inst, IntPredicate, Opcode, Value};

use super::Vectoriser;
use crate::inputs::Input;
use crate::plan::SmallArray;

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn access_by_selects(&self, inst: Inst<'m>, array: SmallArray) -> Vec<Value<'m>> {
        let (b, ty) = (&self.b, inst.accessed_type());
        let elements = self.elements(inst, array).into_iter().map(|(at, is_meant)| {
            let old = b.load(self.wide(ty), at);
            old.set_alignment(ty.size());
            (at, is_meant, old.value())
        });
        if inst.opcode() == Opcode::Load {
            let blend = |others, (_, is_meant, own)| b.select(is_meant, own, others);
            return vec![elements.fold(self.wide(ty).zero(), blend)];
        }
        let value = self.vector(inst.operand(0));
        for (at, is_meant, old) in elements {
            let new = b.select(b.and(self.active(), is_meant), value, old);
            b.store(new, at).set_alignment(ty.size());
        }
        Vec::new()
    }

    /// The address of each element, and the lanes that the access means it in.
    fn elements(&self, inst: Inst<'m>, array: SmallArray) -> Vec<(Value<'m>, Value<'m>)> {
        let (b, word) = (&self.b, self.module.int_type(32));
        let input = |input: Input| input.of(b.block().function());
        let size = inst.accessed_type().size() as i64;
        let (memory, first, copies) = match array.copies {
            Some(copies) => (Input::Frame, Input::Item, word.const_int(copies.get().into())),
            None => (Input::Transient, Input::Lane, input(Input::LaneCount)),
        };
        let start = b.advance(input(memory), array.offset.into());
        let start = b.element(start, input(first), size as u64);

        let (root, offsets) = self.split_address(inst.address().expect("this is a load or store"));
        let [to, from] = [root, start].map(|pointer| b.cast(Opcode::PtrToInt, pointer, word));
        let offsets = b.add(offsets, b.splat(b.sub(to, from), self.tile.lanes()));
        let columns = self.constant_lanes(word, |lane| i64::from(lane) * size);
        let distances = b.freeze(b.sub(offsets, columns));

        let element = |index: u32| {
            let distance = b.mul(copies, word.const_int(i64::from(index) * size));
            let is_meant =
                b.icmp(IntPredicate::Eq, distances, b.splat(distance, self.tile.lanes()));
            (b.element(start, distance, 1), is_meant)
        };
        (0..array.elements).map(element).collect()
    }
}
