//! NumPy's types as OpenCL's.

use lanefold_abi::{Layout, Number};
use npyz::{DType, Field, TypeChar, TypeStr};

/// The numbers of one item, and how many it has. A truth value is a byte, and a complex number is two reals.
pub fn number_of(ty: &TypeStr) -> Option<(Number, usize)> {
    let (kind, count) = match ty.type_char() {
        TypeChar::Bool => (TypeChar::Uint, 1),
        TypeChar::Complex => (TypeChar::Float, 2),
        kind => (kind, 1),
    };
    let size = ty.num_bytes()? / count;
    let is_it = |&number: &Number| type_char(number) == kind && number.size() == size;
    Some((Number::ALL.into_iter().find(is_it)?, count))
}

/// Whether it has nothing but numbers of one type.
pub fn is_row_of(dtype: &DType, number: Number) -> bool {
    match dtype {
        DType::Plain(ty) => number_of(ty).is_some_and(|(stored, _)| stored == number),
        DType::Array(_, element) => is_row_of(element, number),
        DType::Record(parts) => parts.iter().all(|part| is_row_of(&part.dtype, number)),
    }
}

/// The size of the dtype must not overflow.
pub fn layout_of(dtype: &DType) -> Layout {
    let size = dtype.num_bytes().unwrap_or_default();
    match dtype {
        DType::Plain(ty) => match number_of(ty) {
            Some((number, 1)) => Layout::Number(number),
            Some((number, count)) => Layout::Array(Layout::Number(number).into(), count),
            None if ty.type_char() == TypeChar::ByteStr => Layout::Bytes(size),
            None => Layout::Padding(size),
        },
        DType::Array(1, element) => layout_of(element),
        DType::Array(count, element) => match layout_of(element) {
            Layout::Number(number) if number.size() == 1 => Layout::Bytes(size),
            element => Layout::Array(element.into(), *count as usize),
        },
        DType::Record(fields) => {
            let place = |end: &mut usize, field: &Field| {
                *end += field.dtype.num_bytes().unwrap_or_default();
                Some((layout_of(&field.dtype), *end))
            };
            Layout::Record(fields.iter().scan(0, place).collect())
        }
    }
}

fn type_char(number: Number) -> TypeChar {
    match number {
        _ if number.is_float() => TypeChar::Float,
        _ if number.is_unsigned() => TypeChar::Uint,
        _ => TypeChar::Int,
    }
}
