//! Floating-point arithmetic. The approximate forms are as exact as the others.

use lanefold_ir::Patterns;
use lanefold_llvm::{Opcode, Value};

use super::Table;
use crate::library;
use crate::operation::{Operation, require};
use crate::refusal::Result;
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[
    ("add", |op| rounded(op, "add", |[x, y]| op.b.binary(Opcode::FAdd, x, y))),
    ("sub", |op| rounded(op, "sub", |[x, y]| op.b.binary(Opcode::FSub, x, y))),
    ("mul", |op| rounded(op, "mul", |[x, y]| op.b.binary(Opcode::FMul, x, y))),
    ("div", |op| rounded(op, "div", |[x, y]| op.b.binary(Opcode::FDiv, x, y))),
    ("fma", fused),
    ("mad", fused),
    ("rcp", |op| rounded(op, "rcp", |[x]| reciprocal(op, x))),
    ("sqrt", |op| rounded(op, "sqrt", |[x]| op.intrinsic("sqrt", &[x]))),
    ("rsqrt", |op| approximate(op, "rsqrt")),
    ("sin", |op| approximate(op, "sin")),
    ("cos", |op| approximate(op, "cos")),
    ("ex2", |op| approximate(op, "exp2")),
    ("lg2", |op| approximate(op, "log2")),
    ("tanh", |op| approximate(op, "tanh")),
    ("abs", |op| each_number(op, |[x]| op.intrinsic("fabs", &[x]))),
    ("neg", |op| each_number(op, |[x]| op.b.fneg(x))),
    ("copysign", |op| each_number(op, |[sign, x]| op.intrinsic("copysign", &[x, sign]))),
    ("min", |op| extreme(op, "minimum")),
    ("max", |op| extreme(op, "maximum")),
];

/// PTX's directed roundings, with OpenCL's names for them.
pub const DIRECTIONS: [(&str, &str); 3] = [("rz", "rtz"), ("rp", "rtp"), ("rm", "rtn")];

/// `name` is the library's for the operation with directed rounding.
fn rounded<'m, const COUNT: usize>(
    op: &Operation<'_, 'm>,
    name: &str,
    to_nearest: impl Fn([Value<'m>; COUNT]) -> Value<'m>,
) -> Result<()> {
    let has_halves = op.instruction.modifiers().any(|it| it.starts_with("f16"));
    if !has_halves && let Some(direction) = op.take_from(&DIRECTIONS) {
        let name = format!("{name}_{direction}");
        return each_number::<COUNT>(op, |args| {
            library::opencl(op.b, &name, args[0].ty(), &args, true)
        });
    }
    op.take_any(&["rn", "approx", "full"]);
    each_number(op, to_nearest)
}

fn fused(op: &Operation) -> Result<()> {
    rounded::<3>(op, "fma", |args| library::opencl(op.b, "fma", args[0].ty(), &args, true))
}

fn reciprocal<'m>(op: &Operation<'_, 'm>, x: Value<'m>) -> Value<'m> {
    op.b.binary(Opcode::FDiv, x.ty().const_float(1.0), x)
}

fn approximate(op: &Operation, name: &str) -> Result<()> {
    op.choice(&["approx"])?;
    each_number(op, |[x]| library::opencl(op.b, name, x.ty(), &[x], true))
}

fn extreme(op: &Operation, name: &str) -> Result<()> {
    let name = if op.take("NaN") { name.into() } else { format!("{name}num") };
    each_number::<2>(op, |args| op.intrinsic(&name, &args))
}

/// Applies a function to a number or to both of a pair, and follows `.ftz` and `.sat`.
fn each_number<'m, const COUNT: usize>(
    op: &Operation<'_, 'm>,
    function: impl Fn([Value<'m>; COUNT]) -> Value<'m>,
) -> Result<()> {
    let (b, ty) = (op.b, op.ty()?);
    require(ty.kind == Kind::Float)?;
    let (flushes, saturates, number) = (op.take("ftz"), op.take("sat"), ty.with_bits(ty.bits));
    let flush = |x| if flushes { flush_subnormal(op, x) } else { x };
    // Rounding twice is harmless with so many more bits, which for a fused operation takes a double.
    let working = if ty.bits == 16 { ty.with_bits(if COUNT == 3 { 64 } else { 32 }) } else { ty };
    let sources = op.sources::<COUNT>(ty)?.map(|source| b.scalars(source));
    let mut results = (0..sources[0].len()).map(|at| {
        let args =
            sources.each_ref().map(|it| b.cast(Opcode::FPExt, flush(it[at]), op.ir(working)));
        let result = flush(narrow(op, function(args), number, "rte"));
        if saturates { within_unit(op, result) } else { result }
    });
    op.set(ty, b.assemble(op.ir(ty), &mut results))
}

/// Rounds a float or a double to a type that is no wider, in one of OpenCL's modes.
pub fn narrow<'m>(op: &Operation<'_, 'm>, x: Value<'m>, to: PtxType, mode: &str) -> Value<'m> {
    if x.ty() == op.ir(to) { x } else { convert_number(op, x, true, to, mode) }
}

pub fn convert_number<'m>(
    op: &Operation<'_, 'm>,
    x: Value<'m>,
    is_signed: bool,
    to: PtxType,
    mode: &str,
) -> Value<'m> {
    let name = match to.bits {
        16 => "half",
        32 => "float",
        _ => "double",
    };
    library::opencl(op.b, &format!("convert_{name}_{mode}"), op.ir(to), &[x], is_signed)
}

pub fn flush_subnormal<'m>(op: &Operation<'_, 'm>, x: Value<'m>) -> Value<'m> {
    let least_normal = x.ty().const_float(match x.ty().bits() {
        16 => 2f64.powi(-14),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    });
    let is_tiny = op.b.is_greater(least_normal, op.intrinsic("fabs", &[x]));
    op.b.select(is_tiny, op.intrinsic("copysign", &[x.ty().zero(), x]), x)
}

/// NaN becomes 0.
pub fn within_unit<'m>(op: &Operation<'_, 'm>, x: Value<'m>) -> Value<'m> {
    let (b, zero, one) = (op.b, x.ty().zero(), x.ty().const_float(1.0));
    b.select(b.is_greater(x, zero), b.select(b.is_greater(x, one), one, x), zero)
}
