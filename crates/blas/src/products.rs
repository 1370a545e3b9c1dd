//! Products of matrices. In each, an operand whose factor is 0 is not read, so it may hold NaNs.

#![allow(unsafe_code, reason = "matrixmultiply takes pointers")]

use lanefold_threads::Partition;

use crate::matrix::CHUNK_ELEMENTS;
use crate::reductions::sum_on_this_thread;
use crate::{Computed, Matrix, Scalar, Triangle};

/// A thread takes this many columns of a product at a time, and has to pack all of the left operand for them.
const PANEL_COLUMNS: usize = 256;
/// And at least this many multiplications.
const PANEL_PRODUCTS: usize = 1 << 20;
/// The rows of a product with a vector that are summed together, where the matrix lies column by column.
const STRIP_ROWS: usize = 1024;

/// Makes `c` of `alpha a b + beta c`.
pub fn multiply<T: Scalar>(
    alpha: T,
    a: Matrix<T>,
    b: Matrix<T>,
    beta: T,
    c: Matrix<T>,
) -> Computed {
    assert!(a.rows() == c.rows() && a.columns() == b.rows() && b.columns() == c.columns());
    if alpha.is_zero() || a.columns() == 0 {
        c.assign(|row, column| scaled(beta, c, row, column));
    } else if c.columns() == 1 {
        multiply_vector(alpha, a, b, beta, c);
    } else if c.rows() > c.columns() {
        return multiply_panels(alpha, b.transposed(), a.transposed(), beta, c.transposed());
    } else {
        return multiply_panels(alpha, a, b, beta, c);
    }
    Ok(())
}

/// The same for a symmetric `a`, of which only one triangle is read.
pub fn multiply_symmetric<T: Scalar>(
    alpha: T,
    (a, triangle): (Matrix<T>, Triangle),
    b: Matrix<T>,
    beta: T,
    c: Matrix<T>,
) -> Computed {
    Matrix::temporary([a.rows(); 2], |whole| {
        whole.assign(|row, column| {
            if triangle.holds(row, column) { a.get(row, column) } else { a.get(column, row) }
        });
        multiply(alpha, whole, b, beta, c)
    })?
}

/// Makes one triangle of `c` of `alpha a aᵀ + beta c`.
pub fn update_triangle<T: Scalar>(
    alpha: T,
    a: Matrix<T>,
    beta: T,
    (c, triangle): (Matrix<T>, Triangle),
) -> Computed {
    Matrix::temporary([c.rows(); 2], |product| {
        multiply(alpha, a, a.transposed(), T::zero(), product)?;
        c.for_each(|row, column| {
            if triangle.holds(row, column) {
                c.set(row, column, product.get(row, column) + scaled(beta, c, row, column));
            }
        });
        Ok(())
    })?
}

fn multiply_panels<T: Scalar>(
    alpha: T,
    a: Matrix<T>,
    b: Matrix<T>,
    beta: T,
    c: Matrix<T>,
) -> Computed {
    let width = PANEL_COLUMNS.max(PANEL_PRODUCTS / (a.rows() * a.columns()).max(1));
    let panels = |a: Matrix<T>, b: Matrix<T>| {
        Partition::share(c.columns().div_ceil(width), 1, |panels| {
            for columns in panels.map(|panel| panel * width..c.columns().min((panel + 1) * width)) {
                let sizes = [c.rows(), a.columns(), columns.len()];
                let panel = [a, b.with_columns(columns.clone()), c.with_columns(columns)];
                // SAFETY: the caller has checked the sizes, and BLAS has the program keep a result's elements apart.
                unsafe {
                    T::multiply(sizes, [alpha, beta], panel.map(|it| (it.start(), it.strides())))
                }
            }
        })
    };
    a.plain(|a| b.plain(|b| panels(a, b)))?
}

/// It reads `a` once, in the order of its addresses.
fn multiply_vector<T: Scalar>(alpha: T, a: Matrix<T>, x: Matrix<T>, beta: T, y: Matrix<T>) {
    let finish = |row, sum| y.set(row, 0, alpha * sum + scaled(beta, y, row, 0));
    let rows_in_chunk = CHUNK_ELEMENTS / a.columns();
    if a.strides()[0] != 1 {
        return Partition::share(a.rows(), rows_in_chunk, |rows| {
            for row in rows {
                finish(
                    row,
                    T::narrow(sum_on_this_thread(0..a.columns(), |at| {
                        a.get(row, at) * x.get(at, 0)
                    })),
                );
            }
        });
    }
    Partition::share(a.rows().div_ceil(STRIP_ROWS), rows_in_chunk / STRIP_ROWS, |strips| {
        for top in strips.map(|strip| strip * STRIP_ROWS) {
            let sums = &mut [T::zero(); STRIP_ROWS][..STRIP_ROWS.min(a.rows() - top)];
            let strip = a.with_rows(top..top + sums.len());
            (0..a.columns()).for_each(|column| strip.accumulate(column, x.get(column, 0), sums));
            sums.iter().zip(top..).for_each(|(&sum, row)| finish(row, sum));
        }
    });
}

fn scaled<T: Scalar>(factor: T, matrix: Matrix<T>, row: usize, column: usize) -> T {
    if factor.is_zero() { factor } else { factor * matrix.get(row, column) }
}
