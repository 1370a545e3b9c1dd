//! Conversions of floating-point numbers to integers, with the results that GPUs give where C gives none.
//!
//! | | Out of range | NaN |
//! |---|---|---|
//! | NVIDIA | The nearest integer | 0, but only the highest bit from a double or to 64 bits |
//! | AMD | The nearest integer | 0 |
//!
//! Both vendors' compilers reach a `char` or a `short` by truncating 32 bits.

mod wide;

use lanefold_llvm::{Builder, Inst, Module, Opcode, Type, Value};

pub(crate) use self::wide::expand_wide;

/// Whose results the conversions of a source have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convention {
    Amd,
    Nvidia,
    /// NVIDIA's, on its own GPUs.
    PtxInstructions,
}

/// Settles the conversions of clang's IR, in which casts are saturating intrinsics.
pub(crate) fn follow(module: &Module, convention: Convention) {
    for inst in module.insts() {
        if let Some(conversion) = FloatToInt::saturating(inst).or_else(|| after_rounding(inst))
            && conversion.fits_registers()
        {
            inst.replace_with(conversion.emit(&Builder::before(inst), 32, convention));
        }
    }
    expand_wide(module);
}

/// Gives plain conversions the results of the PTX that they would become, which has one to 16 bits.
pub(crate) fn saturate_as_ptx(module: &Module) {
    for inst in module.insts() {
        if let Some(conversion) = FloatToInt::plain(inst).filter(FloatToInt::fits_registers) {
            inst.replace_with(conversion.emit(&Builder::before(inst), 16, Convention::Nvidia));
        }
    }
}

/// AMD's instructions for 32 bits saturate, but its code generator would add comparisons to them. This
/// must follow the optimiser, to which a plain conversion that overflows has no value.
pub(crate) fn leave_clamping_to_amd(module: &Module) {
    for inst in module.insts() {
        if let Some(FloatToInt { x, to, is_signed }) = FloatToInt::saturating(inst)
            && !x.is_constant()
            && to.scalar().bits() == 32
            && matches!(x.ty().scalar().bits(), 32 | 64)
        {
            let opcode = if is_signed { Opcode::FPToSI } else { Opcode::FPToUI };
            inst.replace_with(Builder::before(inst).cast(opcode, x, to));
        }
    }
}

/// `std::lrint` and the like are intrinsics that would call the C library. This adds their rounding.
fn after_rounding(call: Inst) -> Option<FloatToInt> {
    let rounding = match call.intrinsic_name()?.as_str() {
        "llvm.lrint" | "llvm.llrint" => "llvm.rint",
        "llvm.lround" | "llvm.llround" => "llvm.round",
        _ => return None,
    };
    let x = call.operand(0);
    let whole = Builder::before(call).intrinsic(rounding, x.ty(), &[x]).value();
    Some(FloatToInt { x: whole, to: call.ty(), is_signed: true })
}

struct FloatToInt<'m> {
    x: Value<'m>,
    to: Type<'m>,
    is_signed: bool,
}

impl<'m> FloatToInt<'m> {
    fn plain(inst: Inst<'m>) -> Option<Self> {
        let is_signed = inst.opcode() == Opcode::FPToSI;
        (is_signed || inst.opcode() == Opcode::FPToUI).then(|| Self::of(inst, is_signed))
    }

    fn saturating(inst: Inst<'m>) -> Option<Self> {
        match inst.intrinsic_name()?.as_str() {
            "llvm.fptosi.sat" => Some(Self::of(inst, true)),
            "llvm.fptoui.sat" => Some(Self::of(inst, false)),
            _ => None,
        }
    }

    fn of(inst: Inst<'m>, is_signed: bool) -> Self {
        FloatToInt { x: inst.operand(0), to: inst.ty(), is_signed }
    }

    fn fits_registers(&self) -> bool {
        [self.x.ty(), self.to].iter().all(|ty| ty.scalar().bits() <= 64)
    }

    /// Saturates at no fewer than `least_bits`, and truncates.
    fn emit(&self, b: &Builder<'m>, least_bits: u32, convention: Convention) -> Value<'m> {
        let module = b.module();
        let is_double = self.x.ty().scalar().bits() == 64;
        let real = if is_double { module.f64_type() } else { module.f32_type() };
        let x = b.cast(Opcode::FPExt, self.x, self.to.with_scalar(real));
        let bits = (self.to.scalar().bits() as u32).next_power_of_two().max(least_bits);
        let ty = self.to.with_scalar(module.int_type(bits));
        let whole = if convention == Convention::PtxInstructions && ty.is_scalar() {
            let from = if is_double { "d" } else { "f" };
            let sign = if self.is_signed { "" } else { "u" };
            let to = if bits == 64 { "ll" } else { "i" };
            b.intrinsic(&format!("llvm.nvvm.{from}2{sign}{to}.rz"), ty, &[x]).value()
        } else {
            let name = if self.is_signed { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
            let nearest = b.intrinsic(name, ty, &[x]).value();
            match convention != Convention::Amd && (is_double || bits == 64) {
                true => b.select(b.is_at_least(x, x), nearest, highest_bit(b, ty)),
                false => nearest,
            }
        };
        b.resize(whole, self.to, false)
    }
}

fn highest_bit<'m>(b: &Builder<'m>, ty: Type<'m>) -> Value<'m> {
    b.shl(ty.const_int(1), ty.const_int(ty.scalar().bits() as i64 - 1))
}
