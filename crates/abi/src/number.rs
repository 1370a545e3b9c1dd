//! OpenCL's numbers and vectors.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// A number, or a vector of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Element {
    /// The type of each component.
    pub number: Number,
    /// How many components the source sees.
    pub count: usize,
}

/// One of OpenCL's scalar types. Its text is its name in OpenCL C.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
pub enum Number {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Number {
    /// Every type.
    pub const ALL: [Number; 11] = {
        use Number::*;
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double]
    };

    /// The type of this name in OpenCL C.
    pub fn named(name: &str) -> Option<Number> {
        name.parse().ok()
    }

    /// Its name in NumPy and many other places, such as `uint16`.
    pub fn sized_name(self) -> String {
        let kind = match self {
            _ if self.is_float() => "float",
            _ if self.is_unsigned() => "uint",
            _ => "int",
        };
        format!("{kind}{}", 8 * self.size())
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Number::Char | Number::Uchar => 1,
            Number::Short | Number::Ushort | Number::Half => 2,
            Number::Int | Number::Uint | Number::Float => 4,
            Number::Long | Number::Ulong | Number::Double => 8,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Number::Half | Number::Float | Number::Double)
    }

    /// Whether the two differ at most in their sign.
    pub fn is_like(self, other: Number) -> bool {
        self.size() == other.size() && self.is_float() == other.is_float()
    }

    /// Whether it is an integer type with no negative values.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Number::Uchar | Number::Ushort | Number::Uint | Number::Ulong)
    }
}

impl Element {
    /// How many components it takes in memory, where three are padded to four.
    pub fn stored_count(self) -> usize {
        self.count.next_power_of_two()
    }
}
