//! Integer arithmetic.

use lanefold_llvm::{IntPredicate, Opcode, Value};

use super::Table;
use crate::operation::{Operation, require};
use crate::refusal::Result;
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[
    ("add", |op| add(op, Opcode::Add)),
    ("addc", |op| add(op, Opcode::Add)),
    ("sub", |op| add(op, Opcode::Sub)),
    ("subc", |op| add(op, Opcode::Sub)),
    ("mul", multiply),
    ("mul24", multiply),
    ("mad", multiply_add),
    ("madc", multiply_add),
    ("mad24", multiply_add),
    ("div", |op| divide(op, Opcode::SDiv, Opcode::UDiv)),
    ("rem", |op| divide(op, Opcode::SRem, Opcode::URem)),
    ("min", extreme),
    ("max", extreme),
    ("abs", absolute),
    ("neg", negate),
    ("sad", add_absolute_difference),
    ("dp4a", |op| dot_product(op, 8)),
    ("dp2a", |op| dot_product(op, 16)),
];

fn add(op: &Operation, opcode: Opcode) -> Result<()> {
    let ty = op.integer_type()?;
    let [x, y] = op.sources(ty)?;
    op.set(ty, sum(op, opcode, ty, x, y))
}

/// Follows `.sat`, `.cc` and the `c` of a name such as `addc`.
///
/// The manual speaks of a borrow, but GPUs subtract as `x + !y + 1` and keep the carry of that. The difference shows
/// where a chain mixes sums and differences.
fn sum<'m>(
    op: &Operation<'_, 'm>,
    opcode: Opcode,
    ty: PtxType,
    x: Value<'m>,
    y: Value<'m>,
) -> Value<'m> {
    let (b, subtracts) = (op.b, opcode == Opcode::Sub);
    let (reads_carry, writes_carry) = (op.instruction.name().ends_with('c'), op.take("cc"));
    if !reads_carry && !writes_carry {
        return match ty.is_signed() && op.take("sat") {
            true => op.intrinsic(if subtracts { "ssub.sat" } else { "sadd.sat" }, &[x, y]),
            false => b.binary(opcode, x, y),
        };
    }
    let carry =
        if reads_carry { op.registers.carry.read(b) } else { b.module().const_bool(subtracts) };
    let partial = b.add(x, if subtracts { b.not(y) } else { y });
    let total = b.add(partial, b.resize(carry, x.ty(), false));
    if writes_carry {
        let wraps =
            b.or(b.icmp(IntPredicate::Ult, partial, x), b.icmp(IntPredicate::Ult, total, partial));
        op.registers.carry.write(b, wraps, false);
    }
    total
}

fn multiply(op: &Operation) -> Result<()> {
    let (ty, product) = product(op)?;
    op.set(ty, product)
}

fn multiply_add(op: &Operation) -> Result<()> {
    let (ty, product) = product(op)?;
    op.set(ty, sum(op, Opcode::Add, ty, product, op.source(3, ty)?))
}

/// The part of the product that the instruction asks for, and its type.
fn product<'m>(op: &Operation<'_, 'm>) -> Result<(PtxType, Value<'m>)> {
    let (b, ty) = (op.b, op.integer_type()?);
    let factor = if op.instruction.name().ends_with("24") { ty.with_bits(24) } else { ty };
    let [x, y] = op.sources(ty)?.map(|it| op.piece(it, 0, factor, 2 * ty.bits));
    let whole = b.mul(x, y);
    Ok(match op.choice(&["lo", "hi", "wide"])? {
        "lo" => (ty, op.resize(whole, ty, ty.bits)),
        "hi" => {
            let below = whole.ty().const_int(i64::from(2 * factor.bits) - i64::from(ty.bits));
            (ty, op.resize(b.lshr(whole, below), ty, ty.bits))
        }
        _ => (ty.with_bits(2 * ty.bits), whole),
    })
}

fn divide(op: &Operation, signed: Opcode, unsigned: Opcode) -> Result<()> {
    let ty = op.integer_type()?;
    let [x, y] = op.sources(ty)?;
    op.set(ty, op.b.binary(if ty.is_signed() { signed } else { unsigned }, x, y))
}

fn extreme(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    let name = format!("{}{}", sign_letter(ty), op.instruction.name());
    let found = op.intrinsic(&name, &op.sources::<2>(ty)?);
    op.set(
        ty,
        if op.take("relu") { op.intrinsic("smax", &[found, found.ty().zero()]) } else { found },
    )
}

fn absolute(op: &Operation) -> Result<()> {
    let (ty, least_is_poison) = (op.integer_type()?, op.b.module().const_bool(false));
    op.set(ty, op.intrinsic("abs", &[op.source(1, ty)?, least_is_poison]))
}

fn negate(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    op.set(ty, op.b.sub(op.ir(ty).zero(), op.source(1, ty)?))
}

fn add_absolute_difference(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    let [x, y, start] = op.sources(ty)?;
    let [greater, lesser] =
        ["max", "min"].map(|it| op.intrinsic(&format!("{}{it}", sign_letter(ty)), &[x, y]));
    op.set(ty, op.b.add(start, op.b.sub(greater, lesser)))
}

/// The first factors have `bits` each, and the second are bytes.
fn dot_product(op: &Operation, bits: u32) -> Result<()> {
    let (first, second) = (op.word_type()?, op.word_type()?);
    require(first.kind != Kind::Bits && second.kind != Kind::Bits)?;
    let skipped = if bits == 16 && op.choice(&["lo", "hi"])? == "hi" { 2 } else { 0 };
    let [x, y, start] = op.sources(first)?;
    let term = |at| {
        op.b.mul(
            op.piece(x, at, first.with_bits(bits), 32),
            op.piece(y, skipped + at, second.with_bits(8), 32),
        )
    };
    op.set(first, (0..32 / bits).map(term).fold(start, |total, term| op.b.add(total, term)))
}

fn sign_letter(ty: PtxType) -> char {
    if ty.is_signed() { 's' } else { 'u' }
}
