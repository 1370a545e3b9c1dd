//! The other products and sums of matrices and vectors.

use lanefold_blas::{multiply, multiply_symmetric, update_triangle};

use super::operands::{switch, triangle_of};
use super::prelude::*;
use crate::error::Result;

#[entry(cublasSgemv_v2 = f32, cublasDgemv_v2 = f64, cublasCgemv_v2 = C32, cublasZgemv_v2 = C64)]
fn gemv<T: Scalar>(
    context: Arc<Context>,
    op: Transpose,
    m: i32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    x: Address,
    x_step: i32,
    beta: Address,
    y: Address,
    y_step: i32,
) -> Outcome {
    let (m, n) =
        if op == Transpose::NONE { (count(m)?, count(n)?) } else { (count(n)?, count(m)?) };
    // As in the reference BLAS, an empty matrix leaves y as it is.
    let (m, n) = if m == 0 || n == 0 { (0, 0) } else { (m, n) };
    let (alpha, beta) = (context.factor(alpha, T::FORMAT)?, context.factor(beta, T::FORMAT)?);
    let (a, x, y) =
        (matrix::<T>(a, lda, [m, n], op)?, vector::<T>(x, x_step, n)?, vector::<T>(y, y_step, m)?);
    context.enqueue(m * n, move || {
        multiply::<T>(alpha.get(), a.get(0), x.get(0), beta.get(), y.get(0))
    })
}

#[entry(cublasSsymv_v2 = f32, cublasDsymv_v2 = f64)]
fn symv<T: Scalar>(
    context: Arc<Context>,
    fill: u32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    x: Address,
    x_step: i32,
    beta: Address,
    y: Address,
    y_step: i32,
) -> Outcome {
    let (triangle, n) = (triangle_of(fill)?, count(n)?);
    let (alpha, beta) = (context.factor(alpha, T::FORMAT)?, context.factor(beta, T::FORMAT)?);
    let (a, x, y) = (
        matrix::<T>(a, lda, [n, n], Transpose::NONE)?,
        vector::<T>(x, x_step, n)?,
        vector::<T>(y, y_step, n)?,
    );
    context.enqueue(n * n, move || {
        multiply_symmetric::<T>(alpha.get(), (a.get(0), triangle), x.get(0), beta.get(), y.get(0))
    })
}

#[entry(cublasSger_v2 = f32, cublasDger_v2 = f64)]
fn ger<T: Scalar>(
    context: Arc<Context>,
    m: i32,
    n: i32,
    alpha: Address,
    x: Address,
    x_step: i32,
    y: Address,
    y_step: i32,
    a: Address,
    lda: i32,
) -> Outcome {
    let (m, n, alpha) = (count(m)?, count(n)?, context.factor(alpha, T::FORMAT)?);
    let (x, y, a) = (
        vector::<T>(x, x_step, m)?,
        vector::<T>(y, y_step, n)?,
        matrix::<T>(a, lda, [m, n], Transpose::NONE)?,
    );
    context.enqueue(m * n, move || {
        multiply(alpha.get(), x.get(0), y.transposed().get(0), T::one(), a.get(0))
    })
}

#[entry(cublasSsymm_v2 = f32, cublasDsymm_v2 = f64, cublasCsymm_v2 = C32, cublasZsymm_v2 = C64)]
fn symm<T: Scalar>(
    context: Arc<Context>,
    side: u32,
    fill: u32,
    m: i32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    b: Address,
    ldb: i32,
    beta: Address,
    c: Address,
    ldc: i32,
) -> Outcome {
    let (is_right, triangle, m, n) = (switch(side)?, triangle_of(fill)?, count(m)?, count(n)?);
    let (alpha, beta) = (context.factor(alpha, T::FORMAT)?, context.factor(beta, T::FORMAT)?);
    let (b, c) = (
        matrix::<T>(b, ldb, [m, n], Transpose::NONE)?,
        matrix::<T>(c, ldc, [m, n], Transpose::NONE)?,
    );
    let (order, b, c) = if is_right { (n, b.transposed(), c.transposed()) } else { (m, b, c) };
    let a = matrix::<T>(a, lda, [order; 2], Transpose::NONE)?;
    context.enqueue((m * n).saturating_mul(order), move || {
        multiply_symmetric::<T>(alpha.get(), (a.get(0), triangle), b.get(0), beta.get(), c.get(0))
    })
}

#[entry(cublasSsyrk_v2 = f32, cublasDsyrk_v2 = f64, cublasCsyrk_v2 = C32, cublasZsyrk_v2 = C64)]
fn syrk<T: Scalar>(
    context: Arc<Context>,
    fill: u32,
    op: Transpose,
    n: i32,
    k: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    beta: Address,
    c: Address,
    ldc: i32,
) -> Outcome {
    let (triangle, n, k) = (triangle_of(fill)?, count(n)?, count(k)?);
    let (alpha, beta) = (context.factor(alpha, T::FORMAT)?, context.factor(beta, T::FORMAT)?);
    let (a, c) = (
        matrix::<T>(a, lda, [n, k], op.without_conjugate())?,
        matrix::<T>(c, ldc, [n, n], Transpose::NONE)?,
    );
    context.enqueue((n * n).saturating_mul(k), move || {
        update_triangle::<T>(alpha.get(), a.get(0), beta.get(), (c.get(0), triangle))
    })
}

#[entry(cublasSgeam = f32, cublasDgeam = f64, cublasCgeam = C32, cublasZgeam = C64)]
fn geam<T: Scalar>(
    context: Arc<Context>,
    a_op: Transpose,
    b_op: Transpose,
    m: i32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    beta: Address,
    b: Address,
    ldb: i32,
    c: Address,
    ldc: i32,
) -> Outcome {
    let size = [count(m)?, count(n)?];
    // An operand whose factor is 0 need not be there.
    let term = |factor, start: Address, pitch, op| -> Result<_> {
        let factor = context.factor(factor, T::FORMAT)?;
        let is_absent = factor.is_zero() || start.is_null() && factor.is_on_device();
        let is_in_step = start != c || op == Transpose::NONE && pitch == ldc;
        ensure(is_absent || is_in_step, Error::InvalidValue)?;
        (!is_absent).then(|| Ok((factor, matrix::<T>(start, pitch, size, op)?))).transpose()
    };
    let (terms, c) = (
        [term(alpha, a, lda, a_op)?, term(beta, b, ldb, b_op)?],
        matrix::<T>(c, ldc, size, Transpose::NONE)?,
    );
    context.enqueue(size[0] * size[1], move || {
        let terms = terms.map(|term| {
            term.map(|(factor, it)| (factor.get::<T>(), it.get::<T>(0)))
                .filter(|it| !it.0.is_zero())
        });
        c.get::<T>(0).assign(|row, column| {
            terms
                .iter()
                .flatten()
                .fold(T::zero(), |sum, &(factor, it)| sum + factor * it.get(row, column))
        });
        Ok(())
    })
}

#[entry(cublasSdgmm = f32, cublasDdgmm = f64, cublasCdgmm = C32, cublasZdgmm = C64)]
fn dgmm<T: Scalar>(
    context: Arc<Context>,
    side: u32,
    m: i32,
    n: i32,
    a: Address,
    lda: i32,
    x: Address,
    x_step: i32,
    c: Address,
    ldc: i32,
) -> Outcome {
    let (is_right, m, n) = (switch(side)?, count(m)?, count(n)?);
    let (a, c) = (
        matrix::<T>(a, lda, [m, n], Transpose::NONE)?,
        matrix::<T>(c, ldc, [m, n], Transpose::NONE)?,
    );
    let x = Operand::vector(T::FORMAT, x, x_step, if is_right { n } else { m })?;
    context.enqueue(m * n, move || {
        let (a, x) = (a.get::<T>(0), x.get::<T>(0));
        c.get::<T>(0).assign(|row, column| {
            a.get(row, column) * x.get(if is_right { column } else { row }, 0)
        });
        Ok(())
    })
}

fn matrix<T: Scalar>(
    start: Address,
    pitch: i32,
    size: [usize; 2],
    op: Transpose,
) -> Result<Operand> {
    Operand::matrix(T::FORMAT, start, pitch, size, op)?.checked(1)
}

pub(super) fn vector<T: Scalar>(start: Address, step: i32, length: usize) -> Result<Operand> {
    ensure(step != 0, Error::InvalidValue)?;
    Operand::vector(T::FORMAT, start, step, length)
}
