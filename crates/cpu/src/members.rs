//! The numbers that a struct consists of, against which a file of such structs can be checked.

use lanefold_launch::Member;
use lanefold_llvm::{Type, TypeKind};

use crate::signature::element_from_ir;

pub(crate) fn of(record: Type) -> Vec<Member> {
    let mut members = Vec::new();
    add(record, 0, &mut members);
    members
}

fn add(ty: Type, offset: u64, members: &mut Vec<Member>) {
    if offset >= Member::REACH as u64 || ty.size() <= 1 {
        return;
    }
    let mut add_row = |element: Type, length: u64| {
        let offsets = (0..length).map(|index| offset + index * element.size());
        let within = offsets.take_while(|&offset| offset < Member::REACH as u64);
        within.for_each(|offset| add(element, offset, members));
    };
    match ty.kind() {
        TypeKind::Array(element, length) => add_row(element, length),
        TypeKind::Vector(element, length) if element.bits() >= 8 => add_row(element, length.into()),
        // The IR has only one of a union's members.
        TypeKind::Struct if ty.name().starts_with("union.") => {}
        TypeKind::Struct => {
            for (index, field) in ty.fields().into_iter().enumerate() {
                add(field, offset + ty.field_offset(index), members);
            }
        }
        _ => {
            let number = element_from_ir(ty).filter(|it| it.count == 1).map(|it| it.number);
            members.extend(number.map(|number| Member { offset: offset as usize, number }));
        }
    }
}
