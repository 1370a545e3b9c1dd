//! The four types that arithmetic is done in.

#![allow(unsafe_code, reason = "matrixmultiply takes pointers")]

use matrixmultiply::CGemmOption::Standard;
use num_complex::{Complex, ComplexFloat};

use crate::{Element, Matrix};

/// A pair of floats.
pub type C32 = Complex<f32>;
/// A pair of doubles.
pub type C64 = Complex<f64>;

/// A real or complex number that the processor can compute with.
pub trait Scalar: Element + ComplexFloat {
    /// Makes `c` of `alpha a b + beta c` on this thread, with no conjugates. It is not read if `beta` is 0.
    ///
    /// # Safety
    /// The sizes must fit one another, and the elements of `c` must be distinct.
    unsafe fn multiply(alpha: Self, a: Matrix<Self>, b: Matrix<Self>, beta: Self, c: Matrix<Self>);

    /// The sum of the magnitudes of its parts, by which BLAS ranks numbers.
    fn weight(self) -> f64 {
        self.widen().l1_norm()
    }
}

macro_rules! scalars {
    ($($type:ty: $function:ident($($option:ident),*), |$value:ident| $plain:expr;)*) => {$(
        impl Scalar for $type {
            unsafe fn multiply(alpha: Self, a: Matrix<Self>, b: Matrix<Self>, beta: Self, c: Matrix<Self>) {
                let [alpha, beta] = [alpha, beta].map(|$value| $plain);
                let ([a0, a1], [b0, b1], [c0, c1]) = (a.strides(), b.strides(), c.strides());
                // SAFETY: a matrix may be used in full, and the rest is the caller's promise.
                unsafe {
                    matrixmultiply::$function(
                        $($option,)* c.rows(), a.columns(), c.columns(),
                        alpha, a.start().cast(), a0, a1, b.start().cast(), b0, b1,
                        beta, c.start().cast(), c0, c1,
                    )
                }
            }
        }
    )*};
}

scalars! {
    f32: sgemm(), |x| x;
    f64: dgemm(), |x| x;
    C32: cgemm(Standard, Standard), |z| [z.re, z.im];
    C64: zgemm(Standard, Standard), |z| [z.re, z.im];
}
