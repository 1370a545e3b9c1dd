//! Turns each call through a pointer into a choice among direct calls.
//!
//! ```text
//! p = &f;  ..  p(x);    =>    p = 0x4c46..0;  ..  if (p == 0x4c46..0) f(x); else if (..) g(x); else trap();
//! ```
//!
//! The module is complete, so the pointer is to one of the functions of the call's type whose address is
//! taken. Direct calls can be inlined and vectorised. The addresses then only need to differ, so they become
//! numbers, which mean the same in every kernel and on the host.

use std::hash::BuildHasher;

use indexmap::{IndexMap, IndexSet};
use lanefold_abi::group::runtime::FIRST_KERNEL_ADDRESS;
use lanefold_ir::Patterns;
use lanefold_ir::names::attribute::{CALLS_HOST, HOST_FUNCTION, MAY_CALL_ANYTHING};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Module, Opcode, Use, Value};
use lanefold_passes::rewrite::symbols::{resolve_aliases, unlist};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::call_types::{are_alike, conform_calls};

/// No memory has such an address, so reading a function faults.
const ADDRESS_TAG: u64 = 0x4c46 << 48;
/// Pointers to members need the lowest bit.
const ADDRESS_STEP: u64 = 16;
/// How the symbols of virtual tables start, and of those that serve during construction.
const VTABLE_PREFIXES: [&str; 2] = ["_ZTV", "_ZTC"];
const SLOT_BYTES: i64 = 8;

/// Afterwards only the host's functions have their addresses taken.
pub fn make_calls_direct(module: &Module) {
    let is_indirect = |call: &Inst| {
        call.opcode() == Opcode::Call
            && call.callee().is_none()
            && !call.called_operand().is_inline_asm()
            && !call.attributes().has(CALLS_HOST)
            && !call.attributes().has(MAY_CALL_ANYTHING)
    };
    let calls: Vec<_> = module.insts().filter(is_indirect).collect();

    let (kernels, functions): (Vec<_>, Vec<_>) =
        address_taken(module).into_iter().partition(|it| it.is_kernel());
    for (kernel, address) in module.kernels().into_iter().zip(FIRST_KERNEL_ADDRESS..) {
        if kernels.contains(&kernel) {
            replace_address(kernel, address);
        }
    }
    let slots = virtual_slots(module);

    let (mut targets, mut used) = (IndexMap::<_, Vec<_>>::new(), FxHashSet::default());
    for function in functions {
        // By its name, a function has the same address in each module of a program.
        let first = ADDRESS_TAG | ((FxBuildHasher.hash_one(function.name()) >> 20) * ADDRESS_STEP);
        let free = (0..).map(|at| first + at * ADDRESS_STEP).find(|&it| used.insert(it));
        let address = replace_address(function, free.expect("the search is endless"));
        targets.entry(function.value_type()).or_default().push((address, function));
    }
    for call in calls {
        let fitting = targets.iter().filter(|(ty, _)| are_alike(**ty, call.called_type()));
        let mut targets = Vec::from_iter(fitting.flat_map(|(_, targets)| targets).copied());
        if let Some(slot) = virtual_slot(call) {
            targets.retain(|&(_, function)| slots.contains(&(function, slot)));
        }
        dispatch(call, &targets);
    }
    conform_calls(module);
}

/// Returns the number as a constant.
fn replace_address(function: Function<'_>, address: u64) -> Value<'_> {
    let (address, direct) = (function.module().const_i64(address as i64), function.calls());
    function.replace_uses_with(address.const_to_pointer(function.ty()));
    direct.into_iter().for_each(|call| call.set_called_operand(function.value()));
    address
}

fn address_taken(module: &Module) -> Vec<Function<'_>> {
    let is_taken = |it: &Function| {
        !it.attributes().has(HOST_FUNCTION) && !it.uses().iter().all(Use::is_callee)
    };
    let symbols: Vec<_> =
        module.functions().into_iter().filter(is_taken).map(|it| it.global()).collect();
    // Neither an alias nor a list can hold a number.
    resolve_aliases(module, symbols.iter().copied());
    unlist(module, &symbols);
    symbols.iter().for_each(|symbol| symbol.drop_dead_constant_users());
    symbols.into_iter().filter_map(|symbol| symbol.as_function()).filter(is_taken).collect()
}

/// Each function of a table with the slots that it may have, which count from after some entry that is no function.
fn virtual_slots(module: &Module) -> IndexSet<(Function<'_>, i64)> {
    let mut variables = module.variables();
    variables.retain(|it| VTABLE_PREFIXES.iter().any(|prefix| it.name().starts_with(prefix)));
    let tables = variables.iter().filter_map(|it| it.initializer()).flat_map(Value::operands);
    let mut slots = IndexSet::new();
    for table in tables {
        let mut starts = Vec::<i64>::new();
        for (entry, at) in table.operands().zip(0_i64..) {
            match entry.strip_casts().as_function() {
                Some(function) => slots.extend(starts.iter().map(|start| (function, at - start))),
                None => starts.push(at + 1),
            }
        }
    }
    slots
}

/// The slot that a virtual call reads. Optimised builds mark the load of the table's address.
fn virtual_slot(call: Inst) -> Option<i64> {
    let loaded = |value: Value<'_>| value.operation() == Some(Opcode::Load);
    let entry = Some(call.called_operand()).filter(|&it| loaded(it))?.operand(0);
    let offsets = entry.gep_offsets().filter(|it| it.scaled.is_empty())?;
    let table = entry.operand(0).as_inst().filter(|it| loaded(it.value()))?;
    let accessed = table.metadata("tbaa")?.operand(0)?.operand(0)?.as_text()?;
    (accessed == "vtable pointer").then_some(offsets.constant / SLOT_BYTES)
}

/// A pointer to none of the targets traps.
fn dispatch<'m>(call: Inst<'m>, targets: &[(Value<'m>, Function<'m>)]) {
    let (start, pointer) = (call.block(), call.called_operand());
    let join = call.split_block_before();
    start.terminator().erase();
    let result = call.is_used().then(|| Builder::before(call).phi(call.ty()));
    let b = Builder::at_end(start);
    for &(address, target) in targets {
        let (taken, rest) = (b.new_block(), b.new_block());
        let is_it = b.icmp(IntPredicate::Eq, pointer, address.const_to_pointer(pointer.ty()));
        b.branch(is_it, taken, rest);
        b.move_to_end(taken);
        let direct = b.copy(call.value());
        direct.clear_tail_marker();
        direct.set_called_operand(target.value());
        result.inspect(|result| result.add_incoming(direct.value(), taken));
        b.jump(join);
        b.move_to_end(rest);
    }
    // Unlike `llvm.trap`, this may stand in a recursive function, where it raises a signal.
    b.intrinsic("llvm.debugtrap", b.module().void_type(), &[]);
    b.unreachable();
    result.inspect(|result| call.replace_uses_with(result.value()));
    call.erase();
}
