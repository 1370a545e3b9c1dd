//! Turns each call through a pointer into a choice among direct calls.
//!
//! A kernel's module is complete, so the pointer is to one of the functions of the call's type whose
//! address is taken. Direct calls can be inlined and vectorised. The addresses then only need to differ,
//! so they pass to empty functions.

use indexmap::IndexMap;
use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Module, Opcode, Use};

pub(super) fn make_calls_direct(module: &Module) {
    let is_indirect = |call: &Inst| {
        call.opcode() == Opcode::Call
            && call.callee().is_none()
            && !call.called_operand().is_inline_asm()
            && !call.attributes().has(lanefold_ir::names::attribute::CALLS_HOST)
            && !call.attributes().has(lanefold_ir::names::attribute::MAY_CALL_ANYTHING)
    };
    let calls: Vec<_> = module.insts().filter(is_indirect).collect();

    let mut targets = IndexMap::<_, Vec<_>>::new();
    for function in module.definitions() {
        let (direct, others): (Vec<_>, Vec<_>) =
            function.uses().into_iter().partition(Use::is_callee);
        if !others.is_empty() {
            let token = module.add_function("lanefold.address", function.value_type());
            // With no instruction at all, two of them could share an address.
            let result = function.value_type().return_type();
            Builder::at_end(token.append_block("")).ret((!result.is_void()).then(|| result.zero()));
            token.internalize();
            function.replace_uses_with(token.value());
            direct
                .iter()
                .filter_map(|used| used.user.as_inst())
                .for_each(|call| call.set_called_operand(function.value()));
            targets.entry(function.value_type()).or_default().push((token, function));
        }
    }
    for call in calls {
        dispatch(call, targets.get(&call.called_type()).map_or(&[], Vec::as_slice));
    }
}

/// A pointer to none of the targets traps.
fn dispatch<'m>(call: Inst<'m>, targets: &[(Function<'m>, Function<'m>)]) {
    let (start, pointer) = (call.block(), call.called_operand());
    let join = call.split_block_before();
    start.terminator().erase();
    let result = call.is_used().then(|| Builder::before(call).phi(call.ty()));
    let b = Builder::at_end(start);
    for &(token, target) in targets {
        let (taken, rest) = (b.new_block(), b.new_block());
        b.branch(b.icmp(IntPredicate::Eq, pointer, token.const_cast(pointer.ty())), taken, rest);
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
