//! Edits of one `call` or `invoke`.

use lanefold_llvm::{Block, Builder, Inst, Opcode, Type, Value};

/// Converts between pointer types, or between integer types.
pub fn fit<'m>(builder: &Builder<'m>, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
    match ty.address_space() {
        Some(_) => builder.cast(Opcode::AddrSpaceCast, value, ty),
        None => builder.resize(value, ty, false),
    }
}

/// Makes a plain call of an `invoke` whose callee does not unwind.
pub fn never_unwinds(call: Inst<'_>) -> Inst<'_> {
    if call.opcode() != Opcode::Invoke {
        return call;
    }
    let (builder, block) = (Builder::before(call), call.block());
    let targets = block.successors();
    let plain = builder.call_pointer(call.called_type(), call.called_operand(), &call.args());
    builder.jump(targets[0]);
    reroute_phis(targets[1], block, &[]);
    call.replace_with(plain.value());
    plain
}

/// Replaces a call with a trap.
pub fn trap(call: Inst) {
    let call = never_unwinds(call);
    Builder::before(call).intrinsic("llvm.trap", call.module().void_type(), &[]);
    call.erase();
}

/// Replaces a call with one copy for each case, chosen by a tag. The last case is the default.
pub fn fan_out<'m>(call: Inst<'m>, tag: Value<'m>, cases: &[i64]) -> Vec<Inst<'m>> {
    let (head, function) = (call.block(), call.function());
    let join = call.split_block_before();
    let arms: Vec<_> = cases.iter().map(|_| function.append_block("")).collect();
    arms.iter().for_each(|arm| arm.move_before(join));

    let labelled: Vec<_> = cases.iter().copied().zip(arms.iter().copied()).collect();
    let (&(_, default), others) = labelled.split_last().expect("there are several cases");
    let jump = head.terminator();
    Builder::before(jump).switch(tag, default, others);
    jump.erase();

    let builder = Builder::before(call);
    let result = (!call.ty().is_void()).then(|| builder.phi(call.ty()));
    let is_invoke = call.opcode() == Opcode::Invoke;
    if is_invoke {
        let targets = join.successors();
        reroute_phis(targets[1], join, &arms);
        builder.jump(targets[0]);
    }
    // A `musttail` call must be followed by its `ret`.
    call.clear_tail_marker();
    let mut copies = Vec::new();
    for &arm in &arms {
        builder.move_to_end(arm);
        let copy = builder.copy(call.value());
        if is_invoke {
            copy.set_successor(0, join);
        } else {
            builder.jump(join);
        }
        result.inspect(|phi| phi.add_incoming(copy.value(), arm));
        copies.push(copy);
    }
    match result {
        Some(phi) => {
            call.replace_with(phi.value());
            phi.set_name(&call.name());
        }
        None => call.erase(),
    }
    copies
}

/// Tells a block's phis that the edge from one block now comes from several, or from none.
fn reroute_phis<'m>(block: Block<'m>, old: Block<'m>, new: &[Block<'m>]) {
    for phi in block.phis() {
        if let Some(index) = phi.incoming().iter().position(|&(_, source)| source == old) {
            new.iter().for_each(|&source| phi.add_incoming(phi.operand(index), source));
            phi.remove_incoming(index);
        }
        if phi.operand_count() == 0 {
            phi.erase();
        }
    }
}
