//! NumPy's types as OpenCL's.

use lanefold_launch::Number;
use npyz::{DType, TypeChar, TypeStr};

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

pub fn numpy_name(number: Number) -> String {
    format!("{:?}{}", type_char(number), 8 * number.size()).to_lowercase()
}

fn type_char(number: Number) -> TypeChar {
    match number {
        _ if number.is_float() => TypeChar::Float,
        _ if number.is_unsigned() => TypeChar::Uint,
        _ => TypeChar::Int,
    }
}
