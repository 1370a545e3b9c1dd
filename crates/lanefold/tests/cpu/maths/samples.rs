//! The formats, and arguments in each.

use std::f64::consts::FRAC_PI_2;

use half::f16;

/// A floating-point type. Its exponents are those of its normal numbers.
#[repr(C)]
pub struct Limits {
    digits: i32,
    least_exponent: i32,
    greatest_exponent: i32,
}

pub struct Format {
    pub name: &'static str,
    pub limits: Limits,
    nearest: fn(f64) -> f64,
    from_bits: fn(u64) -> f64,
}

pub const HALF: Format = Format {
    name: "half",
    limits: Limits { digits: 11, least_exponent: -14, greatest_exponent: 15 },
    nearest: |x| f16::from_f64(x).into(),
    from_bits: |bits| f16::from_bits(bits as u16).into(),
};

pub const FLOAT: Format = Format {
    name: "float",
    limits: Limits { digits: 24, least_exponent: -126, greatest_exponent: 127 },
    nearest: |x| (x as f32).into(),
    from_bits: |bits| f32::from_bits(bits as u32).into(),
};

pub const DOUBLE: Format = Format {
    name: "double",
    limits: Limits { digits: 53, least_exponent: -1022, greatest_exponent: 1023 },
    nearest: |x| x,
    from_bits: f64::from_bits,
};

/// Three numbers of the format, and an `int`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Sample {
    pub x: f64,
    y: f64,
    z: f64,
    n: f64,
}

impl Sample {
    /// Whether the specification gives the result exactly.
    pub fn is_special(self) -> bool {
        self.x == 0.0 || !self.x.is_finite()
    }
}

/// All pairs of edge values, and then random ones.
pub fn draw(format: &Format, count: usize) -> Vec<Sample> {
    let Limits { digits, least_exponent, greatest_exponent } = format.limits;
    let (unit, least) = (2f64.powi(1 - digits), 2f64.powi(least_exponent));
    let greatest = 2f64.powi(greatest_exponent) * (2.0 - unit);
    let edges =
        [0.0, least * unit, least, 0.5, 1.0 - unit / 2.0, 1.0, 1.0 + unit, 1.5, 2.0, 2.5, 3.0]
            .into_iter()
            .chain([1.0 / unit - 0.5, 1.0 / unit + 1.0, 4.0 / unit, greatest, f64::INFINITY])
            .flat_map(|size| [size, -size])
            .chain([f64::NAN]);
    let whole = [0, 1, -1, 2, -2, 3, -3, 150, -1075, i32::MAX, i32::MIN];
    let mut samples = Vec::new();
    for x in edges.clone() {
        for ((y, z), n) in edges.clone().zip(edges.clone().rev()).zip(whole.iter().cycle()) {
            samples.push(Sample { x, y, z, n: (*n).into() });
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    samples.resize_with(count, || any_sample(format, &mut random));
    samples
}

fn any_sample(format: &Format, random: &mut fastrand::Rng) -> Sample {
    let (x, other) = (any_number(format, random), any_number(format, random));
    // An exponent that takes x anywhere within the range, where the logarithm's error counts most.
    let reach = f64::from(format.limits.greatest_exponent + format.limits.digits);
    let exponent = (2.0 * random.f64() - 1.0) * reach / x.abs().log2();
    let y = (format.nearest)(match random.u8(..5) {
        0 => exponent,
        1 => exponent.round(),
        2 => x / f64::from(random.i32(-2000..2000)) * 2.0,
        3 => x * (random.f64() * 6.0 - 3.0),
        _ => other,
    });
    let z = if random.bool() { (format.nearest)(-x * y) } else { any_number(format, random) };
    let n = match random.u8(..4) {
        0 => exponent as i32,
        1 => random.i32(-2200..2200) >> random.u8(..5),
        2 => random.i32(..),
        _ => random.i32(-9..9),
    };
    Sample { x, y, z, n: n.into() }
}

/// Any bits, moderate numbers, the ends of the exponentials' range, and numbers next to 1, to whole
/// numbers and to multiples of pi / 2, where reduction cancels most.
fn any_number(format: &Format, random: &mut fastrand::Rng) -> f64 {
    let spread = 2.0 * random.f64() - 1.0;
    let overflow = f64::from(format.limits.greatest_exponent + 1) * std::f64::consts::LN_2;
    (format.nearest)(match random.u8(..11) {
        0 | 1 => (format.from_bits)(random.u64(..)),
        2 => spread,
        3 => spread * 4.0,
        4 => spread * 30.0,
        5 => spread * overflow * 1.7,
        6 => spread + overflow.copysign(random.f64() - 0.5),
        7 => 1.0 + spread.powi(9),
        8 => spread * 2f64.powi(random.i32(-60..60)),
        9 => f64::from(random.i32(-400..400)) / 2.0 + spread.powi(31),
        _ => (spread * 2f64.powi(random.i32(0..42))).round() * FRAC_PI_2,
    })
}
