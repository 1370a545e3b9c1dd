//! Conversions between all types in all modes, and stores of halves, against exact arithmetic.

use half::f16;

use super::{INTEGERS, Integer, any_word, evaluate};

const MODES: [&str; 5] = ["", "_rte", "_rtz", "_rtp", "_rtn"];

#[derive(Clone, Copy)]
struct Real {
    name: &'static str,
    /// The unsigned type of its size.
    word: &'static str,
    bits: u32,
    fraction_bits: u32,
}

const HALF: Real = Real { name: "half", word: "ushort", bits: 16, fraction_bits: 10 };
const FLOAT: Real = Real { name: "float", word: "uint", bits: 32, fraction_bits: 23 };
const DOUBLE: Real = Real { name: "double", word: "ulong", bits: 64, fraction_bits: 52 };

/// `digits` times two to the `exponent`.
#[derive(Clone, Copy)]
struct Finite {
    is_negative: bool,
    digits: u128,
    exponent: i32,
}

#[derive(Clone, Copy)]
enum Number {
    Finite(Finite),
    Infinite { is_negative: bool },
    Nan,
}

impl Finite {
    /// Its size in units of two to the `unit`, or a huge one.
    fn round(self, unit: i32, mode: &str) -> u128 {
        let Ok(shift @ 1..) = u32::try_from((unit - self.exponent).min(100)) else {
            return self.digits
                << (self.exponent - unit).min(if self.digits >> 53 == 0 { 70 } else { 60 });
        };
        let (whole, rest, half) =
            (self.digits >> shift, self.digits % (1 << shift), 1 << (shift - 1));
        let is_up = match mode {
            "_rtz" => false,
            "_rtp" | "_rtn" => rest > 0 && self.is_negative == (mode == "_rtn"),
            _ => rest + whole % 2 > half,
        };
        whole + u128::from(is_up)
    }
}

impl Real {
    fn infinity(self) -> u64 {
        (1 << (self.bits - 1)) - (1 << self.fraction_bits)
    }

    /// The exponent of the least subnormal number.
    fn least_unit(self) -> i32 {
        2 - (1 << (self.bits - self.fraction_bits - 2)) - self.fraction_bits as i32
    }

    fn decode(self, word: u64) -> Number {
        let (is_negative, size) = (word >> (self.bits - 1) & 1 == 1, word % (1 << (self.bits - 1)));
        let steps = (size >> self.fraction_bits).saturating_sub(1);
        let digits = (size - (steps << self.fraction_bits)).into();
        match size.cmp(&self.infinity()) {
            std::cmp::Ordering::Less => Number::Finite(Finite {
                is_negative,
                digits,
                exponent: self.least_unit() + steps as i32,
            }),
            std::cmp::Ordering::Equal => Number::Infinite { is_negative },
            std::cmp::Ordering::Greater => Number::Nan,
        }
    }

    /// `None` stands for any NaN.
    fn encode(self, number: Number, mode: &str) -> Option<u64> {
        let (is_negative, size) = match number {
            Number::Nan => return None,
            Number::Infinite { is_negative } => (is_negative, self.infinity()),
            Number::Finite(x) => {
                let top = x.digits.checked_ilog2().map_or(-5000, |top| top as i32 + x.exponent);
                let unit = (top - self.fraction_bits as i32).max(self.least_unit());
                let size = (((unit - self.least_unit()) as u128) << self.fraction_bits)
                    + x.round(unit, mode);
                let stays_finite =
                    mode == "_rtz" || mode == if x.is_negative { "_rtp" } else { "_rtn" };
                (x.is_negative, size.min((self.infinity() - u64::from(stays_finite)).into()) as u64)
            }
        };
        Some(size | u64::from(is_negative) << (self.bits - 1))
    }
}

fn to_integer(number: Number, mode: &str) -> i128 {
    let signed = |is_negative, size: i128| if is_negative { -size } else { size };
    match number {
        Number::Nan => 0,
        Number::Infinite { is_negative } => signed(is_negative, 1 << 100),
        Number::Finite(x) => {
            signed(x.is_negative, x.round(0, if mode.is_empty() { "_rtz" } else { mode }) as i128)
        }
    }
}

/// Whether a result is right for a number.
type Judge = Box<dyn Fn(Number, u64) -> bool>;

fn judge_real(to: Real, mode: &'static str) -> Judge {
    Box::new(move |x, got| {
        to.encode(x, mode).map_or(matches!(to.decode(got), Number::Nan), |it| it == got)
    })
}

/// Checks each conversion of `x`, which `prelude` makes from `a`.
fn check_conversions(
    prelude: &str,
    is_real: bool,
    words: &[u64],
    decode: impl Fn(u64) -> Number,
    mut cases: Vec<(String, Judge)>,
) {
    for mode in MODES {
        for to in [HALF, FLOAT, DOUBLE] {
            cases.push((
                format!("as_{}(convert_{}{mode}(x))", to.word, to.name),
                judge_real(to, mode),
            ));
        }
        for to @ Integer { name, .. } in INTEGERS {
            let saturated = move |x, got| got == to.saturate(to_integer(x, mode)) as u64;
            cases.push((format!("convert_{name}_sat{mode}(x)"), Box::new(saturated)));
            // A real number that is out of range gives any value.
            let guard = if is_real {
                format!("x > {} && x < {} ? ", to.least(), to.saturate(i128::MAX) / 2)
            } else {
                "1 ?".into()
            };
            let wrapped = move |x, got| {
                let whole = to_integer(x, mode);
                let is_inside = whole > to.least() + 1 && whole < to.saturate(i128::MAX) / 3;
                got == to.wrap(whole) as u64 || (is_real && !is_inside && got == 0)
            };
            cases.push((format!("{guard} convert_{name}{mode}(x) : 0"), Box::new(wrapped)));
        }
    }
    let (expressions, judges): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let inputs: Vec<_> = words.iter().map(|&word| [word, 0, 0]).collect();
    let results = evaluate(prelude, &expressions, &inputs);
    for ((expression, is_right), results) in expressions.iter().zip(judges).zip(results) {
        for (&word, got) in words.iter().zip(results) {
            assert!(
                is_right(decode(word), got),
                "{prelude} {expression} is {got:#x} for {word:#x}"
            );
        }
    }
}

#[test]
fn from_integers() {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> = (0..2048).map(|_| any_word(&mut random)).collect();
    for from in INTEGERS {
        let decode = |word: u64| {
            let value = from.wrap(word.into());
            Number::Finite(Finite {
                is_negative: value < 0,
                digits: value.unsigned_abs(),
                exponent: 0,
            })
        };
        check_conversions(&format!("{} x = a;", from.name), false, &words, decode, Vec::new());
    }
}

#[test]
fn from_reals() {
    let mut random = fastrand::Rng::with_seed(1);
    for from in [HALF, FLOAT, DOUBLE] {
        let encode = |x: f64| from.encode(DOUBLE.decode(x.to_bits()), "").unwrap_or(u64::MAX);
        let special =
            [0.0, -0.0, f64::INFINITY, -f64::INFINITY, f64::NAN, 65520.0, 1e-320].map(encode);
        let others = std::iter::repeat_with(|| {
            let whole = any_word(&mut random) as i64 as f64;
            // Ties between halves, floats and whole numbers, and their neighbours.
            let tie =
                f64::from(f16::from_bits(random.u16(..))) * (1.0 + 2f64.powi(-random.i32(10..26)));
            let choices =
                [whole, whole * 2.0, whole / 2.0, whole * 2f64.powi(-random.i32(0..200)), tie];
            let near = encode(choices[random.usize(..5)]).wrapping_add_signed(random.i64(-1..2));
            if random.u8(..8) == 0 { random.u64(..) } else { near }
        });
        let words: Vec<_> = special.into_iter().chain(others).take(4096).collect();
        let mut stores = Vec::new();
        for mode in if from.bits > 16 { &MODES[..] } else { &[] } {
            let vector = format!("({}3)(0, 0, x)", from.name);
            for store in [
                format!("vstore_half{mode}(x, 6, p)"),
                format!("vstorea_half3{mode}({vector}, 1, p)"),
            ] {
                stores.push((format!("({store}, as_ushort(p[6]))"), judge_real(HALF, mode)));
            }
        }
        let prelude = format!("half p[8]; {} x = as_{0}(({})a);", from.name, from.word);
        check_conversions(&prelude, true, &words, |word| from.decode(word), stores);
    }
}
