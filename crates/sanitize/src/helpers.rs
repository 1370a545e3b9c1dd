//! Functions that are not inlined have no queries, so they get the group and the local id as arguments.

use lanefold_llvm::{Builder, Function, Inst, Opcode};
use lanefold_passes::Diagnostic;
use lanefold_passes::rewrite::prototype::successor;

use crate::reporter::Reporter;

/// What is no longer true of a function, once it may report a fault and return early.
const OUTDATED: [&str; 4] = ["memory", "willreturn", "noreturn", "speculatable"];

/// Gives every helper two more parameters, and returns the new functions. Their calls pass poison
/// until [`fill_in_context`].
pub(crate) fn pass_context(kernel: Function<'_>) -> Result<Vec<Function<'_>>, Diagnostic> {
    let is_helper = |&function: &Function| function != kernel && !function.calls().is_empty();
    kernel.module().definitions().filter(is_helper).map(extend).collect()
}

pub(crate) fn fill_in_context<'m>(
    function: Function<'m>,
    helpers: &[Function<'m>],
    reporter: &Reporter<'_, 'm>,
) {
    for call in function.insts().into_iter().filter(|&inst| calls_one_of(inst, helpers)) {
        let context = reporter.context(&Builder::before(call));
        for (index, value) in (call.args().len() - context.len()..).zip(context) {
            call.set_operand(index, value);
        }
    }
}

pub(crate) fn calls_one_of<'m>(inst: Inst<'m>, helpers: &[Function<'m>]) -> bool {
    inst.callee().is_some_and(|callee| helpers.contains(&callee))
}

fn extend(old: Function<'_>) -> Result<Function<'_>, Diagnostic> {
    let (module, ty, calls) = (old.module(), old.value_type(), old.calls());
    let is_odd = |call: &&Inst| {
        ty.is_variadic() || call.called_type() != ty || call.opcode() != Opcode::Call
    };
    if let Some(&call) = calls.iter().find(is_odd) {
        let message =
            "a call that is not inlined must match its function's parameters to be checked";
        return Err(Diagnostic::error(message).at(call));
    }
    let context = [module.pointer_type(0), module.int_type(64)];
    let extended = ty.return_type().function(&[&ty.params(), &context[..]].concat());
    let new = successor(old, extended, (0..ty.params().len()).map(Some));
    new.internalize();
    OUTDATED.into_iter().for_each(|promise| new.attributes().remove(promise));
    for call in calls {
        let call =
            call.replace_call(new, &[call.args(), context.map(|ty| ty.poison()).into()].concat());
        call.attributes().clear();
        call.result_attributes().clear();
        (0..ty.params().len())
            .for_each(|index| call.param_attributes(index).extend(old.param_attributes(index)));
    }
    old.erase();
    Ok(new)
}
