//! Conversions between floating-point numbers and integers of more than 64 bits, as arithmetic with no
//! branch. The code generator would call a run-time library, which a GPU lacks.

use lanefold_llvm::{Builder, IntPredicate, Module, Opcode, Type, Value};

use super::{FloatToInt, highest_bit};

/// Of a double.
const FRACTION_BITS: i64 = 52;
const BIAS: i64 = 1023;

pub(crate) fn expand_wide(module: &Module) {
    let is_wide = |ty: Type| ty.scalar().bits() > 64;
    for inst in module.insts() {
        if let Some(conversion) = FloatToInt::plain(inst).or_else(|| FloatToInt::saturating(inst)) {
            if is_wide(conversion.to) && !is_wide(conversion.x.ty()) {
                inst.replace_with(to_integer(&Builder::before(inst), &conversion));
            }
        } else if matches!(inst.opcode(), Opcode::SIToFP | Opcode::UIToFP)
            && is_wide(inst.operand(0).ty())
            && !is_wide(inst.ty())
        {
            let (b, is_signed) = (Builder::before(inst), inst.opcode() == Opcode::SIToFP);
            inst.replace_with(to_real(&b, inst.operand(0), inst.ty(), is_signed));
        }
    }
}

/// Rounds the leading 64 bits, of which the last tells whether any other is set, and scales them.
fn to_real<'m>(b: &Builder<'m>, n: Value<'m>, to: Type<'m>, is_signed: bool) -> Value<'m> {
    let (module, wide) = (b.module(), n.ty());
    let [word, double] = [module.int_type(64), module.f64_type()].map(|it| to.with_scalar(it));
    let below_zero = if is_signed { IntPredicate::Slt } else { IntPredicate::Ult };
    let is_negative = b.icmp(below_zero, n, wide.zero());
    let size = b.select(is_negative, b.sub(wide.zero(), n), n);

    let zeros = b.intrinsic("llvm.ctlz", wide, &[size, module.const_bool(false)]).value();
    let spare = word.const_int(wide.scalar().bits() as i64 - 64);
    let shift = b.intrinsic("llvm.usub.sat", word, &[spare, b.resize(zeros, word, false)]).value();
    let wide_shift = b.resize(shift, wide, false);
    let leading = b.lshr(size, wide_shift);
    let is_inexact = b.icmp(IntPredicate::Ne, b.shl(leading, wide_shift), size);
    let sticky = b.or(b.resize(leading, word, false), b.resize(is_inexact, word, false));
    let rounded = b.cast(Opcode::FPExt, b.cast(Opcode::UIToFP, sticky, to), double);

    // With the greatest exponent the product overflows, as it would with any greater one.
    let exponent = b.intrinsic("llvm.umin", word, &[shift, word.const_int(BIAS)]).value();
    let power = b.shl(b.add(exponent, word.const_int(BIAS)), word.const_int(FRACTION_BITS));
    let scaled = b.binary(Opcode::FMul, rounded, b.bitcast(power, double));
    // The product is exact, so narrowing it rounds no second time.
    b.cast(Opcode::FPTrunc, b.select(is_negative, b.fneg(scaled), scaled), to)
}

/// Shifts the significand into place. The result saturates, and is 0 for NaN.
fn to_integer<'m>(b: &Builder<'m>, &FloatToInt { x, to, is_signed }: &FloatToInt<'m>) -> Value<'m> {
    let module = b.module();
    let [word, double] = [module.int_type(64), module.f64_type()].map(|it| to.with_scalar(it));
    let x = b.cast(Opcode::FPExt, x, double);
    let size = b.intrinsic("llvm.fabs", double, &[x]).value();
    let (bits, unit) = (b.bitcast(size, word), word.const_int(1 << FRACTION_BITS));
    let significand = b.or(b.and(bits, b.sub(unit, word.const_int(1))), unit);
    let exponent = b.lshr(bits, word.const_int(FRACTION_BITS));
    let point = word.const_int(BIAS + FRACTION_BITS);
    let [left, right] = [[exponent, point], [point, exponent]]
        .map(|pair| b.intrinsic("llvm.usub.sat", word, &pair).value());
    let whole = b.shl(b.resize(b.lshr(significand, right), to, false), b.resize(left, to, false));

    // A shift that goes too far is never selected.
    let is_negative = b.is_greater(double.zero(), x);
    let signed = b.select(is_negative, b.sub(to.zero(), whole), whole);
    let least = if is_signed { highest_bit(b, to) } else { to.zero() };
    let limit = double.const_float(2f64.powi(to.scalar().bits() as i32 - i32::from(is_signed)));
    let bound = b.select(is_negative, least, b.not(least));
    let clamped = b.select(b.is_at_least(size, limit), bound, signed);
    let counts = b.is_at_least(if is_signed { size } else { x }, double.const_float(1.0));
    b.select(counts, clamped, to.zero())
}
