//! Arithmetic on integers and floats.

use spirv::{Decoration, FPFastMathMode, Op};

use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::types::Type;
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let binary = |opcode: &str, flags: String| -> Result<Value> {
        let [x, y] = b.operands(inst)?;
        ensure(x.ty == y.ty, "the operands have different types")?;
        Ok(b.binary(&format!("{opcode}{flags}"), &x, &y))
    };
    let wrapping = |opcode| binary(opcode, wrap_flags(b, inst));
    let real = |opcode| binary(opcode, fast_math_flags(b, inst));
    let plain = |opcode| binary(opcode, String::new());
    Ok(Some(match inst.op {
        Op::IAdd => wrapping("add")?,
        Op::ISub => wrapping("sub")?,
        Op::IMul => wrapping("mul")?,
        Op::UDiv => plain("udiv")?,
        Op::SDiv => plain("sdiv")?,
        Op::UMod => plain("urem")?,
        Op::SRem => plain("srem")?,
        Op::SMod => {
            let ([_, y], rest) = (b.operands(inst)?, plain("srem")?);
            let differ = b.compare("icmp slt", &b.binary("xor", &rest, &y), &Value::zero(&y.ty));
            let is_off = b.binary("and", &differ, &b.is_nonzero(&rest));
            b.select(&is_off, &b.binary("add", &rest, &y), &rest)
        }
        Op::SNegate => {
            let [x] = b.operands(inst)?;
            b.binary("sub", &Value::zero(&x.ty), &x)
        }
        Op::FAdd => real("fadd")?,
        Op::FSub => real("fsub")?,
        Op::FMul => real("fmul")?,
        Op::FDiv => real("fdiv")?,
        Op::FNegate => {
            let [x] = b.operands(inst)?;
            b.emit(&x.ty, format_args!("fneg {x}"))
        }
        Op::FRem => {
            b.call("fmod", &b.result_type(inst)?, &b.operands::<2>(inst)?.map(Value::signed))?
        }
        Op::FMod => floored_remainder(b, b.operands(inst)?)?,
        Op::VectorTimesScalar => {
            let [x, y] = b.operands(inst)?;
            b.binary("fmul", &x, &b.splat(&y, x.ty.lanes())?)
        }
        Op::Dot => {
            let [x, y] = b.operands(inst)?;
            match x.ty.lanes() {
                ..=4 => b.call("dot", &b.result_type(inst)?, &[x.signed(), y.signed()])?,
                _ => sum(b, "fadd", &b.binary("fmul", &x, &y)),
            }
        }
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => extended(b, inst)?,
        Op::SDot | Op::SDotAccSat => integer_dot(b, inst, [true, true])?,
        Op::UDot | Op::UDotAccSat => integer_dot(b, inst, [false, false])?,
        Op::SUDot | Op::SUDotAccSat => integer_dot(b, inst, [true, false])?,
        _ => return Ok(None),
    }))
}

/// Each starts with a space, as do those of [`fast_math_flags`].
pub fn wrap_flags(b: &Body, inst: Instruction) -> String {
    let has = |decoration| inst.word(1).is_ok_and(|id| b.globals.annotations.has(id, decoration));
    let flags = [(Decoration::NoUnsignedWrap, " nuw"), (Decoration::NoSignedWrap, " nsw")];
    flags.into_iter().filter(|&(decoration, _)| has(decoration)).map(|(_, flag)| flag).collect()
}

pub fn fast_math_flags(b: &Body, inst: Instruction) -> String {
    const FLAGS: [(FPFastMathMode, &str); 7] = [
        (FPFastMathMode::NOT_NAN, " nnan"),
        (FPFastMathMode::NOT_INF, " ninf"),
        (FPFastMathMode::NSZ, " nsz"),
        (FPFastMathMode::ALLOW_RECIP, " arcp"),
        (FPFastMathMode::FAST, " fast"),
        (FPFastMathMode::ALLOW_CONTRACT_FAST_INTEL, " contract"),
        (FPFastMathMode::ALLOW_REASSOC_INTEL, " reassoc"),
    ];
    let stated = inst
        .word(1)
        .ok()
        .and_then(|id| b.globals.annotations.operand(id, Decoration::FPFastMathMode));
    let mode = FPFastMathMode::from_bits_truncate(stated.unwrap_or(0));
    FLAGS.into_iter().filter(|&(bit, _)| mode.contains(bit)).map(|(_, flag)| flag).collect()
}

/// Joins the lanes of a vector.
pub fn sum(b: &Body, opcode: &str, x: &Value) -> Value {
    (1..x.ty.lanes()).fold(b.lane(x, 0), |total, at| b.binary(opcode, &total, &b.lane(x, at)))
}

/// It has the divisor's sign.
fn floored_remainder(b: &Body, [x, y]: [Value; 2]) -> Result<Value> {
    let rest = b.call("fmod", &y.ty, &[x.signed(), y.clone().signed()])?;
    let with_sign = b.intrinsic("copysign", &y.ty, &[&rest, &y]);
    let is_off = b.compare("fcmp one", &rest, &with_sign);
    Ok(b.select(&is_off, &b.binary("fadd", &rest, &y), &with_sign))
}

/// The result is a struct of the low part and the high part.
fn extended(b: &Body, inst: Instruction) -> Result<Value> {
    let ([x, y], ty) = (b.operands(inst)?, b.result_type(inst)?);
    let is_below = |a, other| b.resize(&b.compare("icmp ult", a, other), &x.ty, false);
    let low = match inst.op {
        Op::IAddCarry => b.binary("add", &x, &y),
        Op::ISubBorrow => b.binary("sub", &x, &y),
        _ => b.binary("mul", &x, &y),
    };
    let high = match inst.op {
        Op::IAddCarry => is_below(&low, &x),
        Op::ISubBorrow => is_below(&x, &y),
        op => b.call(
            "mul_hi",
            &x.ty,
            &[&x, &y].map(|it| it.clone().with_sign(op == Op::SMulExtended)),
        )?,
    };
    let half = b.emit(&ty, format_args!("insertvalue {ty} undef, {low}, 0"));
    Ok(b.emit(&ty, format_args!("insertvalue {half}, {high}, 1")))
}

fn integer_dot(b: &Body, inst: Instruction, are_signed: [bool; 2]) -> Result<Value> {
    let ([x, y], ty) = (b.operands(inst)?, b.result_type(inst)?);
    let widen = |it: Value, is_signed| {
        // A scalar is four packed bytes.
        let it = if it.ty.lanes() == 1 { b.reinterpret(&it, &Type::int(8).vector(4)) } else { it };
        b.resize(&it, &it.ty.with_scalar(&ty), is_signed)
    };
    let total = sum(b, "add", &b.binary("mul", &widen(x, are_signed[0]), &widen(y, are_signed[1])));
    if matches!(inst.op, Op::SDot | Op::UDot | Op::SUDot) {
        return Ok(total);
    }
    let args = [total, b.value(inst.word(4)?)?].map(|it| it.with_sign(are_signed[0]));
    b.call("add_sat", &ty, &args)
}
