//! From a vector to one number.

use std::ops::Range;
use std::sync::OnceLock;

use lanefold_threads::Partition;

use crate::matrix::CHUNK_ELEMENTS;
use crate::{C64, Matrix, Scalar};

/// Sums that are kept apart, so that no addition waits for the one before it.
const LANES: usize = 8;
/// The terms that are added in their own precision, before the sum is widened.
const RUN: usize = 256;
/// Below this, the squares of a vector's elements may have lost digits.
const TINY_SUM: f64 = 1e-290;

/// The sum of the products of their elements.
pub fn dot<T: Scalar>(x: Matrix<T>, y: Matrix<T>) -> T {
    T::narrow(sum(x.rows(), |row| x.get(row, 0) * y.get(row, 0)))
}

/// The sum of the [weights](Scalar::weight).
pub fn total_weight<T: Scalar>(x: Matrix<T>) -> f64 {
    sum(x.rows(), |row| x.get(row, 0).weight()).re
}

/// The Euclidean length.
pub fn length<T: Scalar>(x: Matrix<T>) -> f64 {
    let squares = sum(x.rows(), |row| x.get(row, 0).widen().norm_sqr()).re;
    if squares.is_nan() || (TINY_SUM..f64::INFINITY).contains(&squares) {
        return squares.sqrt();
    }
    let unit = heaviest(x).map_or(0.0, |row| x.get(row, 0).weight());
    if unit == 0.0 || unit.is_infinite() {
        return unit;
    }
    unit * sum(x.rows(), |row| (x.get(row, 0).widen() / unit).norm_sqr()).re.sqrt()
}

/// The first row of the greatest [weight](Scalar::weight).
pub fn heaviest<T: Scalar>(x: Matrix<T>) -> Option<usize> {
    first_greatest(x.rows(), |row| x.get(row, 0).weight())
}

/// The first of the least.
pub fn lightest<T: Scalar>(x: Matrix<T>) -> Option<usize> {
    first_greatest(x.rows(), |row| -x.get(row, 0).weight())
}

pub(crate) fn sum_on_this_thread<T: Scalar>(all: Range<usize>, term: impl Fn(usize) -> T) -> C64 {
    let of_run = |start: usize| {
        let (end, mut lanes) = (all.end.min(start + RUN), [T::zero(); LANES]);
        let rest = end - (end - start) % LANES;
        for first in (start..rest).step_by(LANES) {
            lanes.iter_mut().enumerate().for_each(|(lane, sum)| *sum = *sum + term(first + lane));
        }
        lanes.into_iter().chain((rest..end).map(&term)).map(T::widen).sum::<C64>()
    };
    all.clone().step_by(RUN).map(of_run).sum()
}

fn sum<T: Scalar>(count: usize, term: impl Fn(usize) -> T + Sync) -> C64 {
    of_chunks(count, |chunk| sum_on_this_thread(chunk, &term)).sum()
}

fn first_greatest(count: usize, key: impl Fn(usize) -> f64 + Sync) -> Option<usize> {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    let of_chunk = |chunk: Range<usize>| chunk.map(|index| (index, key(index))).reduce(better);
    of_chunks(count, of_chunk).flatten().reduce(better).map(|(index, _)| index)
}

/// The results are in order, whichever thread made each.
fn of_chunks<R: Send + Sync>(
    count: usize,
    work: impl Fn(Range<usize>) -> R + Sync,
) -> impl Iterator<Item = R> {
    let results = Vec::from_iter((0..count.div_ceil(CHUNK_ELEMENTS)).map(|_| OnceLock::new()));
    Partition::share(results.len(), 1, |chunks| {
        for chunk in chunks {
            _ = results[chunk]
                .set(work(chunk * CHUNK_ELEMENTS..count.min((chunk + 1) * CHUNK_ELEMENTS)));
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner)
}
