//! Makes a function of each loop that retries a compare-exchange, so that lanes call it in turn.
//!
//! ```text
//! do { old = *p; } while (cas(p, old, old + x) != old);    =>    retry(p, x);
//! ```
//!
//! In lockstep, lanes that update one address would defeat one another, and take time in proportion to
//! the square of their number. The function is inlined again after vectorising.

use lanefold_ir::Patterns;
use lanefold_ir::edit::{self, copy_with};
use lanefold_llvm::{Block, Builder, Function, Inst, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::references::may_name_symbol;
use lanefold_passes::analysis::spin::spin_loops;
use rustc_hash::FxHashMap;

use crate::plan::RETRY_LOOP;

pub fn outline_retry_loops(kernel: Function) {
    let mut loops = kernel.blocks();
    loops.retain(|&block| is_retry_loop(block));
    if !loops.is_empty() {
        // A lane that waits for a lock must let the one that holds it go on.
        let cfg = Cfg::of(kernel);
        let spins: Vec<_> = spin_loops(&cfg).iter().map(|spin| cfg.blocks[spin.header]).collect();
        loops.into_iter().filter(|block| !spins.contains(block)).for_each(outline);
    }
}

fn is_retry_loop(block: Block) -> bool {
    let (insts, targets) = (block.insts(), block.successors());
    let can_move = |inst: &Inst| match inst.opcode() {
        Opcode::Call => inst.intrinsic_name().is_some(),
        opcode => opcode != Opcode::Alloca && opcode != Opcode::Switch,
    };
    matches!(targets[..], [first, second] if (first == block) != (second == block))
        && block.predecessors().len() == 2
        && insts.iter().any(|inst| inst.opcode() == Opcode::AtomicCmpXchg)
        && insts.iter().all(can_move)
}

fn outline<'m>(body: Block<'m>) {
    let (module, mut insts) = (body.function().module(), body.insts());
    let is_inside = |value: Value<'m>| value.as_inst().is_some_and(|inst| inst.block() == body);
    // Only the kernel will know where its local variables lie.
    let is_address = |it: Value<'m>| may_name_symbol(it) && it.as_function().is_none();
    let is_input = |it: &Value<'m>| {
        is_address(*it) || !is_inside(*it) && !it.is_constant() && it.as_block().is_none()
    };
    let inputs: indexmap::IndexSet<_> =
        insts.iter().flat_map(|inst| inst.operands()).filter(is_input).collect();
    let escapes = |inst: &&Inst<'m>| inst.users().iter().any(|user| user.block() != body);
    let outputs: Vec<_> = insts.iter().filter(escapes).map(|inst| inst.value()).collect();
    let result = module.struct_type(&Vec::from_iter(outputs.iter().map(|it| it.ty())), false);
    let params = Vec::from_iter(inputs.iter().map(|input| input.ty()));
    let function = module.add_function("lanefold.retry", result.function(&params));
    function.attributes().add(RETRY_LOOP);
    edit::mark_inline(function);

    let b = edit::start_function(function);
    let (entry, copy, exit) = (b.block(), b.new_block(), b.new_block());
    b.jump(copy);
    b.move_to_end(copy);
    let mut copies: FxHashMap<_, _> = inputs.iter().copied().zip(function.params()).collect();
    let targets = body.successors();
    copies.extend(
        targets.iter().map(|&to| (to.as_value(), if to == body { copy } else { exit }.as_value())),
    );
    for &inst in &insts {
        let twin = match inst.opcode() {
            Opcode::Phi => b.phi(inst.ty()),
            _ => copy_with(&b, inst, |operand| copies.get(&operand).copied().unwrap_or(operand)),
        };
        copies.insert(inst.value(), twin.value());
    }
    let twin = |value| copies.get(&value).copied().unwrap_or(value);
    for phi in body.phis() {
        let new = twin(phi.value()).as_inst().expect("it is a phi");
        for (value, from) in phi.incoming() {
            new.add_incoming(twin(value), if from == body { copy } else { entry });
        }
    }
    b.move_to_end(exit);
    let pack = |all, (&output, at)| b.insert_value(all, twin(output), at);
    b.ret(Some(outputs.iter().zip(0..).fold(result.poison(), pack)));

    let b = Builder::before(insts.pop().expect("a block has a terminator"));
    let (end, call) = (body.terminator(), b.call(function, &Vec::from_iter(inputs)));
    for (output, at) in outputs.into_iter().zip(0..) {
        output.replace_uses_with(b.extract_value(call.value(), at));
    }
    b.jump(if targets[0] == body { targets[1] } else { targets[0] });
    end.erase();
    for inst in insts {
        if inst.is_used() {
            inst.replace_uses_with(inst.ty().poison());
        }
        inst.erase();
    }
}
