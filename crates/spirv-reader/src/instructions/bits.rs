//! Logic, shifts and bit fields.

use spirv::Op;

use super::arithmetic::wrap_flags;
use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::value::Value;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let binary = |opcode: &str| -> Result<Value> {
        let [x, y] = b.operands(inst)?;
        // The count of a shift may have any width.
        Ok(b.binary(opcode, &x, &b.resize(&y, &x.ty, false)))
    };
    Ok(Some(match inst.op {
        Op::BitwiseAnd => binary("and")?,
        Op::BitwiseOr => binary("or")?,
        Op::BitwiseXor => binary("xor")?,
        Op::LogicalAnd => binary("and")?,
        Op::LogicalOr => binary("or")?,
        Op::ShiftLeftLogical => binary(&format!("shl{}", wrap_flags(b, inst)))?,
        Op::ShiftRightLogical => binary("lshr")?,
        Op::ShiftRightArithmetic => binary("ashr")?,
        Op::Not | Op::LogicalNot => {
            let [x] = b.operands(inst)?;
            not(b, &x)
        }
        Op::BitCount | Op::BitReverse => {
            let [x] = b.operands(inst)?;
            ensure(x.ty.is_int(), "integers are needed")?;
            let name = if inst.op == Op::BitCount { "ctpop" } else { "bitreverse" };
            b.resize(&b.intrinsic(name, &x.ty, &[&x]), &b.result_type(inst)?, false)
        }
        Op::BitFieldInsert => {
            let [base, inserted, offset, count] = b.operands(inst)?;
            let field = Field::of(b, &base, &offset, &count)?;
            let mask =
                b.binary("shl", &b.binary("lshr", &ones(&base), &field.spare), &field.offset);
            let new = b.binary("and", &b.binary("shl", &inserted, &field.offset), &mask);
            let merged = b.binary("or", &b.binary("and", &base, &not(b, &mask)), &new);
            b.select(&field.exists, &merged, &base)
        }
        Op::BitFieldSExtract | Op::BitFieldUExtract => {
            let [base, offset, count] = b.operands(inst)?;
            let field = Field::of(b, &base, &offset, &count)?;
            let at_top = b.binary("shl", &base, &b.binary("sub", &field.spare, &field.offset));
            let shift = if inst.op == Op::BitFieldSExtract { "ashr" } else { "lshr" };
            b.select(&field.exists, &b.binary(shift, &at_top, &field.spare), &Value::zero(&base.ty))
        }
        _ => return Ok(None),
    }))
}

fn ones(like: &Value) -> Value {
    Value::from_bits(&like.ty, u64::MAX)
}

fn not(b: &Body, x: &Value) -> Value {
    b.binary("xor", x, &ones(x))
}

/// A run of bits, in the type of the integers that it is part of.
struct Field {
    offset: Value,
    /// The bits that lie outside it.
    spare: Value,
    /// Whether it has any. Otherwise a shift by `spare` has no result.
    exists: Value,
}

impl Field {
    fn of(b: &Body, base: &Value, offset: &Value, count: &Value) -> Result<Field> {
        let spread = |x| b.splat(&b.resize(x, base.ty.scalar(), false), base.ty.lanes());
        let spare =
            b.binary("sub", &Value::from_bits(&base.ty, base.ty.bits().into()), &spread(count)?);
        Ok(Field { offset: spread(offset)?, spare, exists: b.is_nonzero(count) })
    }
}
