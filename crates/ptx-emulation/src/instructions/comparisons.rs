//! Comparisons and selections.

use lanefold_llvm::{IntPredicate, Opcode, Value};

use super::{Table, floats};
use crate::operation::{Operation, require};
use crate::refusal::{Refusal, Result};
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[
    ("setp", set_predicate),
    ("set", set),
    ("selp", select),
    ("slct", select_by_sign),
    ("testp", classify),
];

/// Each relation for signed integers and for unsigned ones.
pub const RELATIONS: [(&str, [IntPredicate; 2]); 10] = {
    use IntPredicate::*;
    [
        ("eq", [Eq, Eq]),
        ("ne", [Ne, Ne]),
        ("lt", [Slt, Ult]),
        ("le", [Sle, Ule]),
        ("gt", [Sgt, Ugt]),
        ("ge", [Sge, Uge]),
        ("lo", [Ult, Ult]),
        ("ls", [Ule, Ule]),
        ("hi", [Ugt, Ugt]),
        ("hs", [Uge, Uge]),
    ]
};

/// Each relation that holds for a NaN, with its opposite.
const UNORDERED: [(&str, &str); 7] = [
    ("equ", "ne"),
    ("neu", "eq"),
    ("ltu", "ge"),
    ("leu", "gt"),
    ("gtu", "le"),
    ("geu", "lt"),
    ("nan", "num"),
];

/// The classes of `llvm.is.fpclass`. PTX counts zeros as normal.
const CLASSES: [(&str, i64); 6] = [
    ("finite", 0x1f8),
    ("infinite", 0x204),
    ("number", 0x3fc),
    ("notanumber", 0x003),
    ("normal", 0x168),
    ("subnormal", 0x090),
];

fn set_predicate(op: &Operation) -> Result<()> {
    let (holds, combine) = (compare(op)?, combination(op)?);
    op.set_with_predicate(PtxType::PREDICATE, combine(holds), || combine(op.b.not(holds)))
}

fn set(op: &Operation) -> Result<()> {
    let ty = op.ty()?;
    require(ty.bits == 32)?;
    let truth = if ty.is_float() { op.ir(ty).const_float(1.0) } else { op.ir(ty).const_int(-1) };
    op.set(ty, op.b.select(combination(op)?(compare(op)?), truth, truth.ty().zero()))
}

/// What joins a comparison with the predicate in the last operand, if there is one.
fn combination<'a, 'm>(op: &'a Operation<'_, 'm>) -> Result<impl Fn(Value<'m>) -> Value<'m> + 'a> {
    let join = match op.take_from(&[("and", Opcode::And), ("or", Opcode::Or), ("xor", Opcode::Xor)])
    {
        Some(opcode) => Some((opcode, op.source(3, PtxType::PREDICATE)?)),
        None => None,
    };
    Ok(move |holds| join.map_or(holds, |(opcode, other)| op.b.binary(opcode, holds, other)))
}

fn compare<'m>(op: &Operation<'_, 'm>) -> Result<Value<'m>> {
    let (b, ty) = (op.b, op.ty()?);
    let [mut x, mut y] = op.sources(ty)?;
    if !ty.is_float() {
        let [signed, unsigned] = op.take_from(&RELATIONS).ok_or(Refusal::Unsupported)?;
        return Ok(b.icmp(if ty.is_signed() { signed } else { unsigned }, x, y));
    }
    require(ty.kind == Kind::Float && !ty.is_pair)?;
    if op.take("ftz") {
        [x, y] = [x, y].map(|it| floats::flush_subnormal(op, it));
    }
    // The optimiser makes one comparison of two.
    let ordered = |relation| match relation {
        "eq" => b.and(b.is_at_least(x, y), b.is_at_least(y, x)),
        "ne" => b.or(b.is_greater(x, y), b.is_greater(y, x)),
        "lt" => b.is_greater(y, x),
        "le" => b.is_at_least(y, x),
        "gt" => b.is_greater(x, y),
        "ge" => b.is_at_least(x, y),
        _ => b.or(b.is_at_least(x, y), b.is_at_least(y, x)),
    };
    Ok(match op.take_from(&UNORDERED) {
        Some(opposite) => b.not(ordered(opposite)),
        None => ordered(op.choice(&UNORDERED.map(|(_, opposite)| opposite))?),
    })
}

fn select(op: &Operation) -> Result<()> {
    let ty = op.ty()?;
    let [yes, no] = op.sources(ty)?;
    op.set(ty, op.b.select(op.source(3, PtxType::PREDICATE)?, yes, no))
}

fn select_by_sign(op: &Operation) -> Result<()> {
    let (b, ty, tested) = (op.b, op.ty()?, op.ty()?);
    let ([yes, no], x) = (op.sources(ty)?, op.source(3, tested)?);
    let holds = match tested {
        PtxType::F32 if op.take("ftz") => {
            b.is_at_least(floats::flush_subnormal(op, x), x.ty().zero())
        }
        PtxType::F32 => b.is_at_least(x, x.ty().zero()),
        _ if tested.is_signed() => b.icmp(IntPredicate::Sge, x, x.ty().zero()),
        _ => return Err(Refusal::Unsupported),
    };
    op.set(ty, b.select(holds, yes, no))
}

fn classify(op: &Operation) -> Result<()> {
    let (ty, classes) = (op.ty()?, op.take_from(&CLASSES).ok_or(Refusal::Unsupported)?);
    require(ty.kind == Kind::Float && !ty.is_pair)?;
    let args = [op.source(1, ty)?, op.b.module().const_i32(classes)];
    op.set(
        PtxType::PREDICATE,
        op.b.intrinsic("llvm.is.fpclass", op.ir(PtxType::PREDICATE), &args).value(),
    )
}
