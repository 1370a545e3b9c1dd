//! How numbers are stored. A `C64` holds any of them exactly.

#![allow(unsafe_code, reason = "this is the border to the program's memory")]

use half::{bf16, f16};
use num_complex::Complex;

/// A pair of floats.
pub type C32 = Complex<f32>;
/// A pair of doubles.
pub type C64 = Complex<f64>;

/// A number in memory.
pub trait Element: Copy + Send + Sync + 'static {
    /// The same as a value.
    const FORMAT: Format;

    /// Exactly.
    fn widen(self) -> C64;

    /// Rounds a float, and wraps an integer.
    fn narrow(number: C64) -> Self;
}

macro_rules! formats {
    ($($name:ident: $type:ty, |$narrow:ident| $widened:expr, |$wide:ident| $narrowed:expr;)*) => {
        /// The type of an [`Element`], where only a call's arguments tell it.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Format {
            $(#[doc = stringify!($type)] $name,)*
        }

        impl Format {
            /// Of one number.
            pub fn bytes(self) -> usize {
                match self {
                    $(Format::$name => size_of::<$type>(),)*
                }
            }

            /// # Safety
            /// There must be such a number there.
            pub unsafe fn load(self, at: *const u8) -> C64 {
                match self {
                    // SAFETY: the caller's promise.
                    $(Format::$name => unsafe { at.cast::<$type>().read_unaligned() }.widen(),)*
                }
            }

            /// # Safety
            /// There must be room for such a number there.
            pub unsafe fn store(self, at: *mut u8, number: C64) {
                match self {
                    // SAFETY: the caller's promise.
                    $(Format::$name => unsafe { at.cast::<$type>().write_unaligned(Element::narrow(number)) },)*
                }
            }
        }

        $(impl Element for $type {
            const FORMAT: Format = Format::$name;

            #[inline]
            fn widen(self) -> C64 {
                let $narrow = self;
                $widened
            }

            #[inline]
            fn narrow($wide: C64) -> Self {
                $narrowed
            }
        })*
    };
}

formats! {
    I8: i8, |x| f64::from(x).into(), |z| z.re as i64 as i8;
    I32: i32, |x| f64::from(x).into(), |z| z.re as i64 as i32;
    F16: f16, |x| x.to_f64().into(), |z| f16::from_f64(z.re);
    Bf16: bf16, |x| x.to_f64().into(), |z| bf16::from_f64(z.re);
    F32: f32, |x| f64::from(x).into(), |z| z.re as f32;
    F64: f64, |x| x.into(), |z| z.re;
    C32: C32, |x| C64::new(x.re.into(), x.im.into()), |z| C32::new(z.re as f32, z.im as f32);
    C64: C64, |x| x, |z| z;
}
