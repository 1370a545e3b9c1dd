//! Conversions of numbers, and casts of pointers.

use spirv::{Decoration, FPRoundingMode, Op, StorageClass};

use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, invalid};
use crate::types::{Kind, Type};
use crate::value::Value;

/// How far the memory semantics for local and global memory lie from the flags of a fence.
const FENCE_SHIFT: u32 = 8;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    use Op::*;
    Ok(Some(match inst.op {
        ConvertFToU | ConvertUToF | UConvert => convert(b, inst, false, false)?,
        ConvertFToS | ConvertSToF | SConvert | FConvert => convert(b, inst, true, true)?,
        SatConvertSToU => convert(b, inst, true, false)?,
        SatConvertUToS => convert(b, inst, false, true)?,
        ConvertPtrToU
        | ConvertUToPtr
        | PtrCastToGeneric
        | GenericCastToPtr
        | PtrCastToCrossWorkgroupINTEL
        | CrossWorkgroupCastToPtrINTEL => {
            let [x] = b.operands(inst)?;
            b.reinterpret(&x, &b.result_type(inst)?)
        }
        Bitcast => {
            let ([x], ty) = (b.operands(inst)?, b.result_type(inst)?);
            // A pointer becomes a vector by way of an integer.
            match x.ty.space().is_some() == ty.space().is_some() {
                true => b.reinterpret(&x, &ty),
                false => b.reinterpret(&b.reinterpret(&x, &Type::int(64)), &ty),
            }
        }
        GenericCastToPtrExplicit => {
            let ([pointer], ty) = (b.operands(inst)?, b.result_type(inst)?);
            let name = match ty.class()? {
                StorageClass::Workgroup => "__to_local",
                StorageClass::Function => "__to_private",
                _ => "__to_global",
            };
            let home = Type::pointer(b.globals.settings.target.home(ty.class()?)?);
            b.reinterpret(&b.call_symbol(name, &home, &[pointer]), &ty)
        }
        GenericPtrMemSemantics => {
            let [pointer] = b.operands(inst)?;
            let flags =
                b.call("get_fence", &Type::int(32), &[pointer.pointing_to(&Type::void())])?;
            b.binary("shl", &flags, &Value::int(FENCE_SHIFT))
        }
        QuantizeToF16 => {
            let [x] = b.operands(inst)?;
            let half = b.cast("fptrunc", &x, &x.ty.with_scalar(&Type::leaf(Kind::Float(16))));
            let rounded = b.cast("fpext", &half, &x.ty);
            // What would be subnormal as a half becomes zero.
            let least = Value::from_bits(&x.ty, half::f16::MIN_POSITIVE.to_f32().to_bits().into());
            let is_tiny = b.compare("fcmp olt", &b.intrinsic("fabs", &x.ty, &[&rounded]), &least);
            b.select(&is_tiny, &Value::zero(&x.ty), &rounded)
        }
        _ => return Ok(None),
    }))
}

/// What the names of OpenCL C end in for a rounding mode.
pub fn rounding_suffix(mode: u32) -> Result<&'static str> {
    Ok(
        match FPRoundingMode::from_u32(mode).ok_or_else(|| invalid("a rounding mode is unknown"))? {
            FPRoundingMode::RTE => "_rte",
            FPRoundingMode::RTZ => "_rtz",
            FPRoundingMode::RTP => "_rtp",
            FPRoundingMode::RTN => "_rtn",
        },
    )
}

fn convert(b: &Body, inst: Instruction, from_signed: bool, to_signed: bool) -> Result<Value> {
    let ([x], ty, id) = (b.operands(inst)?, b.result_type(inst)?, inst.word(1)?);
    let notes = &b.globals.annotations;
    let saturates =
        ty.is_int() && (from_signed != to_signed || notes.has(id, Decoration::SaturatedConversion));
    let rounding =
        notes.operand(id, Decoration::FPRoundingMode).map(rounding_suffix).transpose()?;
    if saturates || rounding.is_some() {
        let to = ty.c_name(to_signed).ok_or_else(|| invalid("numbers are needed"))?;
        let (saturation, rounding) =
            (if saturates { "_sat" } else { "" }, rounding.unwrap_or_default());
        return b.call(
            &format!("convert_{to}{saturation}{rounding}"),
            &ty,
            &[x.with_sign(from_signed)],
        );
    }
    Ok(match (x.ty.is_float(), ty.is_float()) {
        (false, false) => b.resize(&x, &ty, from_signed),
        (false, true) => b.cast(if from_signed { "sitofp" } else { "uitofp" }, &x, &ty),
        (true, false) => b.cast(if to_signed { "fptosi" } else { "fptoui" }, &x, &ty),
        (true, true) if x.ty == ty => x,
        (true, true) => b.cast(if x.ty.bits() < ty.bits() { "fpext" } else { "fptrunc" }, &x, &ty),
    })
}
