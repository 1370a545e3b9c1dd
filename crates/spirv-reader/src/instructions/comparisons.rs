//! Comparisons, tests of floats, and selection.

use spirv::Op;

use super::arithmetic::{fast_math_flags, sum};
use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::types::Type;
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    if let Some((opcode, predicate)) = comparison(inst.op) {
        let [x, y] = b.operands(inst)?;
        ensure(x.ty == y.ty, "the operands have different types")?;
        let flags = if x.ty.is_float() { fast_math_flags(b, inst) } else { String::new() };
        return Ok(Some(b.compare(&format!("{opcode}{flags} {predicate}"), &x, &y)));
    }
    Ok(Some(match inst.op {
        Op::Select => {
            let [condition, yes, no] = b.operands(inst)?;
            b.select(&condition, &yes, &no)
        }
        Op::Any | Op::All => {
            let [x] = b.operands(inst)?;
            sum(b, if inst.op == Op::Any { "or" } else { "and" }, &x)
        }
        Op::IsNan | Op::IsInf | Op::IsFinite | Op::IsNormal | Op::SignBitSet => {
            let [x] = b.operands(inst)?;
            ensure(x.ty.is_float(), "floats are needed")?;
            classify(b, inst.op, &x)
        }
        _ => return Ok(None),
    }))
}

fn comparison(op: Op) -> Option<(&'static str, &'static str)> {
    use Op::*;
    Some(match op {
        IEqual | LogicalEqual | PtrEqual => ("icmp", "eq"),
        INotEqual | LogicalNotEqual | PtrNotEqual => ("icmp", "ne"),
        UGreaterThan => ("icmp", "ugt"),
        UGreaterThanEqual => ("icmp", "uge"),
        ULessThan => ("icmp", "ult"),
        ULessThanEqual => ("icmp", "ule"),
        SGreaterThan => ("icmp", "sgt"),
        SGreaterThanEqual => ("icmp", "sge"),
        SLessThan => ("icmp", "slt"),
        SLessThanEqual => ("icmp", "sle"),
        FOrdEqual => ("fcmp", "oeq"),
        FOrdNotEqual | LessOrGreater => ("fcmp", "one"),
        FOrdGreaterThan => ("fcmp", "ogt"),
        FOrdGreaterThanEqual => ("fcmp", "oge"),
        FOrdLessThan => ("fcmp", "olt"),
        FOrdLessThanEqual => ("fcmp", "ole"),
        FUnordEqual => ("fcmp", "ueq"),
        FUnordNotEqual => ("fcmp", "une"),
        FUnordGreaterThan => ("fcmp", "ugt"),
        FUnordGreaterThanEqual => ("fcmp", "uge"),
        FUnordLessThan => ("fcmp", "ult"),
        FUnordLessThanEqual => ("fcmp", "ule"),
        Ordered => ("fcmp", "ord"),
        Unordered => ("fcmp", "uno"),
        _ => return None,
    })
}

fn classify(b: &Body, op: Op, x: &Value) -> Value {
    let (least_normal, infinity) = match x.ty.bits() {
        16 => (half::f16::MIN_POSITIVE.to_bits().into(), half::f16::INFINITY.to_bits().into()),
        32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
    };
    let size_is = |test, bits| {
        b.compare(test, &b.intrinsic("fabs", &x.ty, &[x]), &Value::from_bits(&x.ty, bits))
    };
    match op {
        Op::IsNan => b.compare("fcmp uno", x, x),
        Op::IsInf => size_is("fcmp oeq", infinity),
        Op::IsFinite => size_is("fcmp olt", infinity),
        Op::IsNormal => {
            b.binary("and", &size_is("fcmp olt", infinity), &size_is("fcmp oge", least_normal))
        }
        _ => {
            let bits = b.reinterpret(x, &x.ty.with_scalar(&Type::int(x.ty.bits())));
            b.compare("icmp slt", &bits, &Value::zero(&bits.ty))
        }
    }
}
