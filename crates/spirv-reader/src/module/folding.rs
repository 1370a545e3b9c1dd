//! Evaluates `OpSpecConstantOp`. IR has few constant expressions, and an array's length needs a number.
//!
//! A result that SPIR-V leaves undefined, as of a division by zero, is some number.

use half::f16;
use spirv::Op;

use super::constant::Constant;
use super::globals::Globals;
use crate::binary::Id;
use crate::error::{Error, Result, ensure, invalid, unsupported};
use crate::types::Type;
use crate::value::{reinterpretation, sign_extend, truncate};

/// The operations in one expression of addresses, which LLVM's parser recurses through.
const MOST_OPERATIONS: usize = 64;
const UNDEFINED_LANE: u32 = u32::MAX;

pub fn fold(globals: &Globals, ty: &Type, op: Op, words: &[u32]) -> Result<Constant> {
    let constant = |id: &Id| globals.constant(*id).cloned();
    let result = match (op, words) {
        (Op::CompositeExtract, [whole, path @ ..]) => {
            path.iter().try_fold(constant(whole)?, |it, &index| it.member(index.into()))?
        }
        (Op::CompositeInsert, [part, whole, path @ ..]) => {
            insert(globals, &constant(whole)?, path, constant(part)?)?
        }
        (Op::VectorShuffle, [first, second, lanes @ ..]) => {
            let (first, second) = (constant(first)?, constant(second)?);
            let pick = |&lane: &u32| match lane.checked_sub(first.ty.lanes()) {
                _ if lane == UNDEFINED_LANE => Ok(Constant::undefined(ty.scalar())),
                Some(lane) => second.member(lane.into()),
                None => first.member(lane.into()),
            };
            Constant::composite(ty, lanes.iter().map(pick).collect::<Result<_>>()?)?
        }
        (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => {
            address(globals, ty, *base, indices, false)?
        }
        (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [base, indices @ ..]) => {
            address(globals, ty, *base, indices, true)?
        }
        (Op::Bitcast, [x]) if ty.space().is_none() && constant(x)?.ty.space().is_none() => {
            regroup_bits(ty, &constant(x)?)?
        }
        (Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr, [x])
        | (Op::PtrCastToGeneric | Op::GenericCastToPtr, [x])
        | (Op::PtrCastToCrossWorkgroupINTEL | Op::CrossWorkgroupCastToPtrINTEL, [x]) => {
            let x = constant(x)?.to_value(&globals.output)?;
            match reinterpretation(&x.ty, ty) {
                Some(cast) => expression(ty, &format!("{cast} ({x} to {ty})"))?,
                None => Constant::symbolic(ty, &x.text),
            }
        }
        (Op::Select, [condition, yes, no]) if constant(condition)?.ty.lanes() == 1 => {
            constant(if globals.required_number(*condition)? != 0 { yes } else { no })?
        }
        _ => lanewise(ty, op, &words.iter().map(constant).collect::<Result<Vec<_>>>()?)?,
    };
    ensure(result.ty == *ty, "the result has another type").map(|()| result)
}

fn insert(globals: &Globals, whole: &Constant, path: &[u32], part: Constant) -> Result<Constant> {
    let Some((&index, rest)) = path.split_first() else { return Ok(part) };
    let changed = insert(globals, &whole.member(index.into())?, rest, part)?;
    let count = whole.ty.member_count().unwrap_or(0);
    globals.output.charge(count as usize * size_of::<Constant>())?;
    let member = |at| if at == u64::from(index) { Ok(changed.clone()) } else { whole.member(at) };
    Constant::composite(&whole.ty, (0..count).map(member).collect::<Result<_>>()?)
}

fn address(
    globals: &Globals,
    ty: &Type,
    base: Id,
    indices: &[Id],
    has_element: bool,
) -> Result<Constant> {
    let value = |id| globals.constant(id)?.to_value(&globals.output);
    let operands = globals.address_operands(&value(base)?, indices, has_element, value)?;
    expression(ty, &format!("getelementptr ({operands})"))
}

fn expression(ty: &Type, text: &str) -> Result<Constant> {
    match text.matches(" (").count() {
        ..=MOST_OPERATIONS => Ok(Constant::symbolic(ty, text)),
        _ => Err(Error::Limit("a constant expression that nests too deeply")),
    }
}

fn bits(constant: &Constant) -> Result<u64> {
    constant.bits().ok_or_else(|| unsupported("OpSpecConstantOp with arithmetic on an address"))
}

fn from_lanes(ty: &Type, lane: impl Fn(u32) -> Result<u64>) -> Result<Constant> {
    let scalar = |index| Constant::number(ty.scalar(), lane(index)?);
    match ty.lanes() {
        1 => scalar(0),
        lanes => Constant::composite(ty, (0..lanes).map(scalar).collect::<Result<_>>()?),
    }
}

fn regroup_bits(ty: &Type, x: &Constant) -> Result<Constant> {
    let (from, to) = (x.ty.bits(), ty.bits());
    ensure(from * x.ty.lanes() == to * ty.lanes(), "the sizes differ")?;
    let bit = |at: u32| Ok(bits(&x.lane(at / from)?)? >> (at % from) & 1);
    from_lanes(ty, |lane| (0..to).map(|at| bit(lane * to + at).map(|it: u64| it << at)).sum())
}

fn lanewise(ty: &Type, op: Op, operands: &[Constant]) -> Result<Constant> {
    let from = &operands.first().ok_or_else(|| invalid("an operand is missing"))?.ty;
    from_lanes(ty, |lane| {
        let args = operands.iter().map(|it| bits(&it.lane(lane)?)).collect::<Result<Vec<_>>>()?;
        (on_integers(op, &args, from.bits()))
            .or_else(|| on_floats(op, &args, from.bits(), ty.bits()))
            .ok_or_else(|| unsupported(format!("OpSpecConstantOp with Op{op:?}")))
    })
}

fn on_integers(op: Op, args: &[u64], width: u32) -> Option<u64> {
    use Op::*;
    let signed = |bits| sign_extend(bits, width);
    let remainder = |a, b| signed(a).checked_rem(signed(b)).unwrap_or(0);
    Some(match (op, args) {
        (UConvert, &[a]) => a,
        (SConvert, &[a]) => signed(a) as u64,
        (SNegate, &[a]) => a.wrapping_neg(),
        (Not | LogicalNot, &[a]) => !a,
        (IAdd, &[a, b]) => a.wrapping_add(b),
        (ISub, &[a, b]) => a.wrapping_sub(b),
        (IMul, &[a, b]) => a.wrapping_mul(b),
        (UDiv, &[a, b]) => a.checked_div(b).unwrap_or(0),
        (UMod, &[a, b]) => a.checked_rem(b).unwrap_or(0),
        (SDiv, &[a, b]) => signed(a).checked_div(signed(b)).unwrap_or(0) as u64,
        (SRem, &[a, b]) => remainder(a, b) as u64,
        (SMod, &[a, b]) => match remainder(a, b) {
            rest if rest != 0 && (rest < 0) != (signed(b) < 0) => (rest + signed(b)) as u64,
            rest => rest as u64,
        },
        (ShiftLeftLogical, &[a, b]) => a.wrapping_shl(b as u32),
        (ShiftRightLogical, &[a, b]) => a.wrapping_shr(b as u32),
        (ShiftRightArithmetic, &[a, b]) => signed(a).wrapping_shr(b as u32) as u64,
        (BitwiseOr | LogicalOr, &[a, b]) => a | b,
        (BitwiseAnd | LogicalAnd, &[a, b]) => a & b,
        (BitwiseXor, &[a, b]) => a ^ b,
        (IEqual | LogicalEqual, &[a, b]) => (a == b).into(),
        (INotEqual | LogicalNotEqual, &[a, b]) => (a != b).into(),
        (ULessThan, &[a, b]) | (UGreaterThan, &[b, a]) => (a < b).into(),
        (ULessThanEqual, &[a, b]) | (UGreaterThanEqual, &[b, a]) => (a <= b).into(),
        (SLessThan, &[a, b]) | (SGreaterThan, &[b, a]) => (signed(a) < signed(b)).into(),
        (SLessThanEqual, &[a, b]) | (SGreaterThanEqual, &[b, a]) => (signed(a) <= signed(b)).into(),
        (Select, &[condition, yes, no]) => [no, yes][usize::from(condition != 0)],
        _ => return None,
    })
}

/// A double has digits enough that rounding a narrower result twice does no harm.
fn on_floats(op: Op, args: &[u64], from: u32, to: u32) -> Option<u64> {
    use Op::*;
    let real = |bits: u64| match from {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    let encode = |x: f64| match to {
        16 => f16::from_f64_const(x).to_bits().into(),
        32 => (x as f32).to_bits().into(),
        _ => x.to_bits(),
    };
    // A long has more digits than a double.
    let of_integer =
        |n: i128| if to == 32 { (n as f32).to_bits().into() } else { encode(n as f64) };
    Some(match (op, args) {
        (ConvertFToS, &[a]) => real(a) as i64 as u64,
        (ConvertFToU, &[a]) => real(a) as u64,
        (ConvertSToF, &[a]) => of_integer(sign_extend(a, from).into()),
        (ConvertUToF, &[a]) => of_integer(truncate(a, from).into()),
        (FConvert, &[a]) => encode(real(a)),
        (FNegate, &[a]) => a ^ 1 << (from - 1),
        (FAdd, &[a, b]) => encode(real(a) + real(b)),
        (FSub, &[a, b]) => encode(real(a) - real(b)),
        (FMul, &[a, b]) => encode(real(a) * real(b)),
        (FDiv, &[a, b]) => encode(real(a) / real(b)),
        (FRem, &[a, b]) => encode(real(a) % real(b)),
        (FMod, &[a, b]) => encode(match real(a) % real(b) {
            rest if rest != 0.0 && (rest < 0.0) != (real(b) < 0.0) => rest + real(b),
            rest => rest.copysign(real(b)),
        }),
        _ => return None,
    })
}
