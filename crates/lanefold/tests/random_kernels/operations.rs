//! The arithmetic of generated kernels: each operation's spelling beside its meaning.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::types::{FLOAT, Kind, Number, Type, USHORT, real};

/// It takes two operands of one type, and gives that type, lane by lane.
#[derive(Clone, Copy)]
pub struct Operation {
    /// `A` and `B` stand for the operands, `T` for their type, and `M` for its bits less one.
    pub spelling: &'static str,
    /// Whether it is defined for all operands of a type.
    pub suits: fn(Type) -> bool,
    /// `None` where it is undefined. Integers are wrapped afterwards.
    pub meaning: Meaning,
}

type Meaning = fn(Type, Number, Number) -> Option<Number>;

#[derive(Clone, Copy)]
pub struct Comparison {
    pub spelling: &'static str,
    pub holds: fn(Option<Ordering>) -> bool,
}

pub const LESS: Comparison = Comparison { spelling: "<", holds: |it| it == Some(Less) };
pub const COMPARISONS: [Comparison; 6] = [
    LESS,
    Comparison { spelling: ">", holds: |it| it == Some(Greater) },
    Comparison { spelling: "<=", holds: |it| it.is_some_and(Ordering::is_le) },
    Comparison { spelling: ">=", holds: |it| it.is_some_and(Ordering::is_ge) },
    Comparison { spelling: "==", holds: |it| it == Some(Equal) },
    Comparison { spelling: "!=", holds: |it| it != Some(Equal) },
];

pub const ADD: Operation = Operation {
    spelling: "A + B",
    suits: |ty| ty.kind != Kind::Signed,
    meaning: |ty, a, b| arithmetic(ty, a + b, real(a) + real(b)),
};
pub const SUBTRACT: Operation = Operation {
    spelling: "A - B",
    meaning: |ty, a, b| arithmetic(ty, a - b, real(a) - real(b)),
    ..ADD
};
pub const MULTIPLY: Operation = Operation {
    spelling: "A * B",
    // A `ushort` is promoted to `int`, which the product may overflow.
    suits: |ty| ty.kind != Kind::Signed && ty != USHORT,
    meaning: |ty, a, b| {
        arithmetic(ty, a.wrapping_mul(b), real(a) * real(b))
            .filter(|&product| ty != USHORT || product < 1 << 31)
    },
};
pub const AND: Operation = on_integers("A & B", |_, a, b| Some(a & b));
pub const XOR: Operation = on_integers("A ^ B", |_, a, b| Some(a ^ b));

pub const SHIFT_RIGHT: Operation =
    on_integers("A >> (B & (T)M)", |ty, a, b| Some(a >> count(ty, b)));

/// Those that keep an index linear piece by piece, if the second operand is uniform.
pub const PIECEWISE: [Operation; 9] = [
    AND,
    XOR,
    on_integers("A | B", |_, a, b| Some(a | b)),
    on_unsigned("A & (B - (T)1)", |_, a, b| Some(a & (b - 1))),
    SHIFT_RIGHT,
    on_integers("A / max(B, (T)1)", |_, a, b| Some(a / b.max(1))),
    on_integers("A % max(B, (T)1)", |_, a, b| Some(a % b.max(1))),
    on_integers("min(A, B)", |_, a, b| Some(a.min(b))),
    on_integers("max(A, B)", |_, a, b| Some(a.max(b))),
];

pub const OTHERS: [Operation; 19] = [
    ADD,
    SUBTRACT,
    MULTIPLY,
    on_unsigned("A << (B & (T)M)", |ty, a, b| Some(a << count(ty, b))),
    on_unsigned("abs_diff(A, B)", |_, a, b| Some((a - b).abs())),
    on_unsigned("rotate(A, B)", |ty, a, b| Some(a << count(ty, b) | a >> (ty.bits - count(ty, b)))),
    on_unsigned("mul_hi(A, B)", |ty, a, b| Some(((a as u128 * b as u128) >> ty.bits) as Number)),
    on_unsigned("popcount(A) ^ B", |_, a, b| Some(Number::from(a.count_ones()) ^ b)),
    on_unsigned("clz(A) ^ B", |ty, a, b| {
        Some(Number::from(a.leading_zeros() + ty.bits - Number::BITS) ^ b)
    }),
    on_integers("add_sat(A, B)", |ty, a, b| Some(ty.saturate(a + b))),
    on_integers("sub_sat(A, B)", |ty, a, b| Some(ty.saturate(a - b))),
    on_integers("hadd(A, B)", |_, a, b| Some((a + b) >> 1)),
    // The lanes that skip this division would trap on it.
    Operation {
        spelling: "B > 0 ? A / B : A",
        suits: |ty| !ty.is_float() && ty.lanes == 1,
        meaning: |_, a, b| Some(if b > 0 { a / b } else { a }),
    },
    Operation {
        spelling: "A < B ? A : B",
        suits: |_| true,
        meaning: |ty, a, b| Some(if ty.compare(a, b) == Some(Less) { a } else { b }),
    },
    on_floats("A / B", |ty, a, b| Some(ty.round(real(a) / real(b)))),
    on_floats("fabs(A) - B", |ty, a, b| Some(ty.round(real(a).abs() - real(b)))),
    on_floats("floor(A) * B", |ty, a, b| Some(ty.round(real(a).floor() * real(b)))),
    on_floats("sqrt(fabs(A)) + B", |ty, a, b| {
        Some(ty.round(real(ty.round(real(a).abs().sqrt())) + real(b)))
    }),
    on_floats("fma(A, B, A)", |ty, a, b| {
        let (a, b) = (real(a), real(b));
        let single = (a as f32).mul_add(b as f32, a as f32);
        Some(ty.round(if ty.scalar() == FLOAT { single.into() } else { a.mul_add(b, a) }))
    }),
];

/// An update whose outcome does not depend on the order of the work-items.
#[derive(Clone, Copy)]
pub struct Atomic {
    pub name: &'static str,
    pub meaning: fn(Number, Number) -> Number,
}

pub const ATOMICS: [Atomic; 7] = [
    Atomic { name: "add", meaning: |a, b| a + b },
    Atomic { name: "sub", meaning: |a, b| a - b },
    Atomic { name: "and", meaning: |a, b| a & b },
    Atomic { name: "or", meaning: |a, b| a | b },
    Atomic { name: "xor", meaning: |a, b| a ^ b },
    Atomic { name: "min", meaning: Number::min },
    Atomic { name: "max", meaning: Number::max },
];

/// A double has so many more digits than a float that rounding twice does no harm here.
fn arithmetic(ty: Type, integer: Number, float: f64) -> Option<Number> {
    match ty.kind {
        Kind::Float => Some(ty.round(float)),
        Kind::Unsigned => Some(integer),
        Kind::Signed => (ty.wrap(integer) == integer).then_some(integer),
    }
}

fn count(ty: Type, shift: Number) -> u32 {
    shift as u32 % ty.bits
}

const fn on_integers(spelling: &'static str, meaning: Meaning) -> Operation {
    Operation { spelling, suits: |ty| !ty.is_float(), meaning }
}

const fn on_unsigned(spelling: &'static str, meaning: Meaning) -> Operation {
    Operation { spelling, suits: |ty| ty.kind == Kind::Unsigned, meaning }
}

const fn on_floats(spelling: &'static str, meaning: Meaning) -> Operation {
    Operation { spelling, suits: Type::is_float, meaning }
}
