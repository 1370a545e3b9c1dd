//! How an array lies in registers.
//!
//! The array is a sequence of *elements* of one type. Where every run-time index moves by a multiple
//! of several elements, as in an array of structs, the elements form *rows* of that length, and each
//! *column* has registers of its own. An index then chooses among the rows only.
//!
//! ```text
//! struct { float distance; int id; } hits[4]   =>   <4 x i32> distances, <4 x i32> ids
//! ```
//!
//! A column is made of *parts*, each a vector or a scalar. The [`Form`] says which.

use lanefold_llvm::{Inst, Type};
use num_integer::gcd;

use super::limits::{Limits, REGISTER_BYTES};
use crate::analysis::private::{Access, AccessKind, Leaf, PrivateArray, leaves};
use crate::decision::Obstacle;

/// An array of so few scalars is exempt from every limit, unless they are absurdly wide.
const TINY_SCALARS: u64 = 4;
const MAX_TINY_BYTES: u64 = 256;

/// The back end gives each element of a longer vector of bytes or halves a whole register, so
/// those are packed into words.
const MAX_NARROW_ELEMENTS: u64 = 4;

/// The back end indexes vectors of 32-bit elements of every length up to this one. Other vectors it
/// may copy to the stack at each use, unless their length is a power of two.
const LONGEST_ODD_VECTOR: u64 = 12;

/// It indexes no vector of elements that have more bytes than this.
const WIDEST_INDEXED_ELEMENT: u64 = 8;

/// Where this many comparisons and selects will do, it uses them even for a uniform index.
const MAX_EXPANDED_INSTS: u64 = 16;

/// Each part adds to the work of every access, and with more than these scratch is cheaper.
const MAX_PARTS: usize = 3;

/// Far larger than any array in registers, and small enough to leave numbers for null below it.
const MAX_STRIDE: u64 = 1 << 20;

/// What a column is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The shortest vector that the back end can index.
    Vector,
    /// A vector of just the array's length, which is what LLVM's own promotion makes.
    UnpaddedVector,
    /// This many parts, in which a uniform index moves one register and selects nothing.
    Indexed(usize),
    /// Scalars. An access compares its index with each row, and a read and a write share that work.
    Chain,
    /// Scalars that are read by a tree of selects, with one test for each bit of the index.
    Tree,
}

/// A vector, or a scalar if its length is 1.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The rows that it holds.
    pub rows: u64,
    /// Those and its padding.
    pub length: u64,
}

#[derive(Clone)]
pub(super) struct RegisterLayout<'m> {
    pub element: Type<'m>,
    pub rows: u64,
    pub columns: u64,
    pub row_bytes: u64,
    pub form: Form,
    /// Those of each column, from its first row on.
    pub parts: Vec<Part>,
    /// The registers that the array's own bytes fill.
    pub registers: u64,
    /// Whether any access has an offset or length that is known only at run time.
    pub is_indexed: bool,
    pub is_tiny: bool,
    max_vector_bytes: u64,
}

impl<'m> RegisterLayout<'m> {
    /// The layout in one vector, or in scalars where none will do.
    pub fn of(array: &PrivateArray<'m>, limits: &Limits) -> Result<Self, Obstacle> {
        let (registers, is_tiny) = (array.size.div_ceil(REGISTER_BYTES), is_tiny(array));
        let limit = limits.array_registers.min(limits.processor.addressable_registers);
        if registers > limit && !is_tiny {
            return Err(Obstacle::OverArrayLimit { needed: registers, limit });
        }
        let scalars =
            RegisterLayout::in_scalars(array, choose_element(array)?, limits.max_vector_bytes());
        let form = match scalars.is_indexed {
            true => Form::Vector,
            false if is_plain(array) => Form::UnpaddedVector,
            // The fields of a struct have lives of their own, and unused ones cost nothing.
            false => Form::Tree,
        };
        Ok(scalars.in_form(form).unwrap_or(scalars))
    }

    fn in_scalars(array: &PrivateArray, element: Type<'m>, max_vector_bytes: u64) -> Self {
        let elements = array.size.div_ceil(element.size()).max(1);
        let row_elements = elements_per_row(stride(array), element);
        let rows = elements.div_ceil(row_elements);
        RegisterLayout {
            element,
            rows,
            columns: row_elements.min(elements),
            row_bytes: row_elements * element.size(),
            form: Form::Tree,
            parts: scalars(rows),
            is_indexed: is_indexed(array),
            registers: array.size.div_ceil(REGISTER_BYTES),
            is_tiny: is_tiny(array),
            max_vector_bytes,
        }
    }

    /// This layout, and then the others that are worth pricing.
    pub fn with_alternatives(&self) -> Vec<Self> {
        let indexed = (1..=MAX_PARTS).filter(|_| !self.is_tiny).map(Form::Indexed);
        let forms = indexed.chain([Form::Chain, Form::Tree]);
        let others = forms.filter(|&form| self.is_indexed && form != self.form);
        [self.clone()].into_iter().chain(others.filter_map(|form| self.in_form(form))).collect()
    }

    /// The same elements in another form, if they can take it.
    pub fn in_form(&self, form: Form) -> Option<Self> {
        let rows = self.rows;
        let vector = |length| self.can_be_vector().then(|| vec![Part { rows, length }]);
        let parts = match form {
            Form::Chain | Form::Tree => scalars(rows),
            Form::UnpaddedVector => vector(rows)?,
            Form::Vector => vector((rows..).find(|&length| self.can_be_indexed(length))?)?,
            Form::Indexed(count) => self.indexed_parts(count)?,
        };
        Some(RegisterLayout { form, parts, ..self.clone() })
    }

    /// The same elements as scalars, with a row for each.
    pub fn in_one_column(&self) -> Self {
        let (rows, row_bytes) = (self.rows * self.columns, self.element.size());
        let (form, parts) = (Form::Tree, scalars(rows));
        RegisterLayout { rows, columns: 1, row_bytes, form, parts, ..self.clone() }
    }

    /// The layout in the same elements, once the array's accesses have been cut into them.
    pub fn refitted(&self, array: &PrivateArray<'m>) -> Self {
        let mut scalars = RegisterLayout::in_scalars(array, self.element, self.max_vector_bytes);
        if self.row_bytes == self.element.size() {
            scalars = scalars.in_one_column();
        }
        scalars.in_form(self.form).or_else(|| scalars.in_form(Form::Vector)).unwrap_or(scalars)
    }

    /// The registers that it takes with padding.
    pub fn padded_registers(&self) -> u64 {
        self.registers_of(self.parts.iter())
    }

    /// Those that the back end allocates. It widens any vector that it indexes.
    pub fn allocated_registers(&self) -> u64 {
        let is_widened = self.form == Form::UnpaddedVector && self.is_indexed;
        let widened = self.in_form(Form::Vector).filter(|_| is_widened);
        widened.as_ref().unwrap_or(self).padded_registers()
    }

    /// Those that are in vectors.
    pub fn vector_registers(&self) -> u64 {
        self.registers_of(self.parts.iter().filter(|part| part.length > 1))
    }

    /// The registers of one element.
    pub fn words(&self) -> f64 {
        self.element.size().div_ceil(REGISTER_BYTES) as f64
    }

    /// Whether the back end reaches an element of this part at a uniform index without selects.
    pub fn has_indexed_moves(&self, part: &Part) -> bool {
        let words = self.element.size() / REGISTER_BYTES;
        words > 0 && part.length * (1 + words) > MAX_EXPANDED_INSTS
    }

    /// Whether it has columns, which even a uniform index reads by a select for each row.
    pub fn selects_rows(&self) -> bool {
        self.columns > 1 && !self.is_tiny && !self.has_indexed_moves(&self.parts[0])
    }

    fn registers_of<'a>(&self, parts: impl Iterator<Item = &'a Part>) -> u64 {
        let elements = self.columns * parts.map(|part| part.length).sum::<u64>();
        (elements * self.element.size()).div_ceil(REGISTER_BYTES)
    }

    fn can_be_vector(&self) -> bool {
        let bytes = self.element.size();
        self.rows > 1
            && self.rows * bytes <= self.max_vector_bytes
            && bytes <= WIDEST_INDEXED_ELEMENT
    }

    fn can_be_indexed(&self, length: u64) -> bool {
        length.is_power_of_two()
            || (self.element.size() == REGISTER_BYTES && length <= LONGEST_ODD_VECTOR)
    }

    /// The `count` parts with the least padding. Only the last has any, or may be a scalar.
    fn indexed_parts(&self, count: usize) -> Option<Vec<Part>> {
        if self.element.size() > WIDEST_INDEXED_ELEMENT {
            return None;
        }
        let is_usable = |&length: &u64| {
            self.can_be_indexed(length) && self.has_indexed_moves(&Part { rows: length, length })
        };
        let longest =
            (self.max_vector_bytes / self.element.size()).min(self.rows.next_power_of_two() * 4);
        let lengths: Vec<_> = (1..=longest).filter(is_usable).collect();
        split(self.rows, count, &lengths).filter(|parts| parts[0].length > 1)
    }
}

fn scalars(rows: u64) -> Vec<Part> {
    vec![Part { rows: 1, length: 1 }; rows as usize]
}

/// Spreads rows over `count` parts whose lengths are among these, which ascend.
fn split(rows: u64, count: usize, lengths: &[u64]) -> Option<Vec<Part>> {
    if count == 1 {
        let length = [1].iter().chain(lengths).copied().find(|&length| length >= rows)?;
        return Some(vec![Part { rows, length }]);
    }
    let starting_with = |&length: &u64| {
        let rest = split(rows - length, count - 1, lengths)?;
        Some([vec![Part { rows: length, length }], rest].concat())
    };
    let choices = lengths.iter().rev().filter(|&&length| length < rows).filter_map(starting_with);
    choices.min_by_key(|parts| parts.iter().map(|part| part.length).sum::<u64>())
}

fn is_indexed(array: &PrivateArray) -> bool {
    array.accesses.iter().any(|it| it.offset.constant().is_none() || it.length.constant().is_none())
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

fn elements_per_row(stride: u64, element: Type) -> u64 {
    if stride.is_multiple_of(element.size()) { (stride / element.size()).max(1) } else { 1 }
}

/// Whether the array is declared with one element type, is loaded and stored at its elements, and
/// is filled or copied only in lengths that are known.
pub(super) fn is_plain(array: &PrivateArray) -> bool {
    let Some(element) = declared_element(array) else { return false };
    let is_plain = |access: &Access| match access.value_type() {
        Some(_) => access.offset.is_multiple_of(element.size()),
        None => access.length.constant().is_some(),
    };
    array.accesses.iter().all(is_plain)
}

/// The one scalar type that a single variable is made of.
pub(super) fn declared_element<'m>(array: &PrivateArray<'m>) -> Option<Type<'m>> {
    let [(slot, _)] = array.slots[..] else { return None };
    only(leaves(slot.allocated_type()).map(|leaf| leaf.ty.scalar()))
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
fn choose_element<'m>(array: &PrivateArray<'m>) -> Result<Type<'m>, Obstacle> {
    if array.accesses.iter().any(|access| access.kind == AccessKind::Atomic) {
        return Err(Obstacle::AtomicAccess);
    }
    if !array.accesses.iter().all(Access::has_few_leaves) {
        return Err(Obstacle::NotWholeBytes);
    }
    let values = array.accesses.iter().filter_map(Access::value_type);
    let parts: Vec<_> = values.flat_map(leaves).collect();
    let common = only(parts.iter().map(|leaf| leaf.ty.scalar()));
    match common.filter(|&scalar| can_be_element(scalar, array, &parts)) {
        Some(scalar) => Ok(scalar),
        None if parts.iter().all(Leaf::is_plain_bits) => Ok(array.slots[0].0.module().int_type(32)),
        None => Err(Obstacle::NotWholeBytes),
    }
}

fn can_be_element<'m>(scalar: Type<'m>, array: &PrivateArray<'m>, parts: &[Leaf<'m>]) -> bool {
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
    let is_worth_packing = size < REGISTER_BYTES && array.size > MAX_NARROW_ELEMENTS * size;
    size.is_power_of_two() && is_aligned && is_moved_whole && !is_worth_packing
}

/// The type, if there is just one.
fn only<'m>(mut types: impl Iterator<Item = Type<'m>>) -> Option<Type<'m>> {
    types.next().filter(|&first| types.all(|ty| ty == first))
}
