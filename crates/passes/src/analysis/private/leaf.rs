//! The scalars and vectors that make up a type.

use lanefold_llvm::{Type, TypeKind};

/// A part of a type that is neither an array nor a struct.
#[derive(Clone, Debug)]
pub struct Leaf<'m> {
    /// Its type.
    pub ty: Type<'m>,
    /// Its byte offset in the whole.
    pub offset: u64,
}

/// The leaves of a sized type, in order. They are made on demand, since an array may have billions.
pub fn leaves(ty: Type<'_>) -> impl Iterator<Item = Leaf<'_>> {
    // Each entry is a run of values of one type: the first, and how many there are.
    let mut runs = vec![(Leaf { ty, offset: 0 }, 1)];
    std::iter::from_fn(move || {
        loop {
            let (Leaf { ty, offset }, count) = runs.pop()?;
            if count == 0 || ty.size() == 0 {
                continue;
            }
            runs.push((Leaf { ty, offset: offset.wrapping_add(ty.size()) }, count - 1));
            match ty.kind() {
                TypeKind::Array(ty, length) => runs.push((Leaf { ty, offset }, length)),
                TypeKind::Struct => {
                    for (index, field) in ty.fields().into_iter().enumerate().rev() {
                        let offset = offset.wrapping_add(ty.field_offset(index));
                        runs.push((Leaf { ty: field, offset }, 1));
                    }
                }
                _ => return Some(Leaf { ty, offset }),
            }
        }
    })
}

impl Leaf<'_> {
    /// The largest power of two that divides its offset and size.
    pub fn largest_word(&self) -> u64 {
        1 << (self.offset | self.ty.store_size()).trailing_zeros()
    }

    /// Whether its bytes can be taken apart and put together again. `i1` has no bytes of its own,
    /// and a pointer wider than an address, such as a buffer descriptor, has no integer form.
    pub fn is_plain_bits(&self) -> bool {
        let (scalar, _) = self.ty.lanes();
        match scalar.kind() {
            TypeKind::Int(_) | TypeKind::Float => scalar.bits().is_multiple_of(8),
            TypeKind::Pointer(_) => matches!(scalar.bits(), 32 | 64),
            _ => false,
        }
    }
}
