//! OpenCL's numbers as text and as little-endian bytes.

use half::f16;
use lanefold_abi::Number;

/// With `any_sign`, an integer may be signed or unsigned, as in LLVM IR.
pub fn parse(number: Number, text: &str, any_sign: bool) -> Result<Vec<u8>, String> {
    let mut bytes = vec![0; number.size()];
    let too_large = || format!("{text} is out of the range of {number}");
    if number.is_float() {
        let unsuffixed = text.strip_suffix(['f', 'F']);
        let digits = unsuffixed.filter(|rest| !rest.ends_with(['n', 'N'])).unwrap_or(text);
        // Rounding to a double first could round twice.
        let value = match number {
            Number::Float => digits.parse::<f32>().map(f64::from),
            _ => digits.parse(),
        };
        store_float(number, value.map_err(|_| format!("'{text}' is not a number"))?, &mut bytes);
        let overflows =
            load_float(number, &bytes).is_infinite() && !text.to_lowercase().contains("inf");
        return if overflows { Err(too_large()) } else { Ok(bytes) };
    }
    let value = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let value = value.map_err(|_| format!("'{text}' is not an integer"))?;
    let half = 1i128 << (8 * number.size() - 1);
    let least = if number.is_unsigned() { 0 } else { -half };
    if !(least..if number.is_unsigned() || any_sign { 2 * half } else { half }).contains(&value) {
        return Err(too_large());
    }
    store_bits(value as u64, &mut bytes);
    Ok(bytes)
}

/// The shortest text that reads back as the same number.
pub fn show(number: Number, bytes: &[u8]) -> String {
    let unused = 64 - 8 * bytes.len();
    match number {
        Number::Double => format!("{:?}", load_float(number, bytes)),
        _ if number.is_float() => format!("{:?}", load_float(number, bytes) as f32),
        _ if number.is_unsigned() => load_bits(bytes).to_string(),
        _ => ((load_bits(bytes) as i64) << unused >> unused).to_string(),
    }
}

/// An integer that is too large wraps.
pub fn store_index(number: Number, index: usize, slot: &mut [u8]) {
    if number.is_float() {
        store_float(number, index as f64, slot)
    } else {
        store_bits(index as u64, slot)
    }
}

/// A float from 0 to 1, or any integer of the type.
pub fn store_random(number: Number, random: &mut fastrand::Rng, slot: &mut [u8]) {
    match number {
        Number::Double => store_float(number, random.f64(), slot),
        _ if number.is_float() => store_float(number, random.f32().into(), slot),
        _ => store_bits(random.u64(..), slot),
    }
}

/// Rounds the value to a floating-point type.
pub fn store_float(number: Number, value: f64, slot: &mut [u8]) {
    let bits = match number {
        Number::Half => f16::from_f64(value).to_bits().into(),
        Number::Float => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    store_bits(bits, slot);
}

fn load_float(number: Number, bytes: &[u8]) -> f64 {
    match number {
        Number::Half => f16::from_bits(load_bits(bytes) as u16).into(),
        Number::Float => f32::from_bits(load_bits(bytes) as u32).into(),
        _ => f64::from_bits(load_bits(bytes)),
    }
}

fn store_bits(bits: u64, slot: &mut [u8]) {
    slot.copy_from_slice(&bits.to_le_bytes()[..slot.len()]);
}

pub(crate) fn load_bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
