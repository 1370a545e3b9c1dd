//! Gives calls through pointers their likely targets, which can then be inlined and vectorised.
//!
//! ```text
//! shape->area()    =>    p = shape->vtable[2];
//!                        p == &Circle::area ? Circle::area(shape) : p(shape)
//! ```
//!
//! Other files may define more targets, so the call through the pointer stays as the last resort, and a
//! wrong guess only costs time.

use indexmap::IndexSet;
use lanefold_ir::names::attribute::MAY_CALL_ANYTHING;
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Module, Opcode, Use, Value};
use rustc_hash::FxHashMap;

use super::legality;
use crate::frontends::cxx::maths;
use crate::frontends::cxx::reachability::{KernelCallGraph, is_indirect_call};

const MAX_TARGETS: usize = 8;
/// The unoptimised instructions that the targets of one call may add.
const MAX_ADDED_INSTS: usize = 6000;
/// The cost model ignores a path that is this unlikely.
const ODDS_OF_A_HIT: i64 = 2000;
/// What precedes the functions in the table of a class with no virtual base.
const VTABLE_HEADER: usize = 2;

pub(super) fn guess_targets<'m>(module: &'m Module, kernels: &[KernelCallGraph<'m>]) {
    let reached: IndexSet<_> = kernels.iter().flat_map(KernelCallGraph::functions).collect();
    let mut calls: Vec<_> = reached.iter().flat_map(|it| it.insts()).collect();
    calls.retain(|&call| call.opcode() == Opcode::Call && is_indirect_call(call));
    if calls.is_empty() {
        return;
    }
    let virtuals = virtual_functions(module);
    let is_virtual =
        |function: &Function<'m>| virtuals.values().any(|slot| slot.contains(function));
    let is_pointed_to = |function: &Function| !function.uses().iter().all(Use::is_callee);
    let mut others: IndexSet<_> =
        kernels.iter().flat_map(KernelCallGraph::passed_functions).collect();
    others
        .extend(module.functions().into_iter().filter(is_pointed_to).filter(|it| !is_virtual(it)));

    let decide = |call: Inst<'m>| {
        let candidates = vtable_slot(call.called_operand()).and_then(|slot| virtuals.get(&slot));
        (call, choose(call, candidates.unwrap_or(&others)))
    };
    let decisions: Vec<_> = calls.into_iter().map(decide).collect();
    for (call, targets) in decisions.into_iter().filter(|(_, targets)| !targets.is_empty()) {
        dispatch(call, &targets);
    }
}

/// The functions at each offset in the module's tables of virtual functions.
fn virtual_functions(module: &Module) -> FxHashMap<i64, IndexSet<Function<'_>>> {
    let mut slots = FxHashMap::<_, IndexSet<_>>::default();
    let groups = module.variables().into_iter().filter(|it| it.name().starts_with("_ZTV"));
    for table in groups.filter_map(|group| group.initializer()).flat_map(Value::operands) {
        for (entry, slot) in table.operands().skip(VTABLE_HEADER).zip(0..) {
            slots.entry(8 * slot).or_default().extend(entry.strip_casts().as_function());
        }
    }
    slots
}

/// The offset that a pointer was loaded from, if the load looks like that of a virtual call.
fn vtable_slot(pointer: Value) -> Option<i64> {
    let address = pointer.as_inst().filter(|it| it.opcode() == Opcode::Load)?.operand(0);
    let offset = address.gep_offsets().filter(|it| it.scaled.is_empty())?;
    let indexes_pointers = address.operand_count() == 2;
    (indexes_pointers && address.operand(0).operation() == Some(Opcode::Load))
        .then_some(offset.constant)
}

fn choose<'m>(call: Inst<'m>, candidates: &IndexSet<Function<'m>>) -> Vec<Function<'m>> {
    let mut budget = MAX_ADDED_INSTS;
    let mut is_worthwhile = |target: Function<'m>| {
        if !legality::is_copied(target) {
            return maths::is_stateless(target);
        }
        let closure = legality::closure(target);
        let left = budget.checked_sub(closure.iter().map(|it| it.insts().len()).sum());
        let left = left
            .filter(|_| !closure.contains(&call.function()) && legality::find(&closure).is_none());
        left.inspect(|&left| budget = left).is_some()
    };
    let fitting = candidates.iter().copied().filter(|it| it.value_type() == call.called_type());
    fitting.filter(|&target| is_worthwhile(target)).take(MAX_TARGETS).collect()
}

fn dispatch<'m>(call: Inst<'m>, targets: &[Function<'m>]) {
    let (function, (b, join)) = (call.function(), Builder::split_before(call));
    let result = call.is_used().then(|| Builder::before(call).phi(call.ty()));
    let call_and_join = |callee: Value<'m>| {
        let copy = b.copy(call.value());
        copy.clear_tail_marker();
        copy.set_called_operand(callee);
        result.inspect(|result| result.add_incoming(copy.value(), b.block()));
        b.jump(join);
        copy
    };
    for (at, target) in targets.iter().enumerate() {
        let (hit, miss) = (function.append_block(""), function.append_block(""));
        let branch =
            b.branch(b.icmp(IntPredicate::Eq, call.called_operand(), target.value()), hit, miss);
        if at + 1 == targets.len() {
            branch.set_odds(ODDS_OF_A_HIT);
        }
        b.move_to_end(hit);
        call_and_join(target.value());
        b.move_to_end(miss);
    }
    let last_resort = call_and_join(call.called_operand());
    last_resort.attributes().add(MAY_CALL_ANYTHING);
    // Or the optimiser would merge the calls again.
    last_resort.attributes().add("nomerge");
    result.inspect(|result| call.replace_uses_with(result.value()));
    call.erase();
}
