//! Whether the shape of an array suits the size of the structs that a parameter points to.
//!
//! Each error completes a sentence that starts with the file's name.

use std::cmp::Ordering;

use lanefold_launch::{Param, ParamKind};

use crate::files;

/// The size of the struct that a parameter points to.
pub fn pointee_size(param: &Param) -> Option<usize> {
    let is_to_struct = param.element.is_none() && matches!(param.kind, ParamKind::Buffer { .. });
    param.pointee_size.filter(|&size| is_to_struct && size > 0)
}

/// A record should be one struct.
pub fn check_records(record_size: usize, struct_size: usize) -> Result<(), String> {
    let advice = match record_size.cmp(&struct_size) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => "give its dtype the same members, and align=True",
        Ordering::Greater => "give its dtype the same members, of the same types",
    };
    let complaint =
        format!("holds records of {record_size} bytes, but the struct has {struct_size}: {advice}");
    judge(record_size as u64, struct_size as u64, complaint)
}

/// The bytes may well be right where one size is a multiple of the other, so that is only a warning.
fn judge(held: u64, struct_size: u64, complaint: String) -> Result<(), String> {
    if !held.is_multiple_of(struct_size) && !struct_size.is_multiple_of(held) {
        return Err(complaint);
    }
    files::tell(format_args!("warning: a .npy file {complaint}"));
    Ok(())
}

/// Numbers may be the structs' bytes, a row for each struct, or the structs one after another.
pub fn check_numbers(number_size: usize, shape: &[u64], struct_size: usize) -> Result<(), String> {
    let (number_size, struct_size) = (number_size as u64, struct_size as u64);
    let mut row_sizes = shape.iter().rev().scan(number_size, |size, &extent| {
        *size = size.saturating_mul(extent);
        Some(*size)
    });
    if number_size == 1 || row_sizes.any(|size| size == struct_size) {
        return Ok(());
    }
    let divides = struct_size.is_multiple_of(number_size);
    let (what, held) = match *shape {
        [_, .., length] if length > 1 => {
            // A row with more numbers than the struct has bytes is no list of its members.
            let row_size = length.saturating_mul(number_size);
            if divides && length > struct_size && row_size.is_multiple_of(struct_size) {
                return Ok(());
            }
            ("rows", row_size)
        }
        _ if divides => return Ok(()),
        _ => ("numbers", number_size),
    };
    let complaint = format!(
        "holds {what} of {held} bytes, but the struct has {struct_size}: convert it to the members' type \
        with .astype, or give .view(\"uint8\") if its bytes are right"
    );
    judge(held, struct_size, complaint)
}
