//! Logic, shifts and bit fields. Distances and positions may exceed the width of a type.

use lanefold_llvm::{IntPredicate, Opcode, Type, Value};

use super::Table;
use crate::library;
use crate::operation::{Operation, require};
use crate::refusal::Result;
use crate::types::PtxType;

const U32: PtxType = PtxType::U32;

pub const TABLE: Table = &[
    ("and", |op| logic(op, Opcode::And)),
    ("or", |op| logic(op, Opcode::Or)),
    ("xor", |op| logic(op, Opcode::Xor)),
    ("not", complement),
    ("cnot", is_zero),
    ("lop3", truth_table),
    ("shl", |op| shift(op, Opcode::Shl)),
    ("shr", |op| shift(op, Opcode::LShr)),
    ("shf", funnel_shift),
    ("popc", count_ones),
    ("clz", count_leading_zeros),
    ("bfind", find_highest_bit),
    ("brev", reverse),
    ("bfe", extract_field),
    ("bfi", insert_field),
    ("bmsk", field_mask),
    ("szext", extend),
    ("prmt", permute),
];

/// For each mode of `prmt`, the selectors that its last two bits choose from.
const PERMUTATIONS: [(&str, [u16; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

fn logic_type(op: &Operation) -> Result<PtxType> {
    let ty = op.ty()?;
    require(!ty.is_float()).map(|()| ty)
}

fn logic(op: &Operation, opcode: Opcode) -> Result<()> {
    let ty = logic_type(op)?;
    let [x, y] = op.sources(ty)?;
    op.set(ty, op.b.binary(opcode, x, y))
}

fn complement(op: &Operation) -> Result<()> {
    let ty = logic_type(op)?;
    op.set(ty, op.b.not(op.source(1, ty)?))
}

fn is_zero(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    op.set(ty, op.b.is_zero(op.source(1, ty)?))
}

/// Bit `4x + 2y + z` of the table is the result for the bits x, y and z. This emits the algebraic normal form: an
/// exclusive or of conjunctions, which is short for the usual tables.
fn truth_table(op: &Operation) -> Result<()> {
    let (b, ty) = (op.b, op.word_type()?);
    let ([x, y, z], mut terms) = (op.sources(ty)?, op.constant(4)?);
    for (distance, upper) in [(1, 0xaa), (2, 0xcc), (4, 0xf0)] {
        terms ^= terms << distance & upper;
    }
    let conjunction = |term: u64| {
        let factors = [(4, x), (2, y), (1, z)].into_iter().filter(|(bit, _)| term & bit != 0);
        factors.fold(x.ty().const_int(-1), |all, (_, factor)| b.and(all, factor))
    };
    let present = (0..8).filter(|term| terms >> term & 1 == 1);
    op.set(ty, present.map(conjunction).fold(x.ty().zero(), |total, term| b.xor(total, term)))
}

fn shift(op: &Operation, opcode: Opcode) -> Result<()> {
    let ty = op.integer_type()?;
    let opcode = if opcode == Opcode::LShr && ty.is_signed() { Opcode::AShr } else { opcode };
    op.set(ty, shifted(op, opcode, op.source(1, ty)?, op.source(2, U32)?))
}

/// Shifts by any distance, which has 32 bits.
fn shifted<'m>(
    op: &Operation<'_, 'm>,
    opcode: Opcode,
    x: Value<'m>,
    distance: Value<'m>,
) -> Value<'m> {
    let (b, last) = (op.b, distance.ty().const_int(x.ty().bits() as i64 - 1));
    let near =
        b.binary(opcode, x, b.resize(op.intrinsic("umin", &[distance, last]), x.ty(), false));
    match opcode {
        Opcode::AShr => near,
        _ => b.select(b.icmp(IntPredicate::Ugt, distance, last), x.ty().zero(), near),
    }
}

fn low_ones<'m>(op: &Operation<'_, 'm>, ty: Type<'m>, count: Value<'m>) -> Value<'m> {
    op.b.not(shifted(op, Opcode::Shl, ty.const_int(-1), count))
}

fn funnel_shift(op: &Operation) -> Result<()> {
    let (b, ty) = (op.b, op.word_type()?);
    let [low, high, distance] = op.sources(ty)?;
    let (name, beyond) =
        if op.choice(&["l", "r"])? == "l" { ("fshl", low) } else { ("fshr", high) };
    let wrapped = op.intrinsic(name, &[high, low, distance]);
    let is_beyond = b.icmp(IntPredicate::Uge, distance, distance.ty().const_int(32));
    op.set(ty, if clamps(op)? { b.select(is_beyond, beyond, wrapped) } else { wrapped })
}

fn clamps(op: &Operation) -> Result<bool> {
    Ok(op.choice(&["clamp", "wrap"])? == "clamp")
}

fn count_ones(op: &Operation) -> Result<()> {
    op.set(U32, op.intrinsic("ctpop", &[op.source(1, op.integer_type()?)?]))
}

fn leading_zeros<'m>(op: &Operation<'_, 'm>, x: Value<'m>) -> Value<'m> {
    op.resize(op.intrinsic("ctlz", &[x, op.b.module().const_bool(false)]), U32, 32)
}

fn count_leading_zeros(op: &Operation) -> Result<()> {
    op.set(U32, leading_zeros(op, op.source(1, op.integer_type()?)?))
}

/// The highest bit that is not a sign, or all ones if there is none.
fn find_highest_bit(op: &Operation) -> Result<()> {
    let (b, ty) = (op.b, op.integer_type()?);
    let (mut x, last) = (op.source(1, ty)?, b.module().const_i32(i64::from(ty.bits) - 1));
    if ty.is_signed() {
        x = b.xor(x, shifted(op, Opcode::AShr, x, last));
    }
    let zeros = leading_zeros(op, x);
    op.set(
        U32,
        match op.take("shiftamt") {
            true => b.select(b.is_zero(x), zeros.ty().const_int(-1), zeros),
            false => b.sub(last, zeros),
        },
    )
}

fn reverse(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    op.set(ty, op.intrinsic("bitreverse", &[op.source(1, ty)?]))
}

/// The position and the length of a field, of which only the lowest bytes count.
fn field<'m>(op: &Operation<'_, 'm>, first: usize) -> Result<[Value<'m>; 2]> {
    let both = [op.source(first, U32)?, op.source(first + 1, U32)?];
    Ok(both.map(|it| op.b.and(it, it.ty().const_int(0xff))))
}

fn extract_field(op: &Operation) -> Result<()> {
    let ty = op.integer_type()?;
    let [position, length] = field(op, 2)?;
    let opcode = if ty.is_signed() { Opcode::AShr } else { Opcode::LShr };
    op.set(ty, lowest_bits(op, ty, shifted(op, opcode, op.source(1, ty)?, position), length))
}

/// The lowest `length` bits, extended as the type asks. None give 0.
fn lowest_bits<'m>(
    op: &Operation<'_, 'm>,
    ty: PtxType,
    x: Value<'m>,
    length: Value<'m>,
) -> Value<'m> {
    if !ty.is_signed() {
        return op.b.and(x, low_ones(op, x.ty(), length));
    }
    let above = op.intrinsic("usub.sat", &[length.ty().const_int(ty.bits.into()), length]);
    shifted(op, Opcode::AShr, shifted(op, Opcode::Shl, x, above), above)
}

fn insert_field(op: &Operation) -> Result<()> {
    let (b, ty) = (op.b, op.integer_type()?);
    let ([new, old], [position, length]) = (op.sources(ty)?, field(op, 3)?);
    let [new, mask] =
        [new, low_ones(op, old.ty(), length)].map(|it| shifted(op, Opcode::Shl, it, position));
    op.set(ty, b.or(b.and(new, mask), b.and(old, b.not(mask))))
}

/// Follows `.wrap`. All that takes a distance clamps it.
fn wrapped<'m, const COUNT: usize>(
    op: &Operation<'_, 'm>,
    distances: [Value<'m>; COUNT],
) -> Result<[Value<'m>; COUNT]> {
    Ok(if clamps(op)? {
        distances
    } else {
        distances.map(|it| op.b.and(it, it.ty().const_int(31)))
    })
}

fn field_mask(op: &Operation) -> Result<()> {
    let ty = op.word_type()?;
    let [position, length] = wrapped(op, op.sources(ty)?)?;
    op.set(ty, shifted(op, Opcode::Shl, low_ones(op, op.ir(ty), length), position))
}

fn extend(op: &Operation) -> Result<()> {
    let ty = op.word_type()?;
    let [length] = wrapped(op, [op.source(2, U32)?])?;
    op.set(ty, lowest_bits(op, ty, op.source(1, ty)?, length))
}

fn permute(op: &Operation) -> Result<()> {
    let (b, ty) = (op.b, op.word_type()?);
    let [low, high, mut selector] = op.sources(ty)?;
    if let Some(choices) = op.take_from(&PERMUTATIONS) {
        let chosen = b.and(selector, selector.ty().const_int(3));
        for (number, choice) in (0..).zip(choices) {
            let is_chosen = b.icmp(IntPredicate::Eq, chosen, chosen.ty().const_int(number));
            selector = b.select(is_chosen, chosen.ty().const_int(choice.into()), selector);
        }
    }
    op.set(ty, library::nvvm(b, "prmt", low.ty(), &[low, high, selector]))
}
