//! How an array lies in registers.
//!
//! The array is a sequence of *cells* of one type. Where every run-time index moves by a multiple
//! of several cells, as in an array of structs, the cells form *rows* of that length, and each
//! *column* is a vector of its own. An index then chooses among the rows only.
//!
//! ```text
//! struct { float distance; int id; } hits[4]   =>   <4 x i32> distances, <4 x i32> ids
//! ```

use lanefold_llvm::{Inst, Type};
use num_integer::gcd;

use super::limits::{Limits, REGISTER_BYTES};
use super::outcome::Obstacle;
use crate::analysis::private::{Access, AccessKind, Leaf, PrivateArray, leaves};

/// An array of so few scalars is exempt from every limit, unless they are absurdly wide.
const TINY_SCALARS: u64 = 4;
const MAX_TINY_BYTES: u64 = 256;

/// The back end gives each element of a longer vector of bytes or halves a whole register, so
/// those are packed into words.
const MAX_NARROW_CELLS: u64 = 16;

/// The back end indexes vectors of 32-bit cells of every length up to this one. Other vectors it
/// copies to the stack at each use, unless their length is a power of two.
const LONGEST_ODD_VECTOR: u64 = 12;

/// It indexes no vector of cells that have more bytes than this.
const WIDEST_INDEXED_CELL: u64 = 8;

/// Far larger than any array in registers, and small enough to leave numbers for null below it.
const MAX_STRIDE: u64 = 1 << 20;

pub(super) struct Layout<'m> {
    pub cell: Type<'m>,
    pub rows: u64,
    pub columns: u64,
    pub row_bytes: u64,
    /// The length of each column's vector, with padding. Without one, each cell is a scalar.
    pub vector_length: Option<u64>,
    /// The registers that the array's own bytes fill.
    pub registers: u64,
    /// Whether any access has an offset or length that is known only at run time.
    pub is_indexed: bool,
    pub is_tiny: bool,
    max_vector_bytes: u64,
}

impl<'m> Layout<'m> {
    pub fn of(array: &PrivateArray<'m>, limits: &Limits) -> Result<Self, Obstacle> {
        let (registers, is_tiny) = (array.size.div_ceil(REGISTER_BYTES), is_tiny(array));
        let limit = limits.array_registers.min(limits.processor.addressable_registers);
        if registers > limit && !is_tiny {
            return Err(Obstacle::OverArrayLimit { needed: registers, limit });
        }
        Ok(Layout::with_cell(array, choose_cell(array)?, limits.max_vector_bytes(), is_tiny))
    }

    fn with_cell(
        array: &PrivateArray,
        cell: Type<'m>,
        max_vector_bytes: u64,
        is_tiny: bool,
    ) -> Self {
        let cells = array.size.div_ceil(cell.size()).max(1);
        let row_cells = cells_per_row(stride(array), cell);
        let rows = cells.div_ceil(row_cells);
        let is_indexed = array
            .accesses
            .iter()
            .any(|access| access.offset.constant().is_none() || access.length.constant().is_none());
        let length = match is_indexed {
            _ if rows == 1 || rows * cell.size() > max_vector_bytes => None,
            _ if cell.size() > WIDEST_INDEXED_CELL => None,
            true if cell.size() == REGISTER_BYTES && rows <= LONGEST_ODD_VECTOR => Some(rows),
            true => Some(rows.next_power_of_two()),
            // The fields of a struct have lives of their own, and unused ones cost nothing.
            false => is_plain(array).then_some(rows),
        };
        Layout {
            cell,
            rows,
            columns: row_cells.min(cells),
            row_bytes: row_cells * cell.size(),
            vector_length: length,
            is_indexed,
            registers: array.size.div_ceil(REGISTER_BYTES),
            is_tiny,
            max_vector_bytes,
        }
    }

    /// The layout in the same cells, once the array's accesses have been cut into them.
    pub fn refitted(&self, array: &PrivateArray<'m>) -> Self {
        Layout::with_cell(array, self.cell, self.max_vector_bytes, self.is_tiny)
    }

    /// The registers that it takes with padding.
    pub fn padded_registers(&self) -> u64 {
        let cells = self.columns * self.vector_length.unwrap_or(self.rows);
        (cells * self.cell.size()).div_ceil(REGISTER_BYTES)
    }
}

/// The largest number of bytes by a multiple of which every pointer varies, or 0 if none does.
pub(super) fn stride(array: &PrivateArray) -> u64 {
    let pointers = array.derived.iter().map(|pointer| array.offset_of(pointer.value()));
    let lengths = array.accesses.iter().filter(|it| it.length.constant().is_none());
    let moduli = pointers.map(|offset| offset.modulus).chain(lengths.map(|_| REGISTER_BYTES));
    match moduli.fold(0, gcd) {
        stride if stride > MAX_STRIDE => gcd(stride, MAX_STRIDE),
        stride => stride,
    }
}

fn cells_per_row(stride: u64, cell: Type) -> u64 {
    if stride.is_multiple_of(cell.size()) { (stride / cell.size()).max(1) } else { 1 }
}

/// Whether the array is declared with one element type, is loaded and stored at its elements, and
/// is filled or copied only in lengths that are known.
pub(super) fn is_plain(array: &PrivateArray) -> bool {
    let [(slot, _)] = array.slots[..] else { return false };
    let Some(element) = only(leaves(slot.allocated_type()).map(|leaf| leaf.ty.lanes().0)) else {
        return false;
    };
    let is_plain = |access: &Access| match access.value_type() {
        Some(_) => access.offset.is_multiple_of(element.size()),
        None => access.length.constant().is_some(),
    };
    array.accesses.iter().all(is_plain)
}

fn is_tiny(array: &PrivateArray) -> bool {
    let scalars = |&(slot, _): &(Inst, u64)| match slot.operand(0).as_uint() {
        Some(0) | None => 0,
        Some(count) => {
            let each = leaves(slot.allocated_type()).map(|leaf| u64::from(leaf.ty.lanes().1));
            count * each.sum::<u64>()
        }
    };
    array.size <= MAX_TINY_BYTES && array.slots.iter().map(scalars).sum::<u64>() <= TINY_SCALARS
}

/// The one type that the array is accessed as, if it can be that, and otherwise `i32`.
fn choose_cell<'m>(array: &PrivateArray<'m>) -> Result<Type<'m>, Obstacle> {
    if array.accesses.iter().any(|access| access.kind == AccessKind::Atomic) {
        return Err(Obstacle::AtomicAccess);
    }
    if !array.accesses.iter().all(Access::has_few_leaves) {
        return Err(Obstacle::NotWholeBytes);
    }
    let values = array.accesses.iter().filter_map(Access::value_type);
    let parts: Vec<_> = values.flat_map(leaves).collect();
    let common = only(parts.iter().map(|leaf| leaf.ty.lanes().0));
    match common.filter(|&scalar| can_be_cell(scalar, array, &parts)) {
        Some(scalar) => Ok(scalar),
        None if parts.iter().all(Leaf::is_plain_bits) => Ok(array.slots[0].0.module().int_type(32)),
        None => Err(Obstacle::NotWholeBytes),
    }
}

fn can_be_cell<'m>(scalar: Type<'m>, array: &PrivateArray<'m>, parts: &[Leaf<'m>]) -> bool {
    let size = scalar.size();
    let is_aligned = parts.iter().all(|leaf| leaf.offset.is_multiple_of(size))
        && array.accesses.iter().all(|access| access.offset.is_multiple_of(size));
    let mut transfers = array.accesses.iter().filter(|access| access.value_type().is_none());
    let is_moved_whole = if (Leaf { ty: scalar, offset: 0 }).is_plain_bits() {
        size == scalar.store_size() && transfers.all(|it| it.length.is_multiple_of(size))
    } else {
        let is_pointer = scalar.address_space().is_some();
        is_pointer && transfers.count() == 0 && parts.iter().all(|leaf| leaf.ty == scalar)
    };
    let is_worth_packing = size < REGISTER_BYTES && array.size > MAX_NARROW_CELLS * size;
    size.is_power_of_two() && is_aligned && is_moved_whole && !is_worth_packing
}

/// The type, if there is just one.
fn only<'m>(mut types: impl Iterator<Item = Type<'m>>) -> Option<Type<'m>> {
    types.next().filter(|&first| types.all(|ty| ty == first))
}
