//! The numbers that a parameter's type consists of, against which its argument can be checked.

use lanefold_launch::{Element, Member, Number};
use lanefold_llvm::{Opcode, Type, TypeKind, Value};
use rustc_hash::FxHashSet;

/// Reads what clang records, such as `uint*` or `float __attribute__((ext_vector_type(4)))*`.
pub(crate) fn element_from_source(spelling: &str) -> Option<Element> {
    let spelling = spelling.strip_suffix('*').unwrap_or(spelling);
    let spelling = spelling
        .strip_prefix("_Atomic(")
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(spelling);
    let (name, count) = match spelling.split_once(" __attribute__((ext_vector_type(") {
        Some((name, rest)) => (name, rest.strip_suffix(")))")?),
        None => {
            spelling.split_at(spelling.find(|c: char| c.is_ascii_digit()).unwrap_or(spelling.len()))
        }
    };
    let name = name.replace("unsigned ", "u").replace("signed ", "");
    let number = Number::named(&name)?;
    Some(Element { number, count: if count.is_empty() { 1 } else { count.parse().ok()? } })
}

pub(crate) fn element_from_ir(ty: Type) -> Option<Element> {
    let (scalar, count) = ty.lanes();
    let is_float = scalar.kind() == TypeKind::Float;
    let fits =
        |number: &Number| number.is_float() == is_float && number.size() as u64 == scalar.size();
    let is_number = is_float || scalar.int_bits().is_some();
    let number = Number::ALL.into_iter().filter(|_| is_number).find(fits)?;
    Some(Element { number, count: count as usize })
}

/// The one scalar type that a kernel with no metadata loads and stores through a pointer.
pub(crate) fn accessed_type(pointer: Value<'_>) -> Option<Type<'_>> {
    let (mut seen, mut stack, mut types) =
        (FxHashSet::default(), vec![pointer], FxHashSet::default());
    while let Some(pointer) = stack.pop() {
        for user in pointer.users() {
            if user.address() == Some(pointer) {
                types.insert(user.accessed_type().lanes().0);
            } else if user.opcode() != Opcode::Call
                && user.ty().address_space().is_some()
                && seen.insert(user)
            {
                stack.push(user.value());
            }
        }
    }
    types.iter().next().copied().filter(|_| types.len() == 1)
}

pub(crate) fn members_of(record: Type) -> Vec<Member> {
    let mut members = Vec::new();
    add_members(record, 0, &mut members);
    members
}

fn add_members(ty: Type, offset: u64, members: &mut Vec<Member>) {
    if offset >= Member::REACH as u64 || ty.size() <= 1 {
        return;
    }
    let mut add_row = |element: Type, length: u64| {
        let offsets = (0..length).map(|index| offset + index * element.size());
        let within = offsets.take_while(|&offset| offset < Member::REACH as u64);
        within.for_each(|offset| add_members(element, offset, members));
    };
    match ty.kind() {
        TypeKind::Array(element, length) => add_row(element, length),
        TypeKind::Vector(element, length) if element.bits() >= 8 => add_row(element, length.into()),
        // The IR has only one of a union's members.
        TypeKind::Struct if ty.name().starts_with("union.") => {}
        TypeKind::Struct => {
            for (index, field) in ty.fields().into_iter().enumerate() {
                add_members(field, offset + ty.field_offset(index), members);
            }
        }
        _ => {
            let number = element_from_ir(ty).filter(|it| it.count == 1).map(|it| it.number);
            members.extend(number.map(|number| Member { offset: offset as usize, number }));
        }
    }
}
