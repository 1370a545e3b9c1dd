//! Triangular systems, and the LU factorisation that leads to them.

use lanefold_threads::Partition;

use crate::matrix::CHUNK_ELEMENTS;
use crate::{Computed, Matrix, Scalar, Triangle, multiply, reductions};

/// A larger system is halved, which leaves most of the work to a product.
const SUBSTITUTED_ROWS: usize = 32;

/// Replaces `b` with the `x` of `a x = b`. If `a` `is_unit`, its diagonal is taken for ones.
pub fn solve_triangular<T: Scalar>(
    (a, triangle): (Matrix<T>, Triangle),
    is_unit: bool,
    b: Matrix<T>,
) -> Computed {
    let rows = a.rows();
    if rows <= SUBSTITUTED_ROWS {
        Partition::share(b.columns(), CHUNK_ELEMENTS / (rows * rows).max(1), |columns| {
            columns.for_each(|column| {
                substitute((a, triangle), is_unit, b.with_columns(column..column + 1))
            })
        });
        return Ok(());
    }
    let (top, bottom) = (0..rows / 2, rows / 2..rows);
    let (first, second) = if triangle == Triangle::Lower { (top, bottom) } else { (bottom, top) };
    let (known, rest) = (b.with_rows(first.clone()), b.with_rows(second.clone()));
    solve_triangular((a.part(first.clone(), first.clone()), triangle), is_unit, known)?;
    multiply(-T::one(), a.part(second.clone(), first), known, T::one(), rest)?;
    solve_triangular((a.part(second.clone(), second), triangle), is_unit, rest)
}

/// Replaces a square matrix with its factors L and U. Each pivot is the row, from 0, that its own was exchanged with.
/// With no room for them, none is exchanged. Gives the first row where U's diagonal has a zero.
pub fn factorise<T: Scalar>(a: Matrix<T>, pivots: &mut [usize]) -> Option<usize> {
    let (rows, mut first_zero) = (a.rows(), None);
    for step in 0..rows {
        if let Some(pivot) = pivots.get_mut(step) {
            *pivot = step + reductions::heaviest(a.part(step..rows, step..step + 1)).unwrap_or(0);
            a.swap_rows(step, *pivot);
        }
        let diagonal = a.get(step, step);
        if diagonal.is_zero() {
            first_zero = first_zero.or(Some(step));
            continue;
        }
        let rest = step + 1..rows;
        let (below, beside) =
            (a.part(rest.clone(), step..step + 1), a.part(step..step + 1, rest.clone()));
        let corner = a.part(rest.clone(), rest);
        below.assign(|row, _| below.get(row, 0) / diagonal);
        corner.assign(|row, column| {
            corner.get(row, column) - below.get(row, 0) * beside.get(0, column)
        });
    }
    first_zero
}

/// Replaces `b` with the `x` of `a x = b`, given what [`factorise`] has made of `a`. If the factors are given transposed,
/// it solves the transposed system.
pub fn solve_factorised<T: Scalar>(
    factors: Matrix<T>,
    are_transposed: bool,
    pivots: &[usize],
    b: Matrix<T>,
) -> Computed {
    let exchange = |(row, &pivot): (usize, &usize)| b.swap_rows(row, pivot);
    if !are_transposed {
        pivots.iter().enumerate().for_each(exchange);
    }
    solve_triangular((factors, Triangle::Lower), !are_transposed, b)?;
    solve_triangular((factors, Triangle::Upper), are_transposed, b)?;
    if are_transposed {
        pivots.iter().enumerate().rev().for_each(exchange);
    }
    Ok(())
}

fn substitute<T: Scalar>((a, triangle): (Matrix<T>, Triangle), is_unit: bool, x: Matrix<T>) {
    let rows = a.rows();
    for step in 0..rows {
        let (row, known) = match triangle {
            Triangle::Lower => (step, 0..step),
            Triangle::Upper => (rows - 1 - step, rows - step..rows),
        };
        let rest = known.fold(x.get(row, 0), |rest, at| rest - a.get(row, at) * x.get(at, 0));
        x.set(row, 0, if is_unit { rest } else { rest / a.get(row, row) });
    }
}
