//! Loads and stores whose lanes each have an address of their own.
//!
//! They become one scalar access for each lane, which few processors beat with their gather
//! instructions and NEON has no other way to do. Inactive lanes repeat the access of an active one,
//! so nothing branches.

use lanefold_ir::Patterns;
use lanefold_llvm::{Inst, Opcode, Value};

use super::Vectoriser;
use super::memory::imitate;

impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn gather(&self, load: Inst<'m>) -> Vec<Value<'m>> {
        let fetch = |address| {
            let value = self.b.load(load.ty(), address);
            imitate(value, load, load.alignment());
            value.value()
        };
        let values: Vec<_> = self.lane_addresses(load.operand(0)).into_iter().map(fetch).collect();
        if load.ty().is_scalar() {
            return vec![self.b.assemble(self.wide(load.ty()), &mut values.into_iter())];
        }
        self.deinterleave(self.concatenate(values))
    }

    /// Returns no parts, as a store has none.
    pub(super) fn scatter(&self, store: Inst<'m>) -> Vec<Value<'m>> {
        let value = store.operand(0);
        let parts: Vec<_> =
            self.parts(value).into_iter().map(|part| self.fill_inactive(part)).collect();
        let (flat, count) = (self.interleave(&parts), parts.len() as u32);
        for (address, lane) in self.lane_addresses(store.operand(1)).into_iter().zip(0..) {
            let own = match value.ty().is_scalar() {
                true => self.b.extract_element(flat, self.index(lane)),
                false => self.b.permute(flat, lane * count..(lane + 1) * count),
            };
            imitate(self.b.store(own, address), store, store.alignment());
        }
        Vec::new()
    }

    fn fill_inactive(&self, vector: Value<'m>) -> Value<'m> {
        let Some(mask) = self.mask else { return vector };
        let stand_in = self.b.extract_element(vector, self.some_active_lane());
        self.b.select(mask, vector, self.b.splat(stand_in, self.tile.lanes()))
    }

    /// Each lane's address. Its arithmetic is done on scalars for as long as that costs nothing, since
    /// an addressing mode absorbs it and 32-bit indices fill half as many registers as pointers.
    fn lane_addresses(&self, address: Value<'m>) -> Vec<Value<'m>> {
        let (lanes, columns) = (0..self.tile.lanes(), self.tile.columns);
        let shape = self.shape(address);
        if shape.is_uniform() || (shape.exact().is_some() && self.mask.is_none()) {
            return lanes
                .map(|lane| self.in_lane(address, lane / columns, lane % columns))
                .collect();
        }
        let each = |value| {
            let vector = self.fill_inactive(self.vector(value));
            lanes.clone().map(move |lane| self.b.extract_element(vector, self.index(lane)))
        };
        let offsets =
            address.gep_offsets().filter(|offsets| offsets.scaled.iter().all(|term| term.1 >= 0));
        let Some(offsets) = offsets else { return each(address).collect() };
        let (start, is_uniform) = (address.operand(0), |value| self.shape(value).is_uniform());
        // A loop often adds a uniform counter to offsets that never change. Kept apart, those are
        // taken out of their vector once, before the loop.
        let summands = |&(index, scale): &(Value<'m>, i64)| match index.operation() {
            Some(Opcode::Add) if index.ty().bits() == 64 && index.operands().any(is_uniform) => {
                index.operands().map(|summand| (summand, scale)).collect()
            }
            _ => vec![(index, scale)],
        };
        let (fixed, moving): (Vec<_>, Vec<_>) =
            offsets.scaled.iter().flat_map(summands).partition(|term| is_uniform(term.0));
        let step = |from, index, scale: i64| {
            self.b.gep(self.module.int_type(8).array(scale as u64), from, &[index])
        };
        let add_fixed = |from| {
            let from = self.b.advance(from, offsets.constant);
            fixed.iter().fold(from, |from, &(index, scale)| step(from, self.base(index, 0), scale))
        };
        match moving[..] {
            [] => self.lane_addresses(start).into_iter().map(add_fixed).collect(),
            [(index, scale)] if is_uniform(start) => {
                let origin = add_fixed(self.base(start, 0));
                let (narrow, signed) = match index.operation() {
                    Some(opcode @ (Opcode::SExt | Opcode::ZExt)) => {
                        (index.operand(0), opcode == Opcode::SExt)
                    }
                    _ => (index, true),
                };
                let wide = |own| self.b.resize(own, self.module.int_type(64), signed);
                each(narrow).map(|own| step(origin, wide(own), scale)).collect()
            }
            _ => each(address).collect(),
        }
    }
}
