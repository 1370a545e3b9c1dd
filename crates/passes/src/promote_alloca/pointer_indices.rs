//! Turns the pointers of an array into integers.
//!
//! Every pointer varies by a multiple of the array's *stride*, so it is known by its *quotient*, the
//! number of strides from the array's start, and a constant remainder. Where a stride is a row, the quotient
//! is the row of an access and the remainder gives its column.

use lanefold_llvm::{Builder, Inst, Opcode, Value};
use num_integer::gcd;
use rustc_hash::FxHashMap;

use super::elements::Position;
use super::layout::{self, RegisterLayout};
use crate::analysis::private::{Access, PrivateArray, is_null};

/// The offsets that stand for address 0 and for a null cast from another address space.
const ZERO_OFFSET: i64 = -(1 << 29);
const NULL_OFFSET: i64 = -(1 << 30);

/// Each pointer as `quotient * stride + remainder`, where only the quotient varies.
pub(super) struct PointerIndices<'a, 'm> {
    array: &'a PrivateArray<'m>,
    stride: i64,
    /// Whether a quotient may differ from the true one by a whole turn of the address space.
    may_wrap: bool,
    quotients: FxHashMap<Value<'m>, Value<'m>>,
}

impl<'a, 'm> PointerIndices<'a, 'm> {
    /// `unit` serves as the stride if no pointer varies.
    pub fn of(array: &'a PrivateArray<'m>, unit: u64) -> Self {
        let stride = Some(layout::stride(array)).filter(|&it| it > 0).unwrap_or(unit);
        let varies = |pointer: &&Inst<'m>| array.offset_of(pointer.value()).constant().is_none();
        let wraps = |it: &Inst| it.opcode() == Opcode::GetElementPtr && !it.is_in_bounds();
        let may_wrap = array.derived.iter().filter(varies).any(wraps);
        let quotients = FxHashMap::default();
        let mut this = PointerIndices { array, stride: stride as i64, may_wrap, quotients };

        // A pointer with a constant offset may still be null, which only a comparison can see.
        let is_compared = !array.comparisons.is_empty();
        let needed = || array.derived.iter().filter(|it| is_compared || varies(it)).copied();
        for pointer in needed() {
            let quotient = this.derive(pointer);
            this.quotients.insert(pointer.value(), quotient);
        }
        for old in needed().filter(|pointer| pointer.opcode() == Opcode::Phi) {
            let phi = this.quotient(old.value()).as_inst().expect("the quotient of a phi is a phi");
            for (pointer, block) in old.incoming() {
                phi.add_incoming(this.quotient(pointer), block);
            }
        }
        this
    }

    fn quotient(&self, pointer: Value<'m>) -> Value<'m> {
        self.quotients.get(&pointer).copied().unwrap_or_else(|| {
            let offset = match is_null(pointer) {
                true if self.array.is_address_zero(pointer) => ZERO_OFFSET,
                true => NULL_OFFSET,
                false => self.array.offset_of(pointer).remainder,
            };
            pointer.module().const_i32(offset.div_euclid(self.stride))
        })
    }

    fn remainder(&self, pointer: Value<'m>) -> i64 {
        self.array.offset_of(pointer).remainder.rem_euclid(self.stride)
    }

    fn derive(&self, pointer: Inst<'m>) -> Value<'m> {
        let builder = Builder::before(pointer);
        let source = |index| self.quotient(pointer.operand(index));
        match pointer.opcode() {
            Opcode::Phi => builder.phi(builder.module().int_type(32)).value(),
            Opcode::Select => builder.select(pointer.operand(0), source(1), source(2)),
            Opcode::Freeze => builder.freeze(source(0)),
            Opcode::GetElementPtr => self.derive_gep(&builder, pointer),
            _ => source(0),
        }
    }

    fn derive_gep(&self, builder: &Builder<'m>, gep: Inst<'m>) -> Value<'m> {
        let offsets = gep.gep_offsets().expect("the analysis admits only scalar GEPs");
        let (base, int) = (gep.operand(0), builder.module().int_type(32));
        let carried =
            self.remainder(base) + i64::from(offsets.constant as i32) - self.remainder(gep.value());
        let mut quotient = sum(builder, self.quotient(base), int.const_int(carried / self.stride));
        for (index, scale) in offsets.scaled {
            // What the scale lacks of the stride, the index has in trailing zeros.
            let shared = gcd(scale.unsigned_abs(), self.stride as u64) as i64;
            let mut index = builder.resize(index, int, true);
            if shared != self.stride {
                let zeros = int.const_int((self.stride / shared).ilog2().into());
                index = builder.binary(Opcode::AShr, index, zeros);
            }
            quotient = sum(builder, quotient, product(builder, index, scale / shared));
        }
        quotient
    }

    /// The bytes from the array's start.
    pub fn offset(&self, builder: &Builder<'m>, pointer: Value<'m>) -> Value<'m> {
        let remainder = builder.module().const_i32(self.remainder(pointer));
        sum(builder, product(builder, self.quotient(pointer), self.stride), remainder)
    }

    /// The element that an access falls in, and its offset in the row or in the array.
    pub fn locate(
        &self,
        builder: &Builder<'m>,
        access: &Access<'m>,
        layout: &RegisterLayout<'m>,
    ) -> (Position<'m>, Value<'m>) {
        let (module, element) = (builder.module(), layout.element.size() as i64);
        let (pointer, row_bytes) = (access.pointer(), layout.row_bytes as i64);
        let in_row = |row, remainder: i64| {
            (Position { row, column: (remainder / element) as u64 }, module.const_i32(remainder))
        };
        match access.offset.constant() {
            Some(at) => {
                in_row(module.const_i32(at.div_euclid(row_bytes)), at.rem_euclid(row_bytes))
            }
            None if self.stride == row_bytes && self.may_wrap && self.stride > 1 => {
                let turn = module.const_i32((1 << 32) / self.stride - 1);
                in_row(builder.and(self.quotient(pointer), turn), self.remainder(pointer))
            }
            None if self.stride == row_bytes => {
                in_row(self.quotient(pointer), self.remainder(pointer))
            }
            None => {
                let byte = self.offset(builder, pointer);
                let row = builder.lshr(byte, module.const_i32(element.ilog2().into()));
                (Position { row, column: 0 }, byte)
            }
        }
    }
}

fn sum<'m>(builder: &Builder<'m>, left: Value<'m>, right: Value<'m>) -> Value<'m> {
    match (left.is_zero(), right.is_zero()) {
        (true, _) => right,
        (_, true) => left,
        _ => builder.add(left, right),
    }
}

fn product<'m>(builder: &Builder<'m>, value: Value<'m>, factor: i64) -> Value<'m> {
    if factor == 1 { value } else { builder.mul(value, value.ty().const_int(factor)) }
}
