//! Whether an array suits the structs that a parameter is or points to.

mod members;
mod sizes;

use lanefold_launch::{Number, Param};
use npyz::DType;

const ESCAPE: &str = "or give .view(\"uint8\") if its bytes are right";

/// A way in which it does not.
pub struct Misfit {
    /// It completes a sentence that starts with the file's name.
    pub complaint: String,
    /// Whether the bytes cannot be right.
    pub is_certain: bool,
}

/// The gravest misfit of records that have `size` bytes each.
pub fn of_records(dtype: &DType, size: usize, contents: &[u8], param: &Param) -> Option<Misfit> {
    let of_size = struct_size(param).and_then(|wanted| sizes::compare_record(size, wanted));
    gravest(of_size, members::compare_fields(dtype, &param.members), contents)
}

/// The gravest misfit of numbers that are all of one type.
pub fn of_numbers(stored: Number, shape: &[u64], contents: &[u8], param: &Param) -> Option<Misfit> {
    let of_size = struct_size(param).and_then(|it| sizes::compare_rows(stored.size(), shape, it));
    gravest(of_size, members::compare_number(stored, &param.members), contents)
}

/// A struct of CUDA whose members are alike may be known only by their type, and by its size.
fn struct_size(param: &Param) -> Option<usize> {
    let element_size = param.element.map_or(0, |it| it.number.size() * it.stored_count());
    param.pointee_size.filter(|&size| param.is_buffer() && size > element_size)
}

fn gravest(of_size: Option<Misfit>, of_type: Option<Misfit>, contents: &[u8]) -> Option<Misfit> {
    // Zeros are zeros in every type.
    let of_type = of_type.filter(|_| contents.iter().any(|&byte| byte != 0));
    of_size.into_iter().chain(of_type).min_by_key(|misfit| !misfit.is_certain)
}
