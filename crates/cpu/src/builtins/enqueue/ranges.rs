//! `ndrange_1D`, `ndrange_2D` and `ndrange_3D`.

use std::mem::offset_of;

use lanefold_abi::group::NdRange;
use lanefold_ir::edit::define_as;
use lanefold_ir::{Patterns, mangling};
use lanefold_llvm::{Builder, Function, Type, Value};

const OFFSET: usize = offset_of!(NdRange, offset);
const GLOBAL: usize = offset_of!(NdRange, global);
const LOCAL: usize = offset_of!(NdRange, local);

/// Gives a declaration its body, if it is one of the three.
pub(super) fn define(declaration: Function) {
    let dimensions = match mangling::split(&declaration.name()) {
        Some(("ndrange_1D", _)) => 1,
        Some(("ndrange_2D", _)) => 2,
        Some(("ndrange_3D", _)) => 3,
        _ => return,
    };
    // For some triples the result goes where the first parameter points.
    let (params, result) =
        (declaration.value_type().params(), declaration.value_type().return_type());
    let Some((destination, lists)) = params.split_at_checked(result.is_void().into()) else {
        return;
    };
    let fields: &[usize] = match lists.len() {
        1 => &[GLOBAL],
        2 => &[GLOBAL, LOCAL],
        3 => &[OFFSET, GLOBAL, LOCAL],
        _ => return,
    };
    let is_pointer = |ty: &Type| ty.address_space().is_some();
    let is_list =
        |ty: &Type| if dimensions == 1 { ty.int_bits() == Some(64) } else { is_pointer(ty) };
    let has_room =
        result.is_void() || (result.is_sized() && result.size() == size_of::<NdRange>() as u64);
    if !(has_room && destination.iter().all(is_pointer) && lists.iter().all(is_list)) {
        return;
    }
    define_as(declaration, |b, function| {
        let params = function.params();
        let range = if result.is_void() { params[0] } else { b.variable(result) };
        fill(
            b,
            range,
            dimensions,
            fields.iter().copied().zip(params[destination.len()..].to_vec()),
        );
        b.ret((!result.is_void()).then(|| b.read(result, range)));
    });
}

/// Each list goes to the field at its offset, and all else is zero.
fn fill<'m>(
    b: &Builder<'m>,
    range: Value<'m>,
    dimensions: i64,
    lists: impl Iterator<Item = (usize, Value<'m>)>,
) {
    let word = b.module().int_type(64);
    b.store(b.module().const_i32(dimensions), range);
    for at in (OFFSET..size_of::<NdRange>()).step_by(size_of::<u64>()) {
        b.store(word.zero(), b.advance(range, at as i64));
    }
    for (field, list) in lists {
        for at in (0..dimensions).map(|dimension| 8 * dimension) {
            let size = if dimensions == 1 { list } else { b.read(word, b.advance(list, at)) };
            b.store(size, b.advance(range, field as i64 + at));
        }
    }
}
