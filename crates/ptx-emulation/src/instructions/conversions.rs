//! Conversions between numbers.

use lanefold_llvm::{Opcode, Value};

use super::{Table, floats};
use crate::library;
use crate::operation::{Operation, require};
use crate::refusal::{Refusal, Result};
use crate::types::{Kind, PtxType};

pub const TABLE: Table = &[("cvt", convert)];

const TO_WHOLE: [(&str, &str); 4] =
    [("rni", "rint"), ("rzi", "trunc"), ("rmi", "floor"), ("rpi", "ceil")];

fn convert(op: &Operation) -> Result<()> {
    let (to, from) = (op.ty()?, op.ty()?);
    require(!from.is_pair && [to, from].iter().all(|ty| matches!(ty.bits, 8..=64)))?;
    let modifiers = Modifiers {
        to_whole: if from.is_float() { op.take_from(&TO_WHOLE) } else { None },
        direction: if op.take("rn") { None } else { op.take_from(&floats::DIRECTIONS) },
        flushes: op.take("ftz"),
        saturates: op.take("sat"),
    };
    let number = |index| modifiers.apply(op, op.source(index, from)?, from, to.with_bits(to.bits));
    // The first source becomes the upper half.
    op.set(to, if to.is_pair { op.pack(&[number(2)?, number(1)?]) } else { number(1)? })
}

struct Modifiers {
    to_whole: Option<&'static str>,
    direction: Option<&'static str>,
    flushes: bool,
    saturates: bool,
}

impl Modifiers {
    fn apply<'m>(
        &self,
        op: &Operation<'_, 'm>,
        x: Value<'m>,
        from: PtxType,
        to: PtxType,
    ) -> Result<Value<'m>> {
        let flush = |x, ty| {
            if self.flushes && ty == PtxType::F32 { floats::flush_subnormal(op, x) } else { x }
        };
        let mut x = at_least_word(op, flush(x, from), from);
        if let Some(rounding) = self.to_whole {
            x = op.intrinsic(rounding, &[x]);
        }
        let mode = self.direction.unwrap_or("rte");
        let real = match (from.is_float(), to.kind) {
            (_, Kind::BrainFloat) => {
                require(
                    x.ty() == op.ir(PtxType::F32)
                        && matches!(mode, "rte" | "rtz")
                        && !self.saturates,
                )?;
                return Ok(library::ptx(op.b, &format!("cvt.bf16.{mode}"), op.ir(to), &[x]));
            }
            (true, Kind::Float) => floats::narrow(op, x, to, mode),
            (false, Kind::Float) => floats::convert_number(op, x, from.is_signed(), to, mode),
            (true, _) => {
                return self.to_whole.map(|_| to_integer(op, x, to)).ok_or(Refusal::Unsupported);
            }
            (false, _) if self.saturates => {
                let wide = op.resize(x, from, 2 * from.bits.max(to.bits).max(32));
                return Ok(op.resize(op.saturate(wide, to), to, to.bits));
            }
            (false, _) => return Ok(op.resize(x, from, to.bits)),
        };
        let real = flush(real, to);
        Ok(if self.saturates { floats::within_unit(op, real) } else { real })
    }
}

/// The same number in 32 bits or more.
fn at_least_word<'m>(op: &Operation<'_, 'm>, x: Value<'m>, ty: PtxType) -> Value<'m> {
    let (b, float) = (op.b, op.ir(PtxType::F32));
    match ty.kind {
        _ if ty.bits >= 32 => x,
        Kind::Float => b.cast(Opcode::FPExt, x, float),
        Kind::BrainFloat => b.bitcast(op.pack(&[x.ty().zero(), x]), float),
        _ => op.resize(x, ty, 32),
    }
}

/// It saturates. A NaN gives 0, but only the highest bit from a double or to 64 bits.
fn to_integer<'m>(op: &Operation<'_, 'm>, x: Value<'m>, to: PtxType) -> Value<'m> {
    let (b, ty) = (op.b, op.ir(to));
    let name = if to.is_signed() { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
    let of_nan = if x.ty().bits() == 64 || to.bits == 64 { 1 << (to.bits - 1) } else { 0 };
    b.select(b.is_at_least(x, x), b.intrinsic(name, ty, &[x]).value(), ty.const_int(of_nan))
}
