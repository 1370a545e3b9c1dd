//! Whether the numbers of an array have the types of a struct's members.

use std::ops::Range;

use lanefold_launch::{Member, Number};
use npyz::{DType, TypeChar};

use super::{ESCAPE, Misfit};
use crate::arguments::dtype::{number_of, numpy_name};

/// The start of a record, with its numbers listed as those of a struct are.
#[derive(Default)]
struct Layout {
    fields: Vec<Member>,
    padding: Vec<Range<usize>>,
}

/// Each field that lies where a member does must have its type. Padding may stand for one on purpose.
pub fn compare_fields(dtype: &DType, members: &[Member]) -> Option<Misfit> {
    let mut layout = Layout::default();
    layout.add(dtype, 0);
    let misfit = |held: &str, member, is_certain| {
        let complaint = format!(
            "has {held} where the struct has {}: give its dtype the same members, {ESCAPE}",
            describe(member)
        );
        Misfit { complaint, is_certain }
    };
    let of_field = |field: &Member| {
        let differs = |it: &&Member| it.offset != field.offset || !it.number.is_like(field.number);
        let member = members.iter().filter(|it| overlap(it, field)).find(differs)?;
        Some(misfit(&format!("{} of a record,", describe(field)), member, true))
    };
    let of_padding = |gap: &Range<usize>| {
        Some(misfit("padding", members.iter().find(|it| gap.contains(&it.offset))?, false))
    };
    layout.fields.iter().find_map(of_field).or_else(|| layout.padding.iter().find_map(of_padding))
}

/// Numbers of one type fit if all members have it, and may have been made to fit if some do.
pub fn compare_number(stored: Number, members: &[Member]) -> Option<Misfit> {
    let is_alike = |member: &Member| member.number.is_like(stored);
    let other = members.iter().find(|member| !is_alike(member) && stored.size() > 1)?;
    let complaint = format!(
        "holds {}, but the struct has {}: convert it to the members' types with .astype, {ESCAPE}",
        numpy_name(stored),
        describe(other)
    );
    Some(Misfit { complaint, is_certain: !members.iter().any(is_alike) })
}

fn overlap(one: &Member, other: &Member) -> bool {
    one.offset < other.offset + other.number.size() && other.offset < one.offset + one.number.size()
}

fn describe(member: &Member) -> String {
    format!("{} at byte {}", numpy_name(member.number), member.offset)
}

impl Layout {
    fn add(&mut self, dtype: &DType, offset: usize) {
        let size = dtype.num_bytes().unwrap_or_default();
        if offset >= Member::REACH || size <= 1 {
            return;
        }
        let offsets =
            |step: usize| (offset..offset.saturating_add(size).min(Member::REACH)).step_by(step);
        match dtype {
            DType::Plain(ty) if ty.type_char() == TypeChar::RawData => {
                self.padding.push(offset..offset.saturating_add(size))
            }
            DType::Plain(ty) => {
                let Some((number, _)) = number_of(ty) else { return };
                self.fields.extend(offsets(number.size()).map(|offset| Member { offset, number }));
            }
            DType::Array(length, element) => {
                offsets(size / *length as usize).for_each(|offset| self.add(element, offset))
            }
            DType::Record(parts) => {
                let mut start = offset;
                for part in parts {
                    self.add(&part.dtype, start);
                    start = start.saturating_add(part.dtype.num_bytes().unwrap_or_default());
                }
            }
        }
    }
}
