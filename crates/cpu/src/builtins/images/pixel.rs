//! Loads and stores pixels, with OpenCL's conversions.
//!
//! In between, a channel is an `i32` if its type is an integer type and a `float` if not. Narrow
//! channels move as whole words, so that a row of pixels is a plain vector and needs no shuffle.

use lanefold_abi::images::{ChannelType, Component, Format};
use lanefold_llvm::Opcode::{self, FAdd, FMul, FPExt, FPToSI, FPTrunc, SIToFP};
use lanefold_llvm::{Builder, Module, Type, TypeKind, Value};

use super::bind::assemble;

const WORD_BYTES: usize = 4;
const SRGB_TABLE: &str = "lanefold.srgb";

/// The channels of the pixel at an address, in the order of memory.
pub(super) fn load<'m>(b: &Builder<'m>, format: Format, address: Value<'m>) -> Vec<Value<'m>> {
    let (module, words) = (b.module(), words(b.module(), format));
    let pixel = b.load(words, address);
    pixel.set_alignment(1);
    let (pixel, bytes) = (pixel.value(), format.channel.size());
    let channel = |(index, &component): (usize, &usize)| {
        let word = match words.is_scalar() {
            true => pixel,
            false => {
                b.extract_element(pixel, module.const_i32((index * bytes / WORD_BYTES) as i64))
            }
        };
        if bytes == WORD_BYTES {
            return word;
        }
        let shifted = b.binary(Opcode::LShr, word, word.ty().const_int(shift(index, bytes)));
        let stored = b.resize(shifted, module.int_type(8 * bytes as u32), false);
        decode(b, format.channel, stored, format.order.is_srgb(component))
    };
    format.order.stored().iter().enumerate().map(channel).collect()
}

/// Red, green, blue and alpha, as values of type `element`.
pub(super) fn colour<'m>(
    b: &Builder<'m>,
    format: Format,
    channels: &[Value<'m>],
    element: Type<'m>,
) -> [Value<'m>; 4] {
    let is_float = element.kind() == TypeKind::Float;
    format.order.components().map(|component| match component {
        Component::Zero => element.zero(),
        Component::One if is_float => element.const_float(1.0),
        Component::One => element.const_int(1),
        // A read of the wrong kind is undefined, and gives the bits.
        Component::Channel(at) if is_float => {
            b.cast(FPTrunc, b.bitcast(channels[at], b.module().f32_type()), element)
        }
        Component::Channel(at) => b.bitcast(channels[at], element),
    })
}

/// Writes a colour, of which a depth has only the first component.
pub(super) fn store<'m>(b: &Builder<'m>, format: Format, address: Value<'m>, colour: &[Value<'m>]) {
    let (module, words) = (b.module(), words(b.module(), format));
    let (word, bytes) = (words.scalar(), format.channel.size());
    let channel = |&component: &usize| {
        let mut value = *colour.get(component).unwrap_or(&colour[0]);
        if value.ty().kind() == TypeKind::Float {
            value = b.cast(FPExt, value, module.f32_type());
        }
        encode(b, format.channel, value, format.order.is_srgb(component))
    };
    let channels: Vec<_> = format.order.stored().iter().map(channel).collect();
    let pack = |channels: &[Value<'m>]| match channels {
        [whole] => *whole,
        _ => channels.iter().enumerate().fold(word.zero(), |packed, (index, &channel)| {
            let placed = b.shl(b.resize(channel, word, false), word.const_int(shift(index, bytes)));
            b.or(placed, packed)
        }),
    };
    let packed: Vec<_> = channels.chunks(WORD_BYTES / bytes).map(pack).collect();
    b.store(assemble(b, words, &packed), address).set_alignment(1);
}

/// The type that a pixel is moved as.
fn words(module: &Module, format: Format) -> Type<'_> {
    let word = match format.channel {
        ChannelType::Float => module.f32_type(),
        _ => module.int_type(8 * format.size().min(WORD_BYTES) as u32),
    };
    match format.size() / WORD_BYTES {
        0 | 1 => word,
        count => word.vector(count as u32),
    }
}

/// The lowest bit of a channel within its word.
fn shift(channel: usize, bytes: usize) -> i64 {
    8 * (channel * bytes % WORD_BYTES) as i64
}

/// For a channel of 8 or 16 bits.
fn decode<'m>(b: &Builder<'m>, ty: ChannelType, stored: Value<'m>, is_srgb: bool) -> Value<'m> {
    let (module, float) = (b.module(), b.module().f32_type());
    if ty == ChannelType::Half {
        return b.cast(FPExt, b.bitcast(stored, module.f16_type()), float);
    }
    let whole = b.resize(stored, module.int_type(32), ty.is_signed());
    if ty.is_integer() {
        return whole;
    }
    if is_srgb {
        return b.load(float, b.gep(float, srgb_table(module), &[whole])).value();
    }
    // Each greatest value times its rounded reciprocal is exactly 1.
    let unit = float.const_float(1.0 / ty.limits()[1] as f64);
    let scaled = b.binary(FMul, b.cast(SIToFP, whole, float), unit);
    if ty.is_signed() { at_least(b, scaled, -1.0) } else { scaled }
}

/// `value` has 32 bits, which a write of the wrong kind passes on as they are.
fn encode<'m>(b: &Builder<'m>, ty: ChannelType, value: Value<'m>, is_srgb: bool) -> Value<'m> {
    let module = b.module();
    let (int, float) = (module.int_type(32), module.f32_type());
    let (stored, [least, greatest]) = (module.int_type(8 * ty.size() as u32), ty.limits());
    let limit = |name, x, bound| b.intrinsic(name, int, &[x, int.const_int(bound)]).value();
    let value = b.bitcast(value, if ty.is_integer() { int } else { float });
    let whole = match ty {
        ChannelType::Float | ChannelType::Signed32 | ChannelType::Unsigned32 => return value,
        ChannelType::Half => return b.bitcast(b.cast(FPTrunc, value, module.f16_type()), stored),
        ChannelType::Signed8 | ChannelType::Signed16 => {
            limit("llvm.smin", limit("llvm.smax", value, least), greatest)
        }
        ChannelType::Unsigned8 | ChannelType::Unsigned16 => limit("llvm.umin", value, greatest),
        ChannelType::Snorm8 | ChannelType::Snorm16 | ChannelType::Unorm8 | ChannelType::Unorm16 => {
            let value = match ty.is_signed() {
                true => b.select(b.is_at_least(value, value), value, float.zero()),
                false if is_srgb => to_srgb(b, value),
                false => value,
            };
            let scaled = b.binary(FMul, value, float.const_float(greatest as f64));
            let within = clamp_float(b, scaled, [least as f64, greatest as f64]);
            b.cast(FPToSI, b.intrinsic("llvm.rint", float, &[within]).value(), int)
        }
    };
    b.resize(whole, stored, false)
}

/// NaN becomes the lower bound.
pub(super) fn clamp_float<'m>(b: &Builder<'m>, x: Value<'m>, [low, high]: [f64; 2]) -> Value<'m> {
    let (x, high) = (at_least(b, x, low), x.ty().const_float(high));
    b.select(b.is_greater(high, x), x, high)
}

/// Phrased so that it is one instruction on x86.
fn at_least<'m>(b: &Builder<'m>, x: Value<'m>, low: f64) -> Value<'m> {
    let low = x.ty().const_float(low);
    b.select(b.is_greater(x, low), x, low)
}

/// The linear value of each byte on the sRGB curve.
fn srgb_table(module: &Module) -> Value<'_> {
    let define = || {
        let linear = |byte: u8| match f64::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        };
        let float = module.f32_type();
        let entries: Vec<_> = (0..=u8::MAX).map(|byte| float.const_float(linear(byte))).collect();
        let table = module.add_variable(SRGB_TABLE, float.array(entries.len() as u64), 0);
        table.set_initializer(Some(table.value_type().const_aggregate(&entries)));
        table.set_read_only();
        table.internalize();
        table
    };
    module.variable(SRGB_TABLE).unwrap_or_else(define).value()
}

/// The power 1/2.4 is the cube root of the power 5/4. Newton's method finds that from the power 3/8,
/// which is less than a third too large.
fn to_srgb<'m>(b: &Builder<'m>, linear: Value<'m>) -> Value<'m> {
    let number = |value| linear.ty().const_float(value);
    let root = |x| b.intrinsic("llvm.sqrt", linear.ty(), &[x]).value();
    let times = |x, y| b.binary(FMul, x, y);
    let x = clamp_float(b, linear, [0.0, 1.0]);
    let fourth = root(root(x));
    let cube = times(x, fourth);
    let power = (0..3).fold(times(fourth, root(fourth)), |y, _| {
        let sum = b.binary(FAdd, b.binary(FAdd, y, y), b.binary(Opcode::FDiv, cube, times(y, y)));
        times(sum, number(1.0 / 3.0))
    });
    let light = b.binary(FAdd, times(power, number(1.055)), number(-0.055));
    b.select(b.is_at_least(x, number(0.003_130_8)), light, times(x, number(12.92)))
}
