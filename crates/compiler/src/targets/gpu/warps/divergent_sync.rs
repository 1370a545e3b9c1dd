//! `_sync` functions whose mask names a thread that makes another call, on a GPU that runs in lockstep.
//!
//! ```text
//! if (id % 2) a = __shfl_xor_sync(~0u, x, 1); else b = __shfl_xor_sync(~0u, y, 1);
//! ```
//!
//! That is refused where the code shows it. Where it depends on masks or trip counts that only a launch
//! knows, each thread keeps the set of those that it has missed, and traps if one of them comes late.

use lanefold_ir::names::attribute;
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};
use lanefold_passes::analysis::graph::reachable;

use super::lane_values::LaneValues;
use super::{Conflict, MEMBERS, Wave, calls, is_barrier, search};

fn is_sync_call(inst: Inst) -> bool {
    calls(inst, MEMBERS)
}

/// The branches after which some threads may make a call apart from the others, while those can still come to one
/// before a barrier.
pub(super) fn splitting_branches<'m>(lanes: &LaneValues<'_, 'm>) -> Vec<Inst<'m>> {
    let cfg = lanes.cfg;
    if !cfg.blocks.iter().flat_map(|block| block.insts()).any(is_sync_call) {
        return Vec::new();
    }
    let may_split = |&(block, join): &(usize, Option<usize>)| {
        let (branch, join) = (cfg.blocks[block].terminator(), join.map(|it| cfg.blocks[it]));
        let is_apart = |inst: Inst| Some(inst.block()) != join;
        let may_diverge = branch.condition().is_some_and(|it| lanes.form(it).may_diverge);
        may_diverge
            && first_calls(branch, |inst| !is_apart(inst)).concat().into_iter().any(is_apart)
            && first_calls(branch, |_| false).iter().all(|calls| !calls.is_empty())
    };
    let splitting = cfg.post_dominators().into_iter().enumerate().filter(may_split);
    splitting.map(|(block, _)| cfg.blocks[block].terminator()).collect()
}

/// The calls that each side of a branch comes to first, before a barrier or an instruction that `ends` accepts.
fn first_calls<'m>(branch: Inst<'m>, ends: impl Fn(Inst<'m>) -> bool) -> [Vec<Inst<'m>>; 2] {
    [0, 1].map(|side| {
        let start = branch.block().successors()[side].first_insertion_point();
        search(start, is_sync_call, |inst| is_sync_call(inst) || is_barrier(inst) || ends(inst))
    })
}

pub(super) fn find_split<'m>(
    lanes: &LaneValues<'_, 'm>,
    splitting: &[Inst<'m>],
) -> Option<Conflict<'m>> {
    let function = lanes.cfg.blocks[0].function();
    let stated = function.attributes().text(attribute::WARP_SIZE);
    let warp: usize = stated?.parse().ok().filter(|&size| size > 0)?;
    splitting.iter().find_map(|&branch| {
        let (block, sides) =
            (lanes.cfg.number(branch.block())?, first_calls(branch, |it| it == branch));
        let [[first], [second]] = [&sides[0][..], &sides[1][..]] else { return None };
        let mask = first.operand(0).as_uint().filter(|_| first.operand(0) == second.operand(0))?;
        let form = lanes.form(branch.condition()?);
        // One call that follows the other may serve a branch such as `if (id < n)`, which no launch splits.
        let leads_to = |from: Inst<'m>, to: Inst<'m>| {
            let ends = |inst| is_barrier(inst) || inst == branch;
            !search(from, |inst| inst == to, ends).is_empty()
        };
        if depends_on_cross_lane(branch) {
            return None;
        }
        let is_certain = form.known(0).is_some();
        let is_sequence = || leads_to(*first, *second) || leads_to(*second, *first);
        if first == second || !is_certain && is_sequence() {
            return None;
        }
        let [at_first, at_second] = [first, second].map(|call| {
            let own = lanes.guards(lanes.cfg.number(call.block()).expect("it is reachable"));
            lanes.may_pass(&[own, lanes.guards(block)].concat())
        });
        let is_named = |thread: usize| mask >> (thread % warp) & 1 == 1;
        let mut named =
            lanes.pairs().filter(|&(a, b)| a / warp == b / warp && is_named(a) && is_named(b));
        let parts = |a, b| !form.agrees(a, b) && form.known(a) != Some(0);
        let is_split = named.any(|(a, b)| at_first[a] && at_second[b] && parts(a, b));
        is_split.then_some(Conflict::SplitSync([*first, *second]))
    })
}

/// Whether a branch depends on what threads have passed to each other, as a sum does that they all end up with.
fn depends_on_cross_lane(branch: Inst) -> bool {
    let inputs = reachable([branch], |inst| inst.operands().filter_map(Value::as_inst));
    inputs.into_iter().filter_map(Inst::callee).any(|callee| callee.attributes().has("convergent"))
}

/// A trap at each call would cost more than the calls do, so the wave traps at its next barrier or at its end.
pub(super) fn check_at_run_time(function: Function, wave: Wave) {
    let module = function.module();
    let (word, b) = (module.int_type(64), Builder::at_start(function));
    let slots = [(); 2].map(|()| b.alloca(word));
    let [missed_slot, late_slot] = slots.map(|slot| b.store(word.zero(), slot.value()).operand(1));
    for inst in function.insts() {
        let is_end = is_barrier(inst) || inst.opcode() == Opcode::Ret;
        if !is_end && !is_sync_call(inst) {
            continue;
        }
        let b = Builder::before(inst);
        let [missed, late] = [missed_slot, late_slot].map(|slot| b.load(word, slot).value());
        let is_set = |bits| b.icmp(IntPredicate::Ne, bits, word.zero());
        if is_end {
            // Threads that have missed each other have made their calls on two sides of a branch.
            let late = b.or(late, b.and(missed, wave.ballot(&b, is_set(missed))));
            b.store(word.zero(), missed_slot);
            trap_before(inst, is_set(wave.ballot(&b, is_set(late))));
        } else {
            let members = b.shl(inst.operand(0), b.resize(inst.operand(1), word, false));
            let active = wave.ballot(&b, module.const_bool(true));
            b.store(b.or(missed, b.and(members, b.not(active))), missed_slot);
            b.store(b.or(late, b.and(missed, b.and(members, active))), late_slot);
        }
    }
    function.promote_to_registers(slots.into());
}

fn trap_before<'m>(inst: Inst<'m>, condition: Value<'m>) {
    let (trap, (b, onward)) = (inst.function().append_block(""), Builder::split_before(inst));
    b.branch(condition, trap, onward);
    b.move_to_end(trap);
    b.intrinsic("llvm.trap", inst.module().void_type(), &[]);
    b.unreachable();
}
