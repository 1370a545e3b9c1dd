//! Transcendental functions keep OpenCL's error bounds, over all magnitudes and at the special values.

use bytemuck::Pod;
use lanefold::{Arg, Launch};

use crate::{launch, load};

const SAMPLES: usize = 1 << 16;
const SPECIAL: [f64; 16] = {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    [
        0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 0.5, -0.5, 1e30, -1e30, 1e-42, infinity,
        -infinity, nan,
    ]
};

trait Real: Pod + Into<f64> {
    const NAME: &str;
    fn nearest(value: f64) -> Self;
    fn any(random: &mut fastrand::Rng) -> Self;
    /// The distance to the next value of this type that is nearer to zero.
    fn unit(value: f64) -> f64;
}

macro_rules! real {
    ($real:ident, $name:literal, $bits:ident) => {
        impl Real for $real {
            const NAME: &str = $name;

            fn nearest(value: f64) -> Self {
                value as $real
            }

            fn any(random: &mut fastrand::Rng) -> Self {
                $real::from_bits(random.$bits(..))
            }

            fn unit(value: f64) -> f64 {
                let size = (value as $real).abs().min($real::MAX);
                (size - size.next_down()).into()
            }
        }
    };
}

real!(f32, "float", u32);
real!(f64, "double", u64);

/// Pairs of special values, and then any bits, moderate numbers, and those next to 1 and to multiples of
/// pi / 2, where reduction cancels most.
fn samples<T: Real>() -> Vec<[T; 2]> {
    let mut random = fastrand::Rng::with_seed(1);
    let special = SPECIAL.into_iter().flat_map(|x| SPECIAL.map(|y| [x, y].map(T::nearest)));
    let others = (0..).map(|index| {
        let (spread, any) = (random.f64() * 2.0 - 1.0, T::any(&mut random));
        let x = match index % 6 {
            0 => any,
            1 => T::nearest(spread * 4.0),
            2 => T::nearest(spread * 110.0),
            3 => T::nearest(spread * 750.0),
            4 => T::nearest(1.0 + spread.powi(9)),
            _ => T::nearest((spread.powi(3) * 4e5).round() * std::f64::consts::FRAC_PI_2),
        };
        let y = (random.f64() * 2.0 - 1.0).powi(5) * 300.0;
        [x, T::nearest(if random.bool() { y.round() } else { y })]
    });
    special.chain(others).take(SAMPLES).collect()
}

/// The reference is the host's function on doubles, which is itself within one unit for those.
fn check_bound<T: Real>(call: &str, reference: fn(f64, f64) -> f64, units: f64) {
    let (ty, input, mut output) = (T::NAME, samples::<T>(), vec![T::zeroed(); SAMPLES]);
    let executable = load(&format!(
        "kernel void k(global const {ty}2 *in, global {ty} *out) {{
            {ty} x = in[get_global_id(0)].x, y = in[get_global_id(0)].y;
            out[get_global_id(0)] = {call};
        }}"
    ));
    let args = &mut [Arg::buffer(input.as_flattened()), Arg::buffer_mut(&mut output)];
    launch(&executable, &Launch::new(&[SAMPLES]), args).expect("it runs");
    for (&[x, y], got) in input.iter().zip(output) {
        let (x, y, got): (f64, f64, f64) = (x.into(), y.into(), got.into());
        let wanted = reference(x, y);
        let is_right = match T::nearest(wanted).into() {
            _ if wanted.is_nan() => got.is_nan(),
            rounded if wanted == 0.0 || rounded.is_infinite() => got.to_bits() == rounded.to_bits(),
            _ => (got - wanted).abs() <= units * T::unit(wanted),
        };
        assert!(is_right, "{ty} {call} at {x:e}, {y:e} is {got:e}, not {wanted:e}");
    }
}

#[test]
fn exponentials_and_logarithms() {
    check_bound::<f32>("exp(x)", |x, _| x.exp(), 3.0);
    check_bound::<f32>("exp2(x)", |x, _| x.exp2(), 3.0);
    check_bound::<f32>("log((float3)(y, y, x)).z", |x, _| x.ln(), 3.0);
    check_bound::<f32>("log2(x)", |x, _| x.log2(), 3.0);
    check_bound::<f64>("exp(x)", |x, _| x.exp(), 2.0);
    check_bound::<f64>("log(x)", |x, _| x.ln(), 2.0);
}

#[test]
fn sines_and_cosines() {
    check_bound::<f32>("sin(x)", |x, _| x.sin(), 4.0);
    check_bound::<f32>("native_cos(x)", |x, _| x.cos(), 4.0);
    check_bound::<f32>("(sincos(x, &y), y)", |x, _| x.cos(), 4.0);
    check_bound::<f64>("sin(x)", |x, _| x.sin(), 3.0);
    check_bound::<f64>("cos(x)", |x, _| x.cos(), 3.0);
}

#[test]
fn powers() {
    check_bound::<f32>("pow(x, y)", f64::powf, 16.0);
    let powr = |x: f64, y: f64| if x < 0.0 { f64::NAN } else { (y * x.abs().ln()).exp() };
    check_bound::<f32>("powr(x, y)", powr, 16.0);
    check_bound::<f64>("pow(x, y)", f64::powf, 16.0);
    let ldexp = |x: f64, y: f64| x * 2f64.powi((y as i32).clamp(-300, 300));
    check_bound::<f32>("ldexp(x, clamp(convert_int_sat(y), -300, 300))", ldexp, 0.5);
    check_bound::<f64>("ldexp(x, clamp(convert_int_sat(y), -300, 300))", ldexp, 0.5);
}

#[test]
fn functions_from_libclc() {
    check_bound::<f32>("rsqrt(x)", |x, _| x.sqrt().recip(), 2.0);
    check_bound::<f32>("atan(x)", |x, _| x.atan(), 5.0);
    check_bound::<f64>("cosh(x)", |x, _| x.cosh(), 4.0);
    check_bound::<f64>("cbrt(x)", |x, _| x.cbrt(), 3.0);
}
