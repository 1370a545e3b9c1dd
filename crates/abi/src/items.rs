//! What the elements of a user's array are, and whether they suit what a kernel takes them for.

use crate::{Element, Member, Number, Param, ParamKind};

/// The type and the shape of an array.
#[derive(Clone, Debug, Hash)]
pub struct Items {
    /// That of one item.
    pub layout: Layout,
    /// The length of each axis. The last index changes fastest.
    pub shape: Vec<u64>,
}

/// What some bytes hold.
#[derive(Clone, Debug, Hash)]
pub enum Layout {
    /// One number.
    Number(Number),
    /// This many bytes, which may stand for anything.
    Bytes(usize),
    /// This many bytes that hold no number.
    Padding(usize),
    /// An element, so many times.
    Array(Box<Layout>, usize),
    /// Fields one after another, each with the offset of its end.
    Record(Vec<(Layout, usize)>),
}

/// What a program-scope variable starts as.
#[derive(Clone, Debug, Hash)]
pub struct InitialValue {
    /// The variable's name in the source.
    pub name: String,
    /// Its first bytes. The rest are zeros.
    pub bytes: Vec<u8>,
    /// What those are, unless they are raw.
    pub items: Option<Items>,
}

impl Layout {
    /// In bytes.
    pub fn size(&self) -> usize {
        match self {
            Layout::Number(number) => number.size(),
            Layout::Bytes(size) | Layout::Padding(size) => *size,
            Layout::Array(element, count) => element.size() * count,
            Layout::Record(fields) => fields.last().map_or(0, |&(_, end)| end),
        }
    }

    /// The innermost part that holds a byte, and how far into that it is. The layout is taken to repeat.
    fn part_at(&self, offset: usize) -> (&Layout, usize) {
        let offset = offset % self.size();
        match self {
            Layout::Array(element, _) => element.part_at(offset),
            Layout::Record(fields) => {
                let (field, end) = &fields[fields.partition_point(|&(_, end)| end <= offset)];
                field.part_at(offset - (end - field.size()))
            }
            _ => (self, offset),
        }
    }
}

/// Each complaint continues a sentence whose subject is the array.
impl Items {
    /// What to do about a complaint, if the array is NumPy's.
    pub const NUMPY_ADVICE: &str = "give it a dtype with the same members and align=True, \
        or give .view(\"uint8\") if its bytes are right";

    /// Compares them with the struct that a parameter is or points to, if it has one. Zeros are zeros in
    /// every type, so for an array that has nothing else only sizes count.
    pub fn mismatch_for_struct(&self, param: &Param, is_all_zeros: bool) -> Option<String> {
        // A struct of CUDA whose members are alike may be known only by their type, and by its size.
        let element_size = param.element.map_or(0, |it| it.number.size() * it.stored_count());
        let size = match param.kind {
            ParamKind::Value(size) => size,
            _ => param.pointee_size?,
        };
        let of_size =
            || self.mismatch_of_size(size).filter(|_| param.is_buffer() && size > element_size);
        let of_types = self.mismatch_of_types(&param.members, size).filter(|_| !is_all_zeros);
        of_size().or(of_types)
    }

    /// A row of numbers must hold whole vectors, unless several rows make one.
    pub fn mismatch_for_vector(&self, element: Element) -> Option<String> {
        let &[_, .., length] = &self.shape[..] else { return None };
        let size = (element.number.size() * element.stored_count()) as u64;
        let row = length.saturating_mul(self.layout.size() as u64);
        let is_stacked = self.row_sizes().take(self.shape.len() - 1).any(|it| it == size);
        (length > 1 && !row.is_multiple_of(size) && !is_stacked).then(|| {
            let Element { number, count } = element;
            format!("has rows of {row} bytes, but a {number}{count} takes {size}")
        })
    }

    /// A record must be one struct. Numbers may be the structs' bytes, a row for each struct, or the
    /// structs one after another.
    pub fn mismatch_of_size(&self, struct_size: usize) -> Option<String> {
        let (size, wanted) = (self.layout.size() as u64, struct_size as u64);
        let divides = wanted.is_multiple_of(size);
        let (what, held) = match (&self.layout, &self.shape[..]) {
            (Layout::Record(_), _) if size == wanted => return None,
            (Layout::Record(_), _) => ("records", size),
            _ if size == 1 || self.row_sizes().any(|it| it == wanted) => return None,
            (_, &[_, .., length]) if length > 1 => {
                // A row with more numbers than the struct has bytes is no list of its members.
                let row = length.saturating_mul(size);
                if divides && length > wanted && row.is_multiple_of(wanted) {
                    return None;
                }
                ("rows", row)
            }
            _ if divides => return None,
            _ => ("numbers", size),
        };
        Some(format!("holds {what} of {held} bytes, but the struct has {wanted}"))
    }

    /// Compares the types within the first `bytes`, signs aside.
    pub fn mismatch_of_types(&self, members: &[Member], bytes: usize) -> Option<String> {
        let held = self.row_sizes().last().unwrap_or(self.layout.size() as u64);
        let end = bytes.min(held as usize);
        members.iter().find_map(|member| {
            let mut offsets = member.offsets().take_while(|&offset| offset < end);
            offsets.find_map(|offset| self.mismatch_at(offset, member.number))
        })
    }

    fn mismatch_at(&self, offset: usize, wanted: Number) -> Option<String> {
        let differs = |byte| match self.layout.part_at(offset + byte) {
            (Layout::Bytes(_), _) => None,
            (&Layout::Number(number), within) if within == byte && number.is_like(wanted) => None,
            (Layout::Number(number), within) if matches!(self.layout, Layout::Record(_)) => {
                let start = (offset + byte - within) % self.layout.size();
                Some(format!("{} at byte {start} of a record", number.sized_name()))
            }
            (Layout::Number(number), _) => Some(number.sized_name()),
            _ => Some("padding".into()),
        };
        let held = (0..wanted.size()).find_map(differs)?;
        Some(format!("holds {held}, where the kernel has {} at byte {offset}", wanted.sized_name()))
    }

    /// The bytes of the last axis, of the last two, and so on.
    fn row_sizes(&self) -> impl Iterator<Item = u64> {
        self.shape.iter().rev().scan(self.layout.size() as u64, |size, &extent| {
            *size = size.saturating_mul(extent);
            Some(*size)
        })
    }
}
