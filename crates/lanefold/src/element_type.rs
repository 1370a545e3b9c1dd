//! Whether the Rust type of an argument suits its parameter.

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::sync::LazyLock;

use lanefold_abi::{Element, Items, Layout, Number, Param, ParamKind};

/// That of a value, or of the elements of a buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementType {
    id: TypeId,
    name: &'static str,
    size: usize,
}

/// The numbers that Rust's own types consist of. Of any other type only the size is known.
static NUMBERS: LazyLock<HashMap<TypeId, Number>> = LazyLock::new(|| {
    use Number::*;
    let scalars = [
        (arrays_of::<i8>(), Char),
        (arrays_of::<u8>(), Uchar),
        (arrays_of::<bool>(), Uchar),
        (arrays_of::<i16>(), Short),
        (arrays_of::<u16>(), Ushort),
        (arrays_of::<i32>(), Int),
        (arrays_of::<u32>(), Uint),
        (arrays_of::<char>(), Uint),
        (arrays_of::<i64>(), Long),
        (arrays_of::<isize>(), Long),
        (arrays_of::<u64>(), Ulong),
        (arrays_of::<usize>(), Ulong),
        (arrays_of::<f32>(), Float),
        (arrays_of::<f64>(), Double),
    ];
    let each = |(ids, number): (Vec<_>, _)| ids.into_iter().map(move |id| (id, number));
    scalars.into_iter().flat_map(each).collect()
});

/// The type itself, and its vectors and square matrices.
fn arrays_of<T: 'static>() -> Vec<TypeId> {
    macro_rules! ids {
        ($($length:literal)*) => {
            vec![TypeId::of::<T>(), $(TypeId::of::<[T; $length]>(), TypeId::of::<[[T; $length]; $length]>()),*]
        };
    }
    ids!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 32 64)
}

impl ElementType {
    pub fn of<T: 'static>() -> ElementType {
        ElementType { id: TypeId::of::<T>(), name: type_name::<T>(), size: size_of::<T>() }
    }

    /// Why it cannot be passed for a parameter, in a value or else in a buffer.
    pub fn mismatch(self, param: &Param, is_value: bool) -> Option<String> {
        let (subject, escape) = match (param.kind, is_value) {
            (ParamKind::Value(_), true) => ("value", "Arg::bytes"),
            // Without the source's types, what is loaded through a pointer is only a hint.
            (ParamKind::Buffer { .. }, false) if param.has_source_type => {
                ("buffer", "Arg::raw_buffer")
            }
            _ => return None,
        };
        let complaint = match NUMBERS.get(&self.id) {
            Some(&number) => self.mismatch_of_numbers(number, param),
            None => self.mismatch_of_size(param).filter(|_| !is_value),
        };
        complaint.map(|it| format!("the {subject} {it}. If its bytes are right, use {escape}"))
    }

    fn mismatch_of_numbers(self, number: Number, param: &Param) -> Option<String> {
        // Rust has no type for a `half`.
        let suits =
            |wanted| number.is_like(wanted) || (number, wanted) == (Number::Ushort, Number::Half);
        if let Some(Element { number: wanted, .. }) = param.element.filter(|it| !suits(it.number)) {
            return Some(format!("holds {}, not {wanted}", self.name));
        }
        // Only the type matters, so a buffer is taken to be endless.
        let (count, row) =
            (if param.is_buffer() { u64::MAX } else { 1 }, (self.size / number.size()) as u64);
        let layout = if number.size() == 1 { Layout::Bytes(1) } else { Layout::Number(number) };
        let items = Items { layout, shape: vec![count, row] };
        let of_vector = param
            .element
            .filter(|_| param.is_buffer())
            .and_then(|it| items.mismatch_for_vector(it));
        of_vector.or_else(|| items.mismatch_for_struct(param, false))
    }

    /// A struct must have the size of the kernel's. It may also be some of the kernel's vectors, or part of one.
    fn mismatch_of_size(self, param: &Param) -> Option<String> {
        let (size, wanted) = (self.size, param.pointee_size?);
        let fits = |it: Element| {
            size.is_multiple_of(wanted)
                || (wanted.is_multiple_of(size) && size.is_multiple_of(it.number.size()))
        };
        (size != wanted && !param.element.is_some_and(fits))
            .then(|| format!("holds {}, which has {size} bytes, not {wanted}", self.name))
    }
}
