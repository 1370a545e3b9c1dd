//! The video instructions. They compute without overflow on words or on their bytes or halves, and then merge the
//! results into a third operand or combine them with it.

use lanefold_llvm::{Opcode, Value};

use super::{Table, comparisons};
use crate::operation::{Operation, require};
use crate::refusal::{Refusal, Result};
use crate::syntax::Operand;
use crate::types::PtxType;

const U32: PtxType = PtxType::U32;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("vadd", scalar), ("vsub", scalar), ("vabsdiff", scalar), ("vmin", scalar), ("vmax", scalar), ("vset", scalar),
    ("vshl", scalar), ("vshr", scalar),
    ("vadd2", halves), ("vsub2", halves), ("vabsdiff2", halves), ("vmin2", halves), ("vmax2", halves), ("vset2", halves),
    ("vavrg2", halves),
    ("vadd4", bytes), ("vsub4", bytes), ("vabsdiff4", bytes), ("vmin4", bytes), ("vmax4", bytes), ("vset4", bytes),
    ("vavrg4", bytes),
];

/// The types of the destination and of the first two sources.
fn types(op: &Operation) -> Result<[PtxType; 3]> {
    let result = if op.instruction.name().starts_with("vset") { U32 } else { op.word_type()? };
    Ok([result, op.word_type()?, op.word_type()?])
}

/// The primary operation, on signed integers that are wide enough.
fn primary<'a, 'm>(
    op: &'a Operation<'_, 'm>,
) -> Result<impl Fn(Value<'m>, Value<'m>) -> Value<'m> + 'a> {
    let (b, name) = (op.b, op.instruction.name().trim_end_matches(['2', '4']));
    let relation = match name {
        "vset" => Some(op.take_from(&comparisons::RELATIONS).ok_or(Refusal::Unsupported)?[0]),
        _ => None,
    };
    let wraps = matches!(name, "vshl" | "vshr") && op.choice(&["clamp", "wrap"])? == "wrap";
    Ok(move |x: Value<'m>, y: Value<'m>| {
        let number = |value| x.ty().const_int(value);
        let distance =
            || if wraps { b.and(y, number(31)) } else { op.intrinsic("umin", &[y, number(32)]) };
        match (name, relation) {
            (_, Some(relation)) => b.resize(b.icmp(relation, x, y), x.ty(), false),
            ("vadd", _) => b.add(x, y),
            ("vsub", _) => b.sub(x, y),
            ("vabsdiff", _) => op.intrinsic("abs", &[b.sub(x, y), b.module().const_bool(false)]),
            ("vmin", _) => op.intrinsic("smin", &[x, y]),
            ("vmax", _) => op.intrinsic("smax", &[x, y]),
            ("vshl", _) => b.shl(x, distance()),
            ("vshr", _) => b.binary(Opcode::AShr, x, distance()),
            // The average rounds away from zero.
            _ => {
                let sum = b.add(x, y);
                let is_not_negative = b.lshr(b.not(sum), number(x.ty().bits() as i64 - 1));
                b.binary(Opcode::AShr, b.add(sum, is_not_negative), number(1))
            }
        }
    })
}

/// What a suffix such as `.b10` names: the size of the pieces, and their numbers from the last to the first.
type Pieces = (u32, Vec<u32>);

/// An operand without its suffix, and what that names.
fn selection<'a>(op: &Operation<'a, '_>, index: usize) -> Result<(&'a Operand, Option<Pieces>)> {
    let operand = op.operand(index)?;
    let Operand::Part(whole, suffix) = operand else { return Ok((operand, None)) };
    let (bits, digits) = match suffix.split_at_checked(1) {
        Some(("b", digits)) => (8, digits),
        Some(("h", digits)) => (16, digits),
        _ => return Err(Refusal::Operands),
    };
    let pieces = digits.chars().rev().map(|it| it.to_digit(10).filter(|piece| piece * bits < 64));
    Ok((whole, Some((bits, pieces.collect::<Option<_>>().ok_or(Refusal::Operands)?))))
}

/// The same where one piece of a word may be named.
fn single_piece<'a>(op: &Operation<'a, '_>, index: usize) -> Result<(&'a Operand, u32, u32)> {
    match selection(op, index)? {
        (whole, None) => Ok((whole, 32, 0)),
        (whole, Some((bits, pieces))) if pieces.len() == 1 && pieces[0] * bits < 32 => {
            Ok((whole, bits, pieces[0]))
        }
        _ => Err(Refusal::Operands),
    }
}

fn scalar(op: &Operation) -> Result<()> {
    let [result, first, second] = types(op)?;
    let source = |index, ty: PtxType| {
        let (whole, bits, at) = single_piece(op, index)?;
        Ok(op.piece(op.read(whole, ty)?, at, ty.with_bits(bits), 64))
    };
    let (destination, bits, at) = single_piece(op, 0)?;
    let mut value = primary(op)?(source(1, first)?, source(2, second)?);
    if op.take("sat") {
        // A shift to the left could overflow even 64 bits.
        require(op.instruction.name() != "vshl")?;
        value = op.saturate(value, result.with_bits(bits));
    }
    value = match op.take_any(&["add", "min", "max"]) {
        Some("add") => op.b.add(value, source(3, result)?),
        Some(extreme) => op.intrinsic(&format!("s{extreme}"), &[value, source(3, result)?]),
        None => value,
    };
    let word = op.resize(value, U32, 32);
    op.write(
        destination,
        result,
        if bits < 32 { merge(op, op.source(3, U32)?, word, bits, at) } else { word },
    )
}

fn halves(op: &Operation) -> Result<()> {
    packed(op, 16)
}

fn bytes(op: &Operation) -> Result<()> {
    packed(op, 8)
}

fn packed(op: &Operation, bits: u32) -> Result<()> {
    let ([result, first, second], count) = (types(op)?, 32 / bits);
    let select = |index, usual: std::ops::Range<u32>| match selection(op, index)? {
        (whole, None) => Ok((whole, usual.collect::<Vec<_>>())),
        (whole, Some((size, pieces))) if size == bits => Ok((whole, pieces)),
        _ => Err(Refusal::Operands),
    };
    let ((destination, written), (x, from_first), (y, from_second)) =
        (select(0, 0..count)?, select(1, 0..count)?, select(2, count..2 * count)?);
    // Either source may take its pieces from both words.
    let words = [op.read(x, U32)?, op.read(y, U32)?];
    let piece = |chosen: &[u32], at: u32, ty: PtxType| {
        let number = *chosen.get(at as usize).ok_or(Refusal::Operands)?;
        Ok(op.piece(words[(number / count) as usize], number % count, ty.with_bits(bits), 32))
    };
    let (primary, saturates, accumulates) = (primary(op)?, op.take("sat"), op.take("add"));
    let mut total = op.source(3, U32)?;
    for at in written {
        let mut value = primary(piece(&from_first, at, first)?, piece(&from_second, at, second)?);
        if saturates {
            value = op.saturate(value, result.with_bits(bits));
        }
        total =
            if accumulates { op.b.add(total, value) } else { merge(op, total, value, bits, at) };
    }
    op.write(destination, result, total)
}

/// Replaces a piece of a word.
fn merge<'m>(
    op: &Operation<'_, 'm>,
    word: Value<'m>,
    piece: Value<'m>,
    bits: u32,
    at: u32,
) -> Value<'m> {
    let (b, shift) = (op.b, i64::from(bits * at));
    let mask = word.ty().const_int(((1 << bits) - 1) << shift);
    b.or(b.and(word, b.not(mask)), b.and(b.shl(piece, word.ty().const_int(shift)), mask))
}
