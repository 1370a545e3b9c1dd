//! The numbers that a parameter's type consists of, against which its argument can be checked.

use lanefold_abi::{Composition, Element, Member, Number, Repetition};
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
                types.insert(user.accessed_type().scalar());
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

/// The numbers that a type consists of.
pub fn members_of(ty: Type) -> Vec<Member> {
    Member::all_of(ty, composition)
}

fn composition<'m>(ty: Type<'m>) -> Composition<Type<'m>> {
    let array = |element: Type<'m>, count: u64| {
        Composition::Array(
            element,
            Repetition { count: count as usize, stride: element.size() as usize },
        )
    };
    match ty.kind() {
        TypeKind::Array(element, length) => array(element, length),
        TypeKind::Vector(element, length) if element.bits() >= 8 => array(element, length.into()),
        // The IR has only one of a union's members.
        TypeKind::Struct if ty.name().starts_with("union.") => Composition::Opaque,
        TypeKind::Struct => {
            let place = |(index, field)| (ty.field_offset(index) as usize, field);
            Composition::Record(ty.fields().into_iter().enumerate().map(place).collect())
        }
        _ => match element_from_ir(ty) {
            Some(Element { number, count: 1 }) => Composition::Number(number),
            _ => Composition::Opaque,
        },
    }
}
