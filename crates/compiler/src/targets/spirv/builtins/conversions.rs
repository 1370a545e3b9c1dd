//! The `convert_` functions, but for those from floating point to an integer. The generator confuses
//! the signs of integers, and knows no `convert_double` or `convert_half`.

use lanefold_ir::{Convert, mangling};
use lanefold_llvm::{Builder, CallingConvention, Function, Opcode, Type, Value};

/// Gives a declaration of one of them its body.
pub(super) fn define(function: Function) {
    let symbol = function.name();
    let Some((name, params)) = mangling::split(&symbol) else { return };
    let (Some(convert), &[value]) = (Convert::named(name), &function.params()[..]) else {
        return;
    };
    let ty = function.value_type().return_type();
    let is_number = |ty: Type| ty.scalar().is_scalar() && ty.scalar().address_space().is_none();
    let fits = is_number(ty) && is_number(value.ty()) && ty.lanes().1 == value.ty().lanes().1;
    if !function.is_declaration() || !fits || (is_integer(ty) && !is_integer(value.ty())) {
        return;
    }
    function.set_metadata("dbg", None);
    let b = Builder::at_end(function.append_block("entry"));
    let is_signed = !params.ends_with(['h', 't', 'j', 'm']);
    let (opcode, instruction) = match is_integer(value.ty()) {
        true if is_signed => (Opcode::SIToFP, "ConvertSToF"),
        true => (Opcode::UIToFP, "ConvertUToF"),
        false if ty.bits() < value.ty().bits() => (Opcode::FPTrunc, "FConvert"),
        false => (Opcode::FPExt, "FConvert"),
    };
    b.ret(Some(if is_integer(ty) && convert.saturates {
        b.resize(clamp(&b, value, is_signed, ty, !convert.is_to_unsigned), ty, is_signed)
    } else if ty == value.ty() {
        value
    } else if is_integer(ty) {
        b.resize(value, ty, is_signed)
    } else if convert.is_directed && opcode != Opcode::FPExt {
        let name = format!("__spirv_{instruction}_R{}", convert.suffix);
        call(&b, &mangling::join(&name, params), function.value_type(), value)
    } else {
        b.cast(opcode, value, ty)
    }));
}

fn is_integer(ty: Type) -> bool {
    ty.scalar().int_bits().is_some()
}

/// The nearest value, in its own type, that `target` can hold.
fn clamp<'m>(
    b: &Builder<'m>,
    mut value: Value<'m>,
    is_signed: bool,
    target: Type,
    target_is_signed: bool,
) -> Value<'m> {
    let range = |ty: Type, is_signed: bool| {
        let count = 1i128 << (ty.scalar().bits().min(64) - u64::from(is_signed));
        (if is_signed { -count } else { 0 }, count - 1)
    };
    let ty = value.ty();
    let (own, wanted) = (range(ty, is_signed), range(target, target_is_signed));
    if own.0 < wanted.0 {
        value = b.intrinsic("llvm.smax", ty, &[value, ty.const_int(wanted.0 as i64)]).value();
    }
    if own.1 > wanted.1 {
        let minimum = if is_signed { "llvm.smin" } else { "llvm.umin" };
        value = b.intrinsic(minimum, ty, &[value, ty.const_int(wanted.1 as i64)]).value();
    }
    value
}

fn call<'m>(b: &Builder<'m>, symbol: &str, ty: Type<'m>, value: Value<'m>) -> Value<'m> {
    let callee = b.module().declare(symbol, ty);
    callee.set_calling_convention(CallingConvention::SPIR_FUNC);
    b.call(callee, &[value]).value()
}
