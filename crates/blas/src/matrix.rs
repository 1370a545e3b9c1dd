//! A view of numbers in memory. A vector is a matrix of one column.

#![allow(unsafe_code, reason = "this is the border to the program's memory")]

use std::ops::Range;
use std::{ptr, slice};

use lanefold_threads::Partition;

use crate::{Format, Scalar};

/// The elements that a thread takes at a time, where each needs little work.
pub(crate) const CHUNK_ELEMENTS: usize = 1 << 15;
/// The columns that are visited together, so that a transposed operand uses whole lines of the cache.
const TILE_COLUMNS: usize = 32;

/// There is no room for a temporary matrix.
#[derive(Debug)]
pub struct NoMemory;

/// The outcome of a routine.
pub type Computed<T = ()> = Result<T, NoMemory>;

/// Where a matrix's elements lie, from the first.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Its rows and columns.
    pub size: [usize; 2],
    /// The elements from one row to the next, and from one column to the next.
    pub strides: [isize; 2],
    /// Whether each element is read as its conjugate.
    pub is_conjugate: bool,
}

/// Like a pointer, it may be copied, and any copy may write.
#[derive(Clone, Copy)]
pub struct Matrix<T> {
    start: *mut T,
    layout: Layout,
}

// SAFETY: the routines of this crate give each thread elements of its own to write.
unsafe impl<T> Send for Matrix<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Matrix<T> {}

impl Layout {
    /// Column after column, with `pitch` elements from each to the next.
    pub fn of_columns(size: [usize; 2], pitch: usize) -> Layout {
        Layout { size, strides: [1, pitch as isize], is_conjugate: false }
    }

    /// With rows and columns exchanged.
    pub fn transposed(self) -> Layout {
        let Layout { size: [rows, columns], strides: [down, across], .. } = self;
        Layout { size: [columns, rows], strides: [across, down], ..self }
    }

    #[inline]
    fn offset(self, row: usize, column: usize) -> isize {
        row as isize * self.strides[0] + column as isize * self.strides[1]
    }
}

impl<T: Scalar> Matrix<T> {
    /// # Safety
    /// Each element must be there, and be free of other threads' writes, for as long as any copy is used.
    pub unsafe fn new(start: *mut T, layout: Layout) -> Self {
        Matrix { start, layout }
    }

    /// Lends a matrix that may be stored in another format. Changes reach it only if it `is_written`.
    ///
    /// # Safety
    /// As for [`Matrix::new`].
    pub unsafe fn converted<R>(
        start: *mut u8,
        format: Format,
        layout: Layout,
        is_written: bool,
        work: impl FnOnce(Self) -> R,
    ) -> Computed<R> {
        if format == T::FORMAT {
            return Ok(work(Matrix { start: start.cast(), layout }));
        }
        let (start, bytes) = (start.expose_provenance(), format.bytes() as isize);
        let at = |row, column| {
            ptr::with_exposed_provenance_mut(
                start.wrapping_add_signed(layout.offset(row, column) * bytes),
            )
        };
        Self::temporary(layout.size, |copy| {
            // SAFETY: the caller's promise.
            copy.assign(|row, column| T::narrow(unsafe { format.load(at(row, column)) }));
            let result = work(if layout.is_conjugate { copy.conjugated() } else { copy });
            if is_written {
                // SAFETY: as above.
                copy.for_each(|row, column| unsafe {
                    format.store(at(row, column), copy.get(row, column).widen())
                });
            }
            result
        })
    }

    /// Lends one of zeros.
    pub(crate) fn temporary<R>(size: [usize; 2], work: impl FnOnce(Self) -> R) -> Computed<R> {
        let (count, mut elements) = (size[0].checked_mul(size[1]).ok_or(NoMemory)?, Vec::new());
        elements.try_reserve_exact(count).map_err(|_| NoMemory)?;
        elements.resize(count, T::zero());
        Ok(work(Matrix { start: elements.as_mut_ptr(), layout: Layout::of_columns(size, size[0]) }))
    }

    /// How many it has.
    pub fn rows(self) -> usize {
        self.layout.size[0]
    }

    /// Likewise.
    pub fn columns(self) -> usize {
        self.layout.size[1]
    }

    /// The same elements, with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Matrix { layout: self.layout.transposed(), ..self }
    }

    /// The same elements, read as their conjugates.
    pub fn conjugated(mut self) -> Self {
        self.layout.is_conjugate ^= true;
        self
    }

    /// One element.
    #[inline]
    pub fn get(self, row: usize, column: usize) -> T {
        // SAFETY: each element is there.
        let value = unsafe { self.at(row, column).read_unaligned() };
        if self.layout.is_conjugate { value.conj() } else { value }
    }

    /// Changes one.
    #[inline]
    pub fn set(self, row: usize, column: usize, value: T) {
        // SAFETY: each element is there.
        unsafe { self.at(row, column).write_unaligned(value) }
    }

    /// Sets each element, on several threads.
    pub fn assign(self, value_at: impl Fn(usize, usize) -> T + Sync) {
        self.for_each(|row, column| self.set(row, column, value_at(row, column)));
    }

    /// Visits each position, on several threads.
    pub fn for_each(self, visit: impl Fn(usize, usize) + Sync) {
        let [rows, columns] = self.layout.size;
        let width = columns.clamp(1, TILE_COLUMNS);
        let height = (CHUNK_ELEMENTS / width).min(rows).max(1);
        let (tiles_down, tiles_across) = (rows.div_ceil(height), columns.div_ceil(width));
        Partition::share(tiles_down * tiles_across, CHUNK_ELEMENTS / (width * height), |tiles| {
            for (top, left) in
                tiles.map(|tile| (tile % tiles_down * height, tile / tiles_down * width))
            {
                let bottom = rows.min(top + height);
                for band in (top..bottom).step_by(TILE_COLUMNS) {
                    for column in left..columns.min(left + width) {
                        (band..bottom.min(band + TILE_COLUMNS)).for_each(|row| visit(row, column));
                    }
                }
            }
        });
    }

    /// Replaces each element of a vector with what `map` makes of it and of another vector's, on several threads.
    pub fn update(self, other: Self, map: impl Fn(T, T) -> T + Copy + Sync) {
        assert!(self.rows() == other.rows() && self.columns() == 1 && other.columns() == 1);
        Partition::share(self.rows(), CHUNK_ELEMENTS, |rows| {
            // With copies of its own, the loop knows that no store changes them.
            let (ours, theirs, map) = (self, other, map);
            if !(ours.is_dense() && theirs.is_dense()) {
                return rows
                    .for_each(|row| ours.set(row, 0, map(ours.get(row, 0), theirs.get(row, 0))));
            }
            for (to, from) in
                rows.map(|row| (ours.start.wrapping_add(row), theirs.start.wrapping_add(row)))
            {
                // SAFETY: each element is there, and is aligned.
                unsafe { to.write(map(to.read(), from.read())) };
            }
        });
    }

    /// Adds a multiple of a column to some sums, one for each row.
    pub(crate) fn accumulate(self, column: usize, factor: T, sums: &mut [T]) {
        if !self.is_dense() {
            return sums
                .iter_mut()
                .zip(0..)
                .for_each(|(sum, row)| *sum = *sum + self.get(row, column) * factor);
        }
        // SAFETY: each element is there, and is aligned. No routine writes a factor of its product.
        let elements = unsafe { slice::from_raw_parts(self.at(0, column), self.rows()) };
        sums.iter_mut().zip(elements).for_each(|(sum, &element)| *sum = *sum + element * factor);
    }

    /// Whether each column is a plain array.
    fn is_dense(self) -> bool {
        self.layout.strides[0] == 1 && !self.layout.is_conjugate && self.start.is_aligned()
    }

    pub(crate) fn part(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.rows() && columns.end <= self.columns());
        let start = self.start.wrapping_offset(self.layout.offset(rows.start, columns.start));
        Matrix { start, layout: Layout { size: [rows.len(), columns.len()], ..self.layout } }
    }

    pub(crate) fn with_rows(self, rows: Range<usize>) -> Self {
        self.part(rows, 0..self.columns())
    }

    pub(crate) fn with_columns(self, columns: Range<usize>) -> Self {
        self.part(0..self.rows(), columns)
    }

    pub(crate) fn swap_rows(self, one: usize, other: usize) {
        for column in 0..self.columns() {
            let value = self.get(one, column);
            self.set(one, column, self.get(other, column));
            self.set(other, column, value);
        }
    }

    /// Lends it with no conjugate pending.
    pub(crate) fn plain<R>(self, work: impl FnOnce(Self) -> R) -> Computed<R> {
        if !self.layout.is_conjugate || matches!(T::FORMAT, Format::F32 | Format::F64) {
            return Ok(work(self));
        }
        Self::temporary(self.layout.size, |copy| {
            copy.assign(|row, column| self.get(row, column));
            work(copy)
        })
    }

    pub(crate) fn start(self) -> *mut T {
        self.start
    }

    pub(crate) fn strides(self) -> [isize; 2] {
        self.layout.strides
    }

    #[inline]
    fn at(self, row: usize, column: usize) -> *mut T {
        assert!(row < self.rows() && column < self.columns());
        self.start.wrapping_offset(self.layout.offset(row, column))
    }
}
