//! The four types that arithmetic is done in.

#![allow(unsafe_code, reason = "matrixmultiply takes pointers")]

use matrixmultiply::CGemmOption::Standard;
use num_complex::ComplexFloat;

use crate::{C32, C64, Element};

/// A matrix's first element, and the elements from one row to the next and from one column to the next.
pub type Strided<T> = (*mut T, [isize; 2]);

/// A real or complex number that the processor can compute with.
pub trait Scalar: Element + ComplexFloat {
    /// Makes `c` of `alpha a b + beta c` on this thread, with no conjugates. It is not read if `beta` is 0.
    ///
    /// # Safety
    /// For the `sizes` m, k and n, `a` must have m by k elements, `b` k by n, and `c` m by n distinct ones.
    unsafe fn multiply(sizes: [usize; 3], factors: [Self; 2], matrices: [Strided<Self>; 3]);

    /// The sum of the magnitudes of its parts, by which BLAS ranks numbers.
    fn weight(self) -> f64 {
        self.widen().l1_norm()
    }
}

macro_rules! scalars {
    ($($type:ty: $function:ident($($option:ident),*), |$value:ident| $plain:expr;)*) => {$(
        impl Scalar for $type {
            unsafe fn multiply([m, k, n]: [usize; 3], factors: [Self; 2], matrices: [Strided<Self>; 3]) {
                let [alpha, beta] = factors.map(|$value| $plain);
                let [(a, [a0, a1]), (b, [b0, b1]), (c, [c0, c1])] = matrices;
                // SAFETY: the caller's promise.
                unsafe {
                    matrixmultiply::$function(
                        $($option,)* m, k, n,
                        alpha, a.cast(), a0, a1, b.cast(), b0, b1,
                        beta, c.cast(), c0, c1,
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
