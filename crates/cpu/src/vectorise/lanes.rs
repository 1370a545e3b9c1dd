//! How the values of all lanes are held, and conversions between the forms.

use std::ops::Range;

use lanefold_ir::Patterns;
use lanefold_llvm::{IntPredicate, Opcode, Type, TypeKind, Value};

use super::{Vectoriser, transpose};
use crate::analysis::Shape;

/// One value of the region, for the whole tile. Which fields are filled depends on its shape.
#[derive(Clone, Default)]
pub(super) struct Lanes<'m> {
    /// If linear: the first lane of each row, or just one if the rows are alike.
    pub bases: Vec<Value<'m>>,
    /// If varying or guarded: a vector across the lanes for each scalar in the type. A `float4` is
    /// four vectors, so no lane of the machine is spent on an unused component.
    pub parts: Vec<Value<'m>>,
    /// If guarded: whether the bases describe the parts.
    pub valid: Option<Value<'m>>,
}

impl<'m> Lanes<'m> {
    pub fn varying(parts: Vec<Value<'m>>) -> Self {
        Lanes { parts, ..Lanes::default() }
    }

    pub fn uniform(value: Value<'m>) -> Self {
        Lanes { bases: vec![value], ..Lanes::default() }
    }

    /// Every IR value that this consists of.
    pub fn fields(&mut self) -> impl Iterator<Item = &mut Value<'m>> {
        self.bases.iter_mut().chain(&mut self.parts).chain(&mut self.valid)
    }
}

/// Values of the region.
impl<'m> Vectoriser<'_, 'm> {
    /// The rows that need a base of their own.
    pub(super) fn rows_of(&self, shape: Shape) -> Range<u32> {
        0..shape.linear().map_or(0, |linear| if linear.per_row { self.tile.rows } else { 1 })
    }

    /// A linear value in the first lane of a row.
    pub(super) fn base(&self, value: Value<'m>, row: u32) -> Value<'m> {
        self.values.get(&value).map_or(value, |lanes| lanes.bases[row as usize % lanes.bases.len()])
    }

    /// A linear value in any lane.
    pub(super) fn in_lane(&self, value: Value<'m>, row: u32, column: u32) -> Value<'m> {
        let base = self.base(value, row);
        match self.stride(value).wrapping_mul(column.into()) {
            0 => base,
            step if base.ty().address_space().is_some() => self.b.advance(base, step),
            step => self.b.add(base, base.ty().const_int(step)),
        }
    }

    pub(super) fn stride(&self, value: Value<'m>) -> i64 {
        self.shape(value).linear().expect("the value is linear").stride
    }

    /// The test that a guarded value rests on.
    pub(super) fn validity(&self, value: Value<'m>) -> Option<Value<'m>> {
        self.values.get(&value)?.valid
    }

    /// Any value as one vector for each of its scalars.
    pub(super) fn parts(&self, value: Value<'m>) -> Vec<Value<'m>> {
        let shape = self.shape(value);
        let Some(linear) = shape.exact() else { return self.values[&value].parts.clone() };
        let rows: Vec<_> =
            self.rows_of(shape).map(|row| self.b.scalars(self.base(value, row))).collect();
        let part = |index: usize| {
            let length = self.tile.lanes() / rows.len() as u32;
            let is_bit_per_row = linear.stride == 0 && rows[0][index].ty().int_bits() == Some(1);
            if rows.len() > 1 && self.cpu.has_masks && is_bit_per_row {
                return self.mask_of_rows(rows.iter().map(|row| row[index]));
            }
            let splat =
                self.concatenate(rows.iter().map(|row| self.b.splat(row[index], length)).collect());
            let step = |lane: u32| linear.stride.wrapping_mul((lane % self.tile.columns).into());
            match value.ty().kind() {
                _ if linear.stride == 0 => splat,
                TypeKind::Pointer(_) => {
                    self.b.offset(splat, self.constant_lanes(self.module.int_type(64), step))
                }
                _ => self.b.add(splat, self.constant_lanes(value.ty(), step)),
            }
        };
        (0..rows[0].len()).map(part).collect()
    }

    /// A scalar value as a vector.
    pub(super) fn vector(&self, value: Value<'m>) -> Value<'m> {
        self.parts(value)[0]
    }

    /// A value in the form that a shape at least as general calls for.
    pub(super) fn conform(&self, value: Value<'m>, shape: Shape) -> Lanes<'m> {
        let is_guarded = shape.linear().is_some_and(|linear| linear.guarded);
        Lanes {
            bases: self.rows_of(shape).map(|row| self.base(value, row)).collect(),
            parts: if shape.exact().is_some() { Vec::new() } else { self.parts(value) },
            valid: is_guarded.then(|| self.all_of(self.validity(value))),
        }
    }

    /// Any value in a lane that is chosen at run time.
    pub(super) fn extract(&self, parts: &[Value<'m>], ty: Type<'m>, lane: Value<'m>) -> Value<'m> {
        self.b.assemble(ty, &mut parts.iter().map(|&part| self.b.extract_element(part, lane)))
    }
}

/// Values of the new function.
impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn constant_lanes(&self, ty: Type<'m>, value: impl Fn(u32) -> i64) -> Value<'m> {
        let lanes: Vec<_> = (0..self.tile.lanes()).map(|lane| ty.const_int(value(lane))).collect();
        ty.vector(self.tile.lanes()).const_aggregate(&lanes)
    }

    pub(super) fn index(&self, index: u32) -> Value<'m> {
        self.module.const_i64(index.into())
    }

    /// Joins vectors of one type end to end.
    pub(super) fn concatenate(&self, mut vectors: Vec<Value<'m>>) -> Value<'m> {
        let total = vectors[0].ty().lanes().1 * vectors.len() as u32;
        while vectors.len() > 1 {
            let join = |pair: &[Value<'m>]| {
                let second = pair.get(1).copied().unwrap_or(pair[0].ty().poison());
                self.b.shuffle(pair[0], second, 0..total.min(2 * pair[0].ty().lanes().1))
            };
            vectors = vectors.chunks(2).map(join).collect();
        }
        vectors[0]
    }

    /// The lanes of one row.
    pub(super) fn row(&self, vector: Value<'m>, row: u32) -> Value<'m> {
        let columns = self.tile.columns;
        if self.tile.rows == 1 {
            vector
        } else {
            self.b.permute(vector, row * columns..(row + 1) * columns)
        }
    }

    /// Lays parts out as memory has them: all of the first lane, then all of the second.
    pub(super) fn interleave(&self, parts: &[Value<'m>]) -> Value<'m> {
        let (count, lanes) = (parts.len() as u32, parts[0].ty().lanes().1);
        let source = |at| at % count * lanes + at / count;
        if count == 1 {
            parts[0]
        } else if transpose::suits(parts[0].ty().scalar(), count, lanes) {
            transpose::join(&self.b, parts)
        } else {
            self.b.permute(self.concatenate(parts.to_vec()), (0..count * lanes).map(source))
        }
    }

    /// The inverse of [`Self::interleave`].
    pub(super) fn deinterleave(&self, flat: Value<'m>) -> Vec<Value<'m>> {
        let lanes = self.tile.lanes();
        let count = flat.ty().lanes().1 / lanes;
        if transpose::suits(flat.ty().scalar(), count, lanes) {
            return transpose::split(&self.b, flat);
        }
        let part = |part| self.b.permute(flat, (0..lanes).map(|lane| lane * count + part));
        if count == 1 { vec![flat] } else { (0..count).map(part).collect() }
    }
}

/// Masks.
impl<'m> Vectoriser<'_, 'm> {
    pub(super) fn mask_type(&self) -> Type<'m> {
        self.module.int_type(1).vector(self.tile.lanes())
    }

    /// The current mask, even if it is full.
    pub(super) fn active(&self) -> Value<'m> {
        self.mask.unwrap_or(self.mask_type().const_int(1))
    }

    /// The lanes of the rows whose condition holds. From broadcasts, the code generator would make it bit by bit.
    fn mask_of_rows(&self, conditions: impl Iterator<Item = Value<'m>>) -> Value<'m> {
        let (b, columns) = (&self.b, self.tile.columns);
        let (row, all) = (self.module.int_type(columns), self.module.int_type(self.tile.lanes()));
        let place = |(holds, at): (Value<'m>, u32)| {
            let bits = b.resize(b.resize(b.freeze(holds), row, true), all, false);
            b.shl(bits, all.const_int((at * columns).into()))
        };
        let bits = conditions.zip(0..).map(place).fold(all.zero(), |x, y| b.or(x, y));
        b.bitcast(bits, self.mask_type())
    }

    /// A mask as an integer, with the first lane in its lowest bit.
    pub(super) fn bits(&self, mask: Value<'m>) -> Value<'m> {
        self.b.cast(Opcode::BitCast, mask, self.module.int_type(mask.ty().lanes().1))
    }

    pub(super) fn any(&self, mask: Value<'m>) -> Value<'m> {
        let bits = self.bits(mask);
        self.b.icmp(IntPredicate::Ne, bits, bits.ty().zero())
    }

    pub(super) fn all(&self, mask: Value<'m>) -> Value<'m> {
        let bits = self.bits(mask);
        self.b.icmp(IntPredicate::Eq, bits, bits.ty().const_int(-1))
    }

    /// The number of the lowest set bit, of which there must be one.
    pub(super) fn first_set(&self, bits: Value<'m>) -> Value<'m> {
        let bits =
            self.b.resize(bits, self.module.int_type(bits.ty().bits().max(64) as u32), false);
        let zeros = self.b.intrinsic("llvm.cttz", bits.ty(), &[bits, self.module.const_bool(true)]);
        self.b.resize(zeros.value(), self.module.int_type(64), false)
    }

    /// An active lane of a block that has one.
    pub(super) fn some_active_lane(&self) -> Value<'m> {
        self.mask.map_or(self.index(0), |mask| self.first_set(self.bits(mask)))
    }
}
