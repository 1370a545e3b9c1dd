//! Finds the arguments that tell a loop when to stop, such as the radius of a filter. If one is small,
//! compiling it in lets the loop unroll.

use lanefold_llvm::{Function, Inst, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::copies;

/// For each parameter, whether it is an integer that may decide how often a loop runs. This works on
/// IR as a front end leaves it, with variables in memory and calls not inlined.
pub fn among_params(kernel: Function) -> Vec<bool> {
    let mut graphs = FxHashMap::default();
    let bounds = |param| reaches_an_exit(param, &mut graphs);
    kernel.params().into_iter().map(bounds).collect()
}

fn reaches_an_exit<'m>(param: Value<'m>, graphs: &mut FxHashMap<Function<'m>, Cfg<'m>>) -> bool {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![param]);
    while let Some(value) = stack.pop().filter(|_| param.ty().int_bits().is_some()) {
        for user in value.users() {
            if user.opcode() == Opcode::ICmp
                && user.users().into_iter().any(|branch| leaves_loop(branch, graphs))
            {
                return true;
            }
            stack.extend(carriers(value, user).into_iter().filter(|&next| seen.insert(next)));
        }
    }
    false
}

/// The values that are constant if this one is, as far as one instruction tells.
fn carriers<'m>(value: Value<'m>, user: Inst<'m>) -> Vec<Value<'m>> {
    use Opcode::*;
    let others_are_constant =
        || user.operands().all(|operand| operand == value || operand.is_constant());
    match user.opcode() {
        Add | Sub | Mul | Shl | SDiv | UDiv | AShr | LShr | SExt | ZExt | Trunc
            if others_are_constant() =>
        {
            vec![user.value()]
        }
        _ => copies(value, user),
    }
}

fn leaves_loop<'m>(branch: Inst<'m>, graphs: &mut FxHashMap<Function<'m>, Cfg<'m>>) -> bool {
    let cfg = graphs.entry(branch.function()).or_insert_with(|| Cfg::of(branch.function()));
    let Some(block) = cfg.number(branch.block()).filter(|_| branch.opcode() == Opcode::Br) else {
        return false;
    };
    let leaves = |header| cfg.successors[block].iter().any(|&next| !cfg.is_in_loop(next, header));
    cfg.loop_of[block].is_some_and(leaves)
}
