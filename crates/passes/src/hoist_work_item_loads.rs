//! Loads each work-item placeholder once, at the start of a kernel.
//!
//! ```text
//! entry:                                           entry:
//!                                                    %x = load i64, ptr @_local_id_x
//!                                                    %y = load i64, ptr @_local_id_y
//!   ...                                       =>     ...
//!   %p = select i1 %c, ptr @_local_id_x,
//!                      ptr @_local_id_y
//!   %id = load i64, ptr %p                           %id = select i1 %c, i64 %x, i64 %y
//! ```
//!
//! A later stage replaces direct loads of placeholders and understands nothing else. Loads in
//! different branches could be fused by the optimiser into a load of a choice of addresses; loads
//! in the entry block cannot, and those already fused are taken apart.
//!
//! This is legal because a placeholder can always be read, and keeps its value throughout a kernel
//! that neither writes it nor lets its address escape, itself or in what it reaches.

use indexmap::IndexMap;
use lanefold_ir::Placeholder;
use lanefold_llvm::{
    Attributes, Builder, Function, Inst, Module, Opcode, Type, Use, Value, Variable,
};
use rustc_hash::FxHashMap;

use crate::analysis::graph::reachable;
use crate::analysis::kernels::opencl_kernels;
use crate::analysis::phi_web::{PhiWeb, is_choice, pointer_copy_of};
use crate::analysis::reach::Reach;
use crate::rewrite::web_clone::{WebCloner, erase_unused};
use crate::{Diagnostic, Processor};

/// Runs `hoist-work-item-loads`, which has no diagnostics.
pub fn hoist_work_item_loads(module: &Module, _: Option<&'static Processor>) -> Vec<Diagnostic> {
    let placeholders: Vec<_> =
        Placeholder::ALL.iter().filter_map(|(name, _)| module.variable(name)).collect();
    if placeholders.is_empty() {
        return Vec::new();
    }
    let mut writers = Vec::new();
    for (index, &placeholder) in placeholders.iter().enumerate() {
        writers.extend(possible_writers(placeholder).into_iter().map(|writer| (writer, index)));
    }
    let written = (!writers.is_empty()).then(|| Reach::of(module).gather(&writers));

    for kernel in opencl_kernels(module) {
        let written = written.as_ref().map(|written| written.of(kernel)).unwrap_or_default();
        let stable = (0..placeholders.len()).filter(|index| !written.contains(index));
        hoist(kernel, &stable.map(|index| placeholders[index]).collect::<Vec<_>>());
    }
    Vec::new()
}

/// The functions that may write a placeholder or let it escape, and the data that holds its address.
fn possible_writers(placeholder: Variable<'_>) -> Vec<Value<'_>> {
    let derives = |&user: &Value| {
        pointer_copy_of(user).is_some()
            || is_choice(user)
            || user.operation() == Some(Opcode::GetElementPtr)
    };
    let pointers = reachable([placeholder.value()], |pointer| {
        pointer.uses().into_iter().map(|used| used.user).filter(derives)
    });
    let uses = pointers.into_iter().flat_map(Value::uses).filter(|used| !derives(&used.user));
    let writers = uses.filter_map(|Use { user, index }| match user.as_inst() {
        Some(inst) => (!only_reads(inst, index)).then(|| inst.function().value()),
        None => Some(user),
    });
    writers.collect()
}

fn only_reads(inst: Inst, operand: usize) -> bool {
    let promises = |it: Attributes| it.has("readonly") && it.number("captures") == Some(0);
    match inst.opcode() {
        Opcode::Load | Opcode::ICmp => true,
        _ if inst.is_call() && operand < inst.args().len() => {
            promises(inst.param_attributes(operand))
                || inst.callee().is_some_and(|callee| promises(callee.param_attributes(operand)))
        }
        _ => false,
    }
}

fn hoist<'m>(kernel: Function<'m>, stable: &[Variable<'m>]) {
    let mut by_type = IndexMap::<_, Vec<_>>::new();
    for load in kernel.insts().into_iter().filter(|&inst| is_plain_load(inst)) {
        by_type.entry(load.ty()).or_default().push(load);
    }
    by_type.retain(|&ty, loads| {
        keep_loads_of_placeholders(loads, ty, stable);
        !loads.is_empty()
    });
    let web =
        PhiWeb::behind(by_type.values().flatten().map(|load| load.operand(0)), pointer_copy_of);
    let read = stable.iter().copied().filter(|it| web.leaves.contains(&it.value()));
    let hoisted = load_at_entry(kernel, read);

    for (ty, loads) in by_type {
        let mut values = WebCloner::new(ty, pointer_copy_of);
        for load in loads {
            let value = values.clone_web(load.operand(0), |leaf| hoisted.get(&leaf).copied());
            if value != load.value() {
                load.replace_with(value);
                if value.name().is_empty() {
                    value.set_name(&load.name());
                }
            }
        }
    }
    erase_unused(&web.steps);
}

fn is_plain_load(inst: Inst) -> bool {
    inst.opcode() == Opcode::Load && inst.is_plain_access()
}

/// Keeps the loads whose address can only be a stable placeholder of their own type.
fn keep_loads_of_placeholders<'m>(
    loads: &mut Vec<Inst<'m>>,
    ty: Type<'m>,
    stable: &[Variable<'m>],
) {
    let suits = |leaf| stable.iter().any(|it| it.value() == leaf && it.value_type() == ty);
    let web = PhiWeb::behind(loads.iter().map(|load| load.operand(0)), pointer_copy_of);
    let (suitable, other) = (web.fed_by(suits), web.fed_by(|leaf| !suits(leaf)));
    loads.retain(|load| suitable.contains(&load.operand(0)) && !other.contains(&load.operand(0)));
}

/// Maps each placeholder to a load at the kernel's start. One that is there already serves.
fn load_at_entry<'m>(
    kernel: Function<'m>,
    placeholders: impl Iterator<Item = Variable<'m>>,
) -> FxHashMap<Value<'m>, Value<'m>> {
    let mut missing: Vec<_> = placeholders.collect();
    let mut loads = FxHashMap::default();
    let mut place = kernel.entry().first_insertion_point();
    while let Some(index) = missing.iter().position(|it| {
        is_plain_load(place) && place.operand(0) == it.value() && place.ty() == it.value_type()
    }) {
        loads.insert(missing.remove(index).value(), place.value());
        place = place.next().expect("a load does not end a block");
    }
    let builder = Builder::before(place);
    for placeholder in missing {
        let load = builder.load(placeholder.value_type(), placeholder.value());
        load.set_alignment(placeholder.alignment());
        loads.insert(placeholder.value(), load.value());
    }
    loads
}
