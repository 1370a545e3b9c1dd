//! Inlines the functions that return blocks, whose contexts live in their frames.
//!
//! Calls are inlined from the outside in, so a chain of n such functions costs n steps and none of
//! them grows. The functions being expanded form a path, on which recursion shows as a repeat.

use lanefold_llvm::{Function, Inst, Opcode};
use rustc_hash::FxHashSet;

use super::specialize::Specializations;
use super::undetermined;
use super::variables::is_lifetime_marker;
use crate::Diagnostic;

enum Task<'m> {
    Inline(Inst<'m>, Function<'m>),
    Leave(Function<'m>),
}

/// Inlines into `caller` until it calls no function that returns a block. Says whether it had to.
pub fn inline_producers<'m>(
    caller: Function<'m>,
    returns_block: impl Fn(Function<'m>) -> bool,
    specializations: &mut Specializations<'m>,
) -> Result<bool, Diagnostic> {
    let step =
        |call: Inst<'m>| Some(Task::Inline(call, call.callee().filter(|&it| returns_block(it))?));
    let mut tasks: Vec<_> = caller.insts().into_iter().filter_map(step).collect();
    if tasks.is_empty() {
        return Ok(false);
    }
    let mut path = FxHashSet::from_iter([caller]);
    while let Some(next) = tasks.pop() {
        match next {
            Task::Leave(callee) => drop(path.remove(&callee)),
            Task::Inline(call, callee) => {
                let (name, location) = (callee.name(), call.location());
                let failure =
                    |reason: String| Diagnostic { location, ..undetermined(caller, &reason) };
                if !path.insert(callee) {
                    return Err(failure(format!(
                        "it is returned by the recursive function '{name}'"
                    )));
                }
                let body = specializations.instantiate(callee);
                let calls = inline_keeping_frame(call, body).map_err(|cause| {
                    failure(format!("it is returned by '{name}', which cannot be inlined: {cause}"))
                })?;
                tasks.push(Task::Leave(callee));
                tasks.extend(calls.into_iter().filter_map(step));
            }
        }
    }
    // Contexts now lie in the caller's frame, which a tail call may not touch.
    caller.insts().into_iter().for_each(Inst::clear_tail_marker);
    Ok(true)
}

/// Inlines so that the callee's variables outlive its body.
fn inline_keeping_frame<'m>(call: Inst<'m>, body: Function<'m>) -> Result<Vec<Inst<'m>>, String> {
    let (caller, insts) = (call.function(), body.insts());
    insts.iter().filter(|&&inst| is_lifetime_marker(inst)).for_each(|marker| marker.erase());
    call.set_called_operand(body.value());
    call.clear_tail_marker();

    // LLVM frees the callee's dynamic variables where it would have returned.
    let is_dynamic = |inst: &Inst<'m>| {
        inst.opcode() == Opcode::Alloca
            && (inst.block() != body.entry() || inst.allocated_size().is_none())
    };
    if !insts.iter().any(is_dynamic) {
        return call.inline_and_list_calls();
    }
    let earlier: FxHashSet<_> = stack_restores(caller).collect();
    let calls = call.inline_and_list_calls()?;
    stack_restores(caller).filter(|restore| !earlier.contains(restore)).for_each(Inst::erase);
    Ok(calls)
}

fn stack_restores(function: Function<'_>) -> impl Iterator<Item = Inst<'_>> {
    let is_restore =
        |inst: &Inst| inst.intrinsic_name().is_some_and(|it| it == "llvm.stackrestore");
    function.insts().into_iter().filter(is_restore)
}
