//! OpenCL's scalars and vectors, and the conversions between them.

use std::cmp::Ordering;
use std::fmt;

/// An integer's value, or a float's bits once it is widened to a double.
pub type Number = i128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    pub lanes: usize,
}

pub const CHAR: Type = Type { bits: 8, ..INT };
pub const UCHAR: Type = Type { bits: 8, ..UINT };
pub const SHORT: Type = Type { bits: 16, ..INT };
pub const USHORT: Type = Type { bits: 16, ..UINT };
pub const INT: Type = Type { kind: Kind::Signed, bits: 32, lanes: 1 };
pub const UINT: Type = Type { kind: Kind::Unsigned, ..INT };
pub const LONG: Type = Type { bits: 64, ..INT };
pub const ULONG: Type = Type { bits: 64, ..UINT };
pub const FLOAT: Type = Type { kind: Kind::Float, ..INT };
pub const DOUBLE: Type = Type { bits: 64, ..FLOAT };

pub fn real(number: Number) -> f64 {
    f64::from_bits(number as u64)
}

impl Type {
    pub fn scalar(self) -> Type {
        Type { lanes: 1, ..self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Without the padding of a vector of three.
    pub fn size(self) -> usize {
        self.lanes * self.bits as usize / 8
    }

    pub fn wrap(self, integer: Number) -> Number {
        let least = self.least();
        (integer.wrapping_sub(least) & ((1 << self.bits) - 1)) + least
    }

    pub fn saturate(self, integer: Number) -> Number {
        integer.clamp(self.least(), self.least() + (1 << self.bits) - 1)
    }

    fn least(self) -> Number {
        if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 }
    }

    pub fn round(self, value: f64) -> Number {
        if self.bits == 32 { f64::from(value as f32) } else { value }.to_bits().into()
    }

    /// Floats saturate on their way to integers.
    pub fn convert(self, from: Type, number: Number) -> Number {
        match (from.is_float(), self.is_float()) {
            (false, false) => self.wrap(number),
            (false, true) if self.bits == 32 => self.round((number as f32).into()),
            (false, true) => self.round(number as f64),
            (true, false) => self.saturate(real(number) as Number),
            (true, true) => self.round(real(number)),
        }
    }

    pub fn compare(self, left: Number, right: Number) -> Option<Ordering> {
        if self.is_float() { real(left).partial_cmp(&real(right)) } else { Some(left.cmp(&right)) }
    }

    /// The bytes of one lane in memory.
    pub fn encode(self, number: Number) -> impl Iterator<Item = u8> {
        let is_single = self.scalar() == FLOAT;
        let bits = if is_single { (real(number) as f32).to_bits().into() } else { number };
        bits.to_le_bytes().into_iter().take(self.scalar().size())
    }

    /// The number at the start of some bytes. All NaNs read as one.
    pub fn decode(self, bytes: &[u8]) -> Number {
        let own = bytes[..self.scalar().size()].iter();
        let bits = own.rfold(0, |bits, &byte| bits << 8 | Number::from(byte));
        let value = match self.scalar() {
            FLOAT => f32::from_bits(bits as u32).into(),
            DOUBLE => real(bits),
            _ => return self.wrap(bits),
        };
        self.round(if value.is_nan() { f64::NAN } else { value })
    }

    /// A literal of the scalar type.
    pub fn spell(self, number: Number) -> String {
        match self.scalar() {
            ty if ty.is_float() => format!("({ty}){:?}", real(number)),
            UINT => format!("{number}u"),
            INT if number >= 0 => number.to_string(),
            ty if number.abs() < 1 << 31 => format!("({ty}){number}"),
            ty => format!("({ty}){number}ul"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.kind == Kind::Unsigned { "u" } else { "" };
        let name = match (self.is_float(), self.bits) {
            (true, 32) => "float",
            (true, _) => "double",
            (_, 8) => "char",
            (_, 16) => "short",
            (_, 32) => "int",
            _ => "long",
        };
        let lanes = if self.lanes > 1 { self.lanes.to_string() } else { String::new() };
        write!(f, "{sign}{name}{lanes}")
    }
}
