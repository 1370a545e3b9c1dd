//! Finds the critical sections of spin locks.

use lanefold_llvm::{Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::address::is_same;
use super::cfg::{Cfg, flood};
use super::spin::{may_poll, spin_loops};

/// How many steps may lie between a poll and the branch that it decides.
const MAX_TEST_DEPTH: u32 = 4;

/// The instructions that a work-item reaches only by acquiring a lock, and before it releases that. A lock is a word
/// that work-items spin on, with a poll that `is_lock` accepts, and then write.
pub fn critical_sections<'m>(
    cfg: &Cfg<'m>,
    is_lock: impl Fn(Inst<'m>) -> bool,
) -> FxHashSet<Inst<'m>> {
    let (count, mut guarded) = (cfg.blocks.len(), FxHashSet::default());
    for spin in spin_loops(cfg).into_iter().filter(|spin| spin.waits_in_place) {
        for lock in spin.polls.iter().filter(|&&it| is_lock(it)).filter_map(|poll| poll.address()) {
            let first_try = peeled_try(cfg, spin.header, lock);
            let is_past =
                |block: &usize| !cfg.is_in_loop(*block, spin.header) && Some(*block) != first_try;
            let release = |block: usize| {
                let writes =
                    |inst: &Inst<'m>| inst.opcode() != Opcode::Load && accesses(*inst, lock);
                cfg.blocks[block].insts().into_iter().find(writes)
            };
            let onward = |block: usize| cfg.successors[block].iter().copied().filter(is_past);
            let back = |block: usize| cfg.predecessors[block].iter().copied().filter(is_past);
            let can_bypass = flood(count, Some(0).filter(is_past), onward);
            let can_release =
                flood(count, (0..count).filter(|it| is_past(it) && release(*it).is_some()), back);
            for block in (0..count).filter(|&it| can_release[it] && !can_bypass[it]) {
                let (insts, end) = (cfg.blocks[block].insts(), release(block));
                guarded.extend(insts.into_iter().take_while(|&it| Some(it) != end));
            }
        }
    }
    guarded
}

/// Whether it is a compare-exchange of one constant for another.
pub fn swaps_constants(poll: Inst) -> bool {
    poll.opcode() == Opcode::AtomicCmpXchg
        && poll.operands().skip(1).all(Value::is_constant)
        && poll.operand(1) != poll.operand(2)
}

fn accesses<'m>(inst: Inst<'m>, lock: Value<'m>) -> bool {
    inst.address().is_some_and(|address| is_same(address, lock))
}

/// Rotating a loop leaves its first poll in a block before it, which enters the loop only if that fails.
fn peeled_try<'m>(cfg: &Cfg<'m>, header: usize, lock: Value<'m>) -> Option<usize> {
    fn tests<'m>(value: Value<'m>, lock: Value<'m>, depth: u32) -> bool {
        value.as_inst().is_some_and(|inst| {
            may_poll(inst) && accesses(inst, lock)
                || depth > 0 && inst.operands().any(|operand| tests(operand, lock, depth - 1))
        })
    }
    let mut above =
        std::iter::successors(Some(header), |&it| (it > 0).then(|| cfg.dominator[it])).skip(1);
    let guard = above.find(|&block| cfg.successors[block].len() > 1)?;
    tests(cfg.blocks[guard].terminator().condition()?, lock, MAX_TEST_DEPTH).then_some(guard)
}
