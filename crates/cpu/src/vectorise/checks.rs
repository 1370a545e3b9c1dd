//! The first lane of linear values, and the tests that the other lanes follow from it.

use lanefold_ir::edit::copy_with;
use lanefold_llvm::IntPredicate::{self, Eq, Ne, Sge, Sle, Ugt, Ule};
use lanefold_llvm::{Inst, Opcode, Type, Value};

use super::Vectoriser;
use crate::analysis::{Check, distributes_extension};

impl<'m> Vectoriser<'_, 'm> {
    /// Computes a linear instruction for the first lane of a row.
    pub(super) fn emit_base(&self, inst: Inst<'m>, row: u32) -> Value<'m> {
        let is_exact_extension = matches!(inst.opcode(), Opcode::SExt | Opcode::ZExt)
            && self.stride(inst.value()) != 0
            && distributes_extension(inst, &|value| self.shape(value));
        if is_exact_extension {
            let signed = inst.opcode() == Opcode::SExt || inst.is_non_negative_zext();
            return self.wide_base(inst.operand(0), row, inst.ty(), signed);
        }
        if inst.opcode() == Opcode::Load {
            return copy_with(&self.b, inst, |address| self.safe_base(address, row)).value();
        }
        self.evaluate(inst, row, 0)
    }

    /// Computes an instruction with linear operands for one lane.
    fn evaluate(&self, inst: Inst<'m>, row: u32, column: u32) -> Value<'m> {
        let operand = |value| self.in_lane(value, row, column);
        if !inst.is_call() && inst.operands().all(|operand| self.shape(operand).is_uniform()) {
            return copy_with(&self.b, inst, operand).value();
        }
        // This lane may be inactive or its result unused, and what it yields must still be a number.
        if inst.is_disjoint_or() {
            return self.b.add(operand(inst.operand(0)), operand(inst.operand(1)));
        }
        let copy = copy_with(&self.b, inst, operand);
        copy.drop_assumptions();
        copy.value()
    }

    fn wide_base(&self, value: Value<'m>, row: u32, wide: Type<'m>, signed: bool) -> Value<'m> {
        let is_distributed = |inst: &Inst| {
            self.stride(value) != 0 && !inst.is_call() && !inst.opcode().is_division()
        };
        let Some(inst) = value.as_inst().filter(is_distributed) else {
            return self.b.resize(self.base(value, row), wide, signed);
        };
        let [left, right] =
            [0, 1].map(|index| self.wide_base(inst.operand(index), row, wide, signed));
        self.b.binary(if inst.is_disjoint_or() { Opcode::Add } else { inst.opcode() }, left, right)
    }

    /// The conditions under which the check holds in every row. `bases` are the instruction's own.
    pub(super) fn tests(
        &self,
        inst: Inst<'m>,
        check: Check,
        bases: &[Value<'m>],
    ) -> Vec<Value<'m>> {
        let rows = inst.operands().map(|operand| self.rows_of(self.shape(operand)).end).max();
        let tests =
            (0..rows.unwrap_or(1)).flat_map(|row| self.test_row(inst, check, row, bases[0]));
        let may_fail = tests.filter(|test| test.as_uint() != Some(1));
        may_fail.map(|test| self.b.freeze(test)).collect()
    }

    fn test_row(
        &self,
        inst: Inst<'m>,
        check: Check,
        row: u32,
        outcome: Value<'m>,
    ) -> Vec<Value<'m>> {
        let ends = [0, self.tile.columns - 1];
        match check {
            Check::NoWrap { signed } => vec![self.does_not_wrap(inst.operand(0), row, signed)],
            Check::SameOutcome => self.test_comparison(inst, row, outcome),
            Check::Picks { along, relation } => {
                let (moving, other) = (inst.operand(along), inst.operand(1 - along));
                let bound = if other.ty() == moving.ty() {
                    self.base(other, row)
                } else {
                    moving.ty().zero()
                };
                let is_minimum = matches!(relation, Sle | Ule);
                let nearest = ends[usize::from(is_minimum == (self.stride(moving) > 0))];
                let picked = self.b.icmp(relation, self.in_lane(moving, row, nearest), bound);
                vec![picked, self.does_not_wrap(moving, row, relation.is_signed())]
            }
            Check::Selects { along } => {
                let condition = self.base(inst.operand(0), row);
                vec![if along == 1 { condition } else { self.b.not(condition) }]
            }
            Check::SameQuotient => {
                let opcode = match inst.opcode() {
                    Opcode::URem => Opcode::UDiv,
                    Opcode::SRem => Opcode::SDiv,
                    other => other,
                };
                let (moving, by) = (inst.operand(0), self.base(inst.operand(1), row));
                let [first, last] =
                    ends.map(|end| self.b.binary(opcode, self.in_lane(moving, row, end), by));
                let signed = matches!(opcode, Opcode::SDiv | Opcode::AShr);
                vec![self.b.icmp(Eq, first, last), self.does_not_wrap(moving, row, signed)]
            }
            Check::LowBits { along, low, expected } => {
                let [first, last] = ends.map(|end| self.in_lane(inst.operand(along), row, end));
                let has = |value, bits: i64, wanted: i64| {
                    let ty = inst.ty();
                    self.b.icmp(Eq, self.b.and(value, ty.const_int(bits)), ty.const_int(wanted))
                };
                let mask = self.base(inst.operand(1 - along), row);
                vec![has(self.b.xor(first, last), !low, 0), has(mask, low, expected)]
            }
        }
    }

    /// Whether a row's lanes all compare as `outcome`, that of the tile's first lane.
    fn test_comparison(&self, inst: Inst<'m>, row: u32, outcome: Value<'m>) -> Vec<Value<'m>> {
        let agrees = |column| self.b.icmp(Eq, self.evaluate(inst, row, column), outcome);
        let Some(along) = inst.operands().position(|operand| self.stride(operand) != 0) else {
            return vec![agrees(0)];
        };
        let moving = inst.operand(along);
        if !matches!(inst.predicate(), Eq | Ne) {
            let stays_ordered = self.does_not_wrap(moving, row, inst.predicate().is_signed());
            return vec![agrees(0), agrees(self.tile.columns - 1), stays_ordered];
        }
        // No lane is equal if the other side lies outside the row's range.
        let (start, other) = (self.base(moving, row), self.base(inst.operand(1 - along), row));
        let distance = if self.stride(moving) > 0 {
            self.b.sub(other, start)
        } else {
            self.b.sub(start, other)
        };
        vec![self.b.icmp(Ugt, distance, moving.ty().const_int(self.span(moving).abs()))]
    }

    /// What a linear value gains from the first lane of a row to the last.
    fn span(&self, value: Value<'m>) -> i64 {
        self.stride(value) * i64::from(self.tile.columns - 1)
    }

    fn does_not_wrap(&self, value: Value<'m>, row: u32, signed: bool) -> Value<'m> {
        if value.param_of().is_some() {
            return self.module.const_bool(true);
        }
        let ty = value.ty();
        let least = if signed { -1i64 << (ty.bits() - 1) } else { 0 };
        let span = self.span(value);
        let (relation, limit) = match (span > 0, signed) {
            (true, true) => (Sle, !least),
            (true, false) => (Ule, !least),
            (false, true) => (Sge, least),
            (false, false) => (IntPredicate::Uge, least),
        };
        self.b.icmp(relation, self.base(value, row), ty.const_int(limit.wrapping_sub(span)))
    }
}
