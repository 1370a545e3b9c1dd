//! Whether the shape of an array suits the size of a struct.

use std::cmp::Ordering;

use super::{ESCAPE, Misfit};

/// A record should be one struct.
pub fn compare_record(record_size: usize, struct_size: usize) -> Option<Misfit> {
    let advice = match record_size.cmp(&struct_size) {
        Ordering::Equal => return None,
        Ordering::Less => "give its dtype the same members, and align=True",
        Ordering::Greater => "give its dtype the same members, of the same types",
    };
    let complaint =
        format!("holds records of {record_size} bytes, but the struct has {struct_size}: {advice}");
    judge(record_size as u64, struct_size as u64, complaint)
}

/// The bytes may well be right where one size is a multiple of the other.
fn judge(held: u64, struct_size: u64, complaint: String) -> Option<Misfit> {
    let is_certain = !held.is_multiple_of(struct_size) && !struct_size.is_multiple_of(held);
    Some(Misfit { complaint, is_certain })
}

/// Numbers may be the structs' bytes, a row for each struct, or the structs one after another.
pub fn compare_rows(number_size: usize, shape: &[u64], struct_size: usize) -> Option<Misfit> {
    let (number_size, struct_size) = (number_size as u64, struct_size as u64);
    let mut row_sizes = shape.iter().rev().scan(number_size, |size, &extent| {
        *size = size.saturating_mul(extent);
        Some(*size)
    });
    if number_size == 1 || row_sizes.any(|size| size == struct_size) {
        return None;
    }
    let divides = struct_size.is_multiple_of(number_size);
    let (what, held) = match *shape {
        [_, .., length] if length > 1 => {
            // A row with more numbers than the struct has bytes is no list of its members.
            let row_size = length.saturating_mul(number_size);
            if divides && length > struct_size && row_size.is_multiple_of(struct_size) {
                return None;
            }
            ("rows", row_size)
        }
        _ if divides => return None,
        _ => ("numbers", number_size),
    };
    let complaint = format!(
        "holds {what} of {held} bytes, but the struct has {struct_size}: convert it to the members' type \
        with .astype, {ESCAPE}"
    );
    judge(held, struct_size, complaint)
}
