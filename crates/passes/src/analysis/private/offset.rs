//! What is known of a byte offset: its remainder by some modulus.
//!
//! Offsets wrap at 32 bits, as private addresses do. Wrapping keeps a remainder only if the modulus
//! is a power of two, so another modulus, such as the size of a struct, needs `inbounds`.

use lanefold_llvm::{Inst, Value};
use num_integer::gcd;

/// A larger modulus says nothing more about an array that fits in private memory.
const MAX_MODULUS: u64 = 1 << 30;

/// The numbers `remainder + k * modulus`, for any integer `k`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Offset {
    /// The distance between possible values, or 0 if there is only one.
    pub modulus: u64,
    /// The only value, or else the smallest that is not negative.
    pub remainder: i64,
}

impl Offset {
    /// A known number.
    pub fn exactly(value: i64) -> Offset {
        Offset { modulus: 0, remainder: (value as i32).into() }
    }

    /// What is known of `index * scale`.
    pub fn of_product(index: Value, scale: i64) -> Offset {
        if let Some(index) = index.as_int() {
            return Offset::exactly(index.wrapping_mul(scale));
        }
        let modulus = u128::from(scale.unsigned_abs()) << index.known_trailing_zeros().min(64);
        let modulus = match u64::try_from(modulus) {
            Ok(modulus) if modulus <= MAX_MODULUS => modulus,
            _ => 1 << modulus.trailing_zeros().min(MAX_MODULUS.ilog2()),
        };
        Offset { modulus, remainder: 0 }
    }

    /// The value, if it is known.
    pub fn constant(self) -> Option<i64> {
        (self.modulus == 0).then_some(self.remainder)
    }

    /// The largest power of two that divides every possible value.
    pub fn alignment(self) -> u64 {
        1 << (self.modulus | self.remainder as u64 | MAX_MODULUS).trailing_zeros()
    }

    /// Whether every possible value is a multiple of `unit`.
    pub fn is_multiple_of(self, unit: u64) -> bool {
        gcd(self.modulus, self.remainder.unsigned_abs()).is_multiple_of(unit)
    }

    /// What holds of both this and `other`.
    pub(super) fn join(self, other: Offset) -> Offset {
        let distance = self.remainder.abs_diff(other.remainder);
        Offset::modulo(gcd(gcd(self.modulus, other.modulus), distance), self.remainder)
    }

    /// The offset of a `getelementptr` whose base has this one.
    pub(super) fn advanced_by(self, gep: Inst) -> Offset {
        let steps = gep.gep_offsets().expect("the search admits only scalar GEPs");
        let products = steps.scaled.iter().map(|&(index, scale)| Offset::of_product(index, scale));
        let sum = products.fold(self.plus(Offset::exactly(steps.constant)), Offset::plus);
        if sum.modulus == 0 || gep.is_in_bounds() {
            return sum;
        }
        Offset::modulo(1 << sum.modulus.trailing_zeros(), sum.remainder)
    }

    fn plus(self, other: Offset) -> Offset {
        Offset::modulo(gcd(self.modulus, other.modulus), self.remainder + other.remainder)
    }

    fn modulo(modulus: u64, value: i64) -> Offset {
        match modulus {
            0 => Offset::exactly(value),
            _ => Offset { modulus, remainder: value.rem_euclid(modulus as i64) },
        }
    }
}
