//! Guesses the dimension along which a kernel's addresses are contiguous, so that groups can be long in it.
//!
//! ```text
//! row = get_global_id(0); column = get_global_id(1); a[row * n + column] = 0;    =>    1
//! ```

use lanefold_ir::{Builtin, Query};
use lanefold_llvm::{Function, Inst, Opcode, Value};
use lanefold_passes::analysis::calls::callees_first;
use rustc_hash::FxHashSet;

use super::copies::copies;

/// An id that is multiplied by up to this still gives neighbouring addresses.
const MAX_FACTOR: u64 = 8;
/// So does an index into elements of up to this size.
const MAX_ELEMENT_BYTES: i64 = 64;

/// Among the dimensions whose id is contiguous in some address, the first that is strided in fewest.
pub fn contiguous_dimension(kernel: Function) -> usize {
    let mut ids = callees_first([kernel]).into_iter().flat_map(Function::insts).collect::<Vec<_>>();
    ids.retain(|&it| Builtin::called_by(it) == Some(Builtin::WorkItem(Query::GlobalId, None)));
    let strided = |dimension: usize| {
        let own = ids.iter().filter(|id| id.operand(0).as_uint() == Some(dimension as u64));
        let [contiguous, strided] = count_addresses(own.map(|id| id.value()));
        (contiguous > 0 || dimension == 0).then_some((strided, dimension))
    };
    (0..3).filter_map(strided).min().map_or(0, |(_, dimension)| dimension)
}

/// The addresses that are contiguous in some ids, and those that are strided in them.
fn count_addresses<'m>(ids: impl Iterator<Item = Value<'m>>) -> [usize; 2] {
    use Opcode::*;
    let mut pending: Vec<_> = ids.map(|id| (id, false)).collect();
    let (mut seen, mut counts) = (FxHashSet::default(), [0; 2]);
    while let Some((value, is_strided)) = pending.pop() {
        for user in value.users() {
            let (next, is_scaled) = match user.opcode() {
                GetElementPtr => {
                    counts[usize::from(is_strided || indexes_rows(user, value))] += 1;
                    continue;
                }
                Add | Sub | Or | SExt | ZExt | Trunc | Phi => (vec![user.value()], false),
                Mul | Shl => (vec![user.value()], factor(user).is_none_or(|it| it > MAX_FACTOR)),
                _ => (copies(value, user), false),
            };
            let states = next.into_iter().map(|it| (it, is_strided || is_scaled));
            pending.extend(states.filter(|&state| seen.insert(state)));
        }
    }
    counts
}

fn factor(product: Inst) -> Option<u64> {
    match product.opcode() {
        Opcode::Shl => 1u64.checked_shl(product.operand(1).as_uint()?.try_into().ok()?),
        _ => product.operands().find_map(Value::as_uint),
    }
}

fn indexes_rows<'m>(address: Inst<'m>, index: Value<'m>) -> bool {
    let terms = address.gep_offsets().map(|it| it.scaled).unwrap_or_default();
    terms.into_iter().any(|(each, scale)| each == index && scale > MAX_ELEMENT_BYTES)
}
