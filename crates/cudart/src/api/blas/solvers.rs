//! Triangular systems, and batches of small general ones.

use lanefold_blas::{Matrix, Triangle, factorise, solve_factorised, solve_triangular};

use super::matrices::vector;
use super::operands::{check_memory, switch, triangle_of};
use super::prelude::*;
use super::products::for_each_member;
use crate::boundary::{Out, RequiredOutput};
use crate::error::Result;

/// Lists of `int`, one for each member of a batch.
#[derive(Clone, Copy)]
struct Numbers {
    start: Address,
    length: usize,
}

#[entry(cublasStrsv_v2 = f32, cublasDtrsv_v2 = f64, cublasCtrsv_v2 = C32, cublasZtrsv_v2 = C64)]
fn trsv<T: Scalar>(
    context: Arc<Context>,
    fill: u32,
    op: Transpose,
    diagonal: u32,
    n: i32,
    a: Address,
    lda: i32,
    x: Address,
    step: i32,
) -> Outcome {
    let (triangle, is_unit, n) = (triangle_after(fill, op)?, switch(diagonal)?, count(n)?);
    let (a, x) =
        (Operand::matrix(T::FORMAT, a, lda, [n, n], op)?.checked(1)?, vector::<T>(x, step, n)?);
    context.enqueue(n * n, move || solve_triangular::<T>((a.get(0), triangle), is_unit, x.get(0)))
}

#[entry(cublasStrsm_v2 = f32, cublasDtrsm_v2 = f64, cublasCtrsm_v2 = C32, cublasZtrsm_v2 = C64)]
fn trsm<T: Scalar>(
    context: Arc<Context>,
    side: u32,
    fill: u32,
    op: Transpose,
    diagonal: u32,
    m: i32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    b: Address,
    ldb: i32,
) -> Outcome {
    solve::<T>(
        &context,
        (side, fill, op, diagonal),
        [m, n],
        alpha,
        [(a.into(), lda), (b.into(), ldb)],
        1,
    )
}

#[entry(cublasStrsmBatched = f32, cublasDtrsmBatched = f64, cublasCtrsmBatched = C32, cublasZtrsmBatched = C64)]
fn trsm_listed<T: Scalar>(
    context: Arc<Context>,
    side: u32,
    fill: u32,
    op: Transpose,
    diagonal: u32,
    m: i32,
    n: i32,
    alpha: Address,
    a: Address,
    lda: i32,
    b: Address,
    ldb: i32,
    batch: i32,
) -> Outcome {
    solve::<T>(
        &context,
        (side, fill, op, diagonal),
        [m, n],
        alpha,
        [(Batch::Listed(a), lda), (Batch::Listed(b), ldb)],
        batch,
    )
}

/// With null for the pivots, no rows are exchanged.
#[entry(cublasSgetrfBatched = f32, cublasDgetrfBatched = f64, cublasCgetrfBatched = C32, cublasZgetrfBatched = C64)]
fn getrf<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    a: Address,
    lda: i32,
    pivots: Address,
    infos: Address,
    batch: i32,
) -> Outcome {
    let (n, batch) = (count(n)?, count(batch)?);
    let a = listed::<T>(a, lda, [n, n], Transpose::NONE, batch)?;
    let (pivots, infos) =
        (Numbers::optional(pivots, n, batch)?, Numbers::optional(infos, 1, batch)?);
    enqueue_each(&context, batch, n.saturating_pow(3), move |index| {
        let mut rows = vec![0; pivots.length];
        let first_zero = factorise::<T>(a.get(index), &mut rows);
        pivots.set(index, rows.into_iter().map(Some));
        infos.set(index, [first_zero]);
        Ok(())
    })
}

/// Its `info` is the host's, and tells only of bad arguments.
#[entry(cublasSgetrsBatched = f32, cublasDgetrsBatched = f64, cublasCgetrsBatched = C32, cublasZgetrsBatched = C64)]
fn getrs<T: Scalar>(
    context: Arc<Context>,
    op: Transpose,
    n: i32,
    sides: i32,
    a: Address,
    lda: i32,
    pivots: Address,
    b: Address,
    ldb: i32,
    info: Out<i32>,
    batch: i32,
) -> Outcome {
    let (n, sides, batch) = (count(n)?, count(sides)?, count(batch)?);
    let (a, b) = (
        listed::<T>(a, lda, [n, n], op, batch)?,
        listed::<T>(b, ldb, [n, sides], Transpose::NONE, batch)?,
    );
    let pivots = Numbers::optional(pivots, n, batch)?;
    info.fill(0)?;
    enqueue_each(&context, batch, (n * n).saturating_mul(sides), move |index| {
        solve_factorised::<T>(
            a.get(index),
            op != Transpose::NONE,
            &pivots.rows(index),
            b.get(index),
        )
    })
}

#[entry(cublasSgetriBatched = f32, cublasDgetriBatched = f64, cublasCgetriBatched = C32, cublasZgetriBatched = C64)]
fn getri<T: Scalar>(
    context: Arc<Context>,
    n: i32,
    a: Address,
    lda: i32,
    pivots: Address,
    c: Address,
    ldc: i32,
    infos: Address,
    batch: i32,
) -> Outcome {
    let (n, batch) = (count(n)?, count(batch)?);
    let (a, c) = (
        listed::<T>(a, lda, [n, n], Transpose::NONE, batch)?,
        listed::<T>(c, ldc, [n, n], Transpose::NONE, batch)?,
    );
    let (pivots, infos) =
        (Numbers::optional(pivots, n, batch)?, Numbers::optional(infos, 1, batch)?);
    enqueue_each(&context, batch, n.saturating_pow(3), move |index| {
        let (a, c): (Matrix<T>, Matrix<T>) = (a.get(index), c.get(index));
        infos.set(index, [(0..n).find(|&row| a.get(row, row).is_zero())]);
        c.assign(|row, column| if row == column { T::one() } else { T::zero() });
        solve_factorised(a, false, &pivots.rows(index), c)
    })
}

impl Numbers {
    /// Null gives empty lists.
    fn optional(start: Address, length: usize, batch: usize) -> Result<Numbers> {
        let length = if start.is_null() { 0 } else { length };
        if length * batch > 0 {
            check_memory(start, length * batch * size_of::<i32>())?;
        }
        Ok(Numbers { start, length })
    }

    /// Rows are counted from 1 in memory, and 0 stands for none.
    fn set(self, index: usize, rows: impl IntoIterator<Item = Option<usize>>) {
        for (at, row) in (index * self.length..).zip(rows).take(self.length) {
            let number = row.map_or(0, |row| row as i32 + 1);
            self.start.plus(at * size_of::<i32>()).write(&number.to_ne_bytes());
        }
    }

    fn rows(self, index: usize) -> Vec<usize> {
        let numbers = self.start.to::<i32>().at(index * self.length).list(self.length);
        numbers.into_iter().flatten().map(|number| (number as usize).wrapping_sub(1)).collect()
    }
}

/// The form is the side, the fill mode, the transpose and the diagonal.
fn solve<T: Scalar>(
    context: &Context,
    (side, fill, op, diagonal): (u32, u32, Transpose, u32),
    [m, n]: [i32; 2],
    alpha: Address,
    [a, b]: [(Batch, i32); 2],
    batch: i32,
) -> Outcome {
    let (is_right, triangle, is_unit) =
        (switch(side)?, triangle_after(fill, op)?, switch(diagonal)?);
    let (m, n, batch, alpha) =
        (count(m)?, count(n)?, count(batch)?, context.factor(alpha, T::FORMAT)?);
    let order = if is_right { n } else { m };
    let a = Operand::matrix(T::FORMAT, a.0, a.1, [order; 2], op)?.checked(if alpha.is_zero() {
        0
    } else {
        batch
    })?;
    let b = Operand::matrix(T::FORMAT, b.0, b.1, [m, n], Transpose::NONE)?.checked(batch)?;
    let (a, triangle, b) = if is_right {
        (a.transposed(), triangle.transposed(), b.transposed())
    } else {
        (a, triangle, b)
    };
    let batch = if m == 0 || n == 0 { 0 } else { batch };
    enqueue_each(context, batch, (m * n).saturating_mul(order), move |index| {
        let (alpha, b) = (alpha.get::<T>(), b.get::<T>(index));
        b.assign(|row, column| if alpha.is_zero() { alpha } else { alpha * b.get(row, column) });
        if alpha.is_zero() {
            Ok(())
        } else {
            solve_triangular((a.get(index), triangle), is_unit, b)
        }
    })
}

fn enqueue_each(
    context: &Context,
    batch: usize,
    products: usize,
    work: impl Fn(usize) -> Computed + Send + Sync + 'static,
) -> Outcome {
    context.enqueue(products.saturating_mul(batch), move || for_each_member(batch, products, &work))
}

fn listed<T: Scalar>(
    list: Address,
    pitch: i32,
    size: [usize; 2],
    op: Transpose,
    batch: usize,
) -> Result<Operand> {
    Operand::matrix(T::FORMAT, Batch::Listed(list), pitch, size, op)?.checked(batch)
}

/// Where the elements lie once the matrix has been transposed.
fn triangle_after(fill: u32, op: Transpose) -> Result<Triangle> {
    triangle_of(fill).map(|stored| if op == Transpose::NONE { stored } else { stored.transposed() })
}
