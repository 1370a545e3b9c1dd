//! Tells the run time of a group that keeps polling in a loop with barriers.
//!
//! ```text
//! do { again = !done[other_group]; } while (work_group_any(again));
//! ```
//!
//! No work-item spins there, since each region ends. But the group as a whole may wait for one that has no thread yet.

use lanefold_abi::group::runtime::KEEP_POLLING;
use lanefold_ir::Patterns;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Block, Builder, Inst, Module, Opcode, Value};
use lanefold_passes::analysis::address::{is_alloca, object};
use lanefold_passes::analysis::cfg::flood;
use lanefold_passes::analysis::spin::may_poll;

use crate::regions::Region;

/// A power of two. Most loops end sooner.
const ROUNDS_PER_CALL: i64 = 16;

/// Whether a region polls memory that other groups can write, and may run again and again.
pub(super) fn may_wait_for_groups(module: &Module, regions: &[&Region], number: usize) -> bool {
    let function = module.function(&regions[number].name).expect("regions are kept");
    let following = |region: usize| regions[region].successors.iter().copied();
    function.insts().into_iter().any(polls_other_groups)
        && flood(regions.len(), following(number), following)[number]
}

fn polls_other_groups(inst: Inst) -> bool {
    let is_own =
        |address: Value| address.ty().address_space() == Some(LOCAL) || is_alloca(object(address));
    // An update by another amount takes a ticket, and waits for nothing.
    let only_looks = || inst.opcode() != Opcode::AtomicRMW || inst.operand(1).is_zero();
    may_poll(inst) && inst.address().is_some_and(|address| !is_own(address)) && only_looks()
}

/// Counts a round in the variable `rounds`, and goes to `done` if the run time says so.
pub(super) fn count_round<'m>(b: &Builder<'m>, rounds: Value<'m>, done: Block<'m>) {
    let (module, word) = (b.module(), b.module().int_type(32));
    let count = b.add(b.read(word, rounds), word.const_int(1));
    b.store(count, rounds);
    let (call, onward) = (b.new_block(), b.new_block());
    b.expect(b.not(b.is_zero(b.and(count, word.const_int(ROUNDS_PER_CALL - 1)))), onward, call);
    b.move_to_end(call);
    let declare = || module.add_function(KEEP_POLLING, word.function(&[]));
    let status = b.call(module.function(KEEP_POLLING).unwrap_or_else(declare), &[]).value();
    b.branch(b.is_zero(status), onward, done);
    b.move_to_end(onward);
}
