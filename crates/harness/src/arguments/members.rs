//! Whether the numbers of an array have the types of a struct's members.
//!
//! Each error completes a sentence that starts with the file's name.

use lanefold_launch::{Member, Number, Param};
use npyz::DType;

use super::dtype::{number_of, numpy_name};
use crate::files;

const ESCAPE: &str = "or give .view(\"uint8\") if its bytes are right";

/// Each field that lies where a member does must have its type.
pub fn check_records(dtype: &DType, contents: &[u8], param: &Param) -> Result<(), String> {
    let mut fields = Vec::new();
    add_fields(dtype, 0, &mut fields);
    let find_misfit = |field: &Member| {
        let differs = |it: &&Member| it.offset != field.offset || !it.number.is_like(field.number);
        let member = param.members.iter().filter(|it| overlap(it, field)).find(differs)?;
        Some(format!(
            "has {} of a record, where the struct has {}: give its dtype the same members, {ESCAPE}",
            describe(field),
            describe(member)
        ))
    };
    fields.iter().find_map(find_misfit).filter(|_| !is_blank(contents)).map_or(Ok(()), Err)
}

/// Numbers of one type fit if all members have it, and may have been made to fit if some do.
pub fn check_numbers(stored: Number, contents: &[u8], param: &Param) -> Result<(), String> {
    let is_alike = |member: &Member| member.number.is_like(stored);
    let other = param.members.iter().find(|member| !is_alike(member));
    let Some(other) = other.filter(|_| stored.size() > 1 && !is_blank(contents)) else {
        return Ok(());
    };
    let complaint = format!(
        "holds {}, but the struct has {}: convert it to the members' types with .astype, {ESCAPE}",
        numpy_name(stored),
        describe(other)
    );
    if !param.members.iter().any(is_alike) {
        return Err(complaint);
    }
    files::tell(format_args!("warning: a .npy file {complaint}"));
    Ok(())
}

/// Zeros are zeros in every type.
fn is_blank(contents: &[u8]) -> bool {
    contents.iter().all(|&byte| byte == 0)
}

fn overlap(one: &Member, other: &Member) -> bool {
    one.offset < other.offset + other.number.size() && other.offset < one.offset + one.number.size()
}

fn describe(member: &Member) -> String {
    format!("{} at byte {}", numpy_name(member.number), member.offset)
}

/// Lists the numbers of a record as those of a struct are listed.
fn add_fields(dtype: &DType, offset: usize, fields: &mut Vec<Member>) {
    let size = dtype.num_bytes().unwrap_or_default();
    if offset >= Member::REACH || size <= 1 {
        return;
    }
    let offsets =
        |step: usize| (offset..offset.saturating_add(size).min(Member::REACH)).step_by(step);
    match dtype {
        DType::Plain(ty) => {
            let Some((number, _)) = number_of(ty) else { return };
            fields.extend(offsets(number.size()).map(|offset| Member { offset, number }));
        }
        DType::Array(length, element) => {
            offsets(size / *length as usize).for_each(|offset| add_fields(element, offset, fields))
        }
        DType::Record(parts) => {
            let mut offset = offset;
            for part in parts {
                add_fields(&part.dtype, offset, fields);
                offset = offset.saturating_add(part.dtype.num_bytes().unwrap_or_default());
            }
        }
    }
}
