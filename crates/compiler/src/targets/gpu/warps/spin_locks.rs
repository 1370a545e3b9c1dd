//! Spin loops that would never end on a GPU that runs in lockstep.
//!
//! ```text
//! while (atomicCAS(lock, 0, 1)) {}        the thread that wins waits here until the others leave the loop,
//! atomicExch(lock, 0);                    which they do only after this
//! ```

use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Value};
use lanefold_passes::analysis::address::{is_same, object};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::{Activity, SpinLoop, spin_loops};

use super::lane_values::{LaneForm, LaneValues};
use super::{Conflict, MEMBERS, Wave, calls, is_barrier, search};

pub(super) fn find_deadlock<'m>(lanes: &LaneValues<'_, 'm>) -> Option<Conflict<'m>> {
    let cfg = lanes.cfg;
    spin_loops(cfg).iter().filter(|spin| spin.waits_in_place).find_map(|spin| {
        let header = cfg.blocks[spin.header].first_insertion_point();
        let is_inside = |inst: &Inst<'m>| cfg.is_in_loop(block_of(cfg, *inst), spin.header);
        let insts = || cfg.blocks.iter().flat_map(|block| block.insts());
        spin.polls.iter().find_map(|&poll| {
            // Threads that wait for a flag and then for one another expect it from elsewhere.
            let gathers = |inst: Inst| {
                let names_all = || calls(inst, MEMBERS) && inst.operand(0).is_constant();
                is_barrier(inst) || (poll.opcode() == Opcode::Load && names_all())
            };
            // After a fence, a plain store releases a lock too.
            let is_signal = |inst: Inst<'m>| {
                let addresses = inst.address().zip(poll.address());
                is_signal(inst)
                    || inst.opcode() == Opcode::Store
                        && addresses.is_some_and(|(a, b)| is_same(a, b))
            };
            let (later, ever) =
                (search(header, is_signal, gathers), search(header, is_signal, |_| false));
            let is_beside = |write: &Inst<'m>| {
                !ever.contains(write) && search(*write, |inst| inst == header, |_| false).is_empty()
            };
            let beside = insts().filter(|&inst| is_signal(inst)).filter(is_beside);
            let mut writes = later.into_iter().filter(|it| !is_inside(it)).chain(beside);
            let write = writes.find(|&write| blocks(lanes, spin, poll, write))?;
            Some(Conflict::Spin { poll, write })
        })
    })
}

/// The headers of the loops that release a lock before they end, which is right in lockstep.
fn loops_that_release(cfg: &Cfg) -> Vec<usize> {
    let releases = |spin: &SpinLoop| {
        let body = (0..cfg.blocks.len()).filter(|&block| cfg.is_in_loop(block, spin.header));
        let mut signals =
            body.flat_map(|block| cfg.blocks[block].insts()).filter(|&it| is_signal(it));
        let polled: Vec<_> =
            spin.polls.iter().filter_map(|poll| poll.address().map(object)).collect();
        spin.activity != Activity::Working
            && signals.any(|it| {
                !spin.polls.contains(&it)
                    && it.address().is_some_and(|at| polled.contains(&object(at)))
            })
    };
    spin_loops(cfg).into_iter().filter(releases).map(|spin| spin.header).collect()
}

/// Jump threading would move a release out of its loop, unless the places where the loop's paths join cannot be
/// duplicated. Returns whether there is such a loop.
pub(super) fn keep_releases_in_loops(function: Function, wave: Wave) -> bool {
    let cfg = Cfg::of(function);
    let loops = loops_that_release(&cfg);
    let joins = (0..cfg.blocks.len()).filter(|&block| cfg.predecessors[block].len() > 1);
    for join in joins.filter(|&block| cfg.loops_around(block).any(|it| loops.contains(&it))) {
        wave.pin(&Builder::before(cfg.blocks[join].first_insertion_point()));
    }
    !loops.is_empty()
}

/// Whether it is a write that another thread may poll for.
fn is_signal(inst: Inst) -> bool {
    let writes = inst.address().is_some() && inst.opcode() != Opcode::Load;
    writes && !inst.is_plain_access()
}

fn block_of<'m>(cfg: &Cfg<'m>, inst: Inst<'m>) -> usize {
    cfg.number(inst.block()).expect("it is reachable")
}

/// Whether one thread of a wave may spin on `poll` for a `write` of another.
fn blocks<'m>(
    lanes: &LaneValues<'_, 'm>,
    spin: &SpinLoop<'m>,
    poll: Inst<'m>,
    write: Inst<'m>,
) -> bool {
    let cfg = lanes.cfg;
    let Some(is_same_place) = overlap(lanes, poll, write) else { return false };
    let [before_poll, before_write] = [poll, write].map(|inst| lanes.guards(block_of(cfg, inst)));
    let (polls, writes) = (lanes.may_pass(&before_poll), lanes.may_pass(&before_write));
    let (mut must_agree, mut must_differ) = (Vec::new(), Vec::new());
    for &(condition, outcome) in &before_poll {
        if before_write.contains(&(condition, !outcome)) {
            must_differ.push(lanes.form(condition));
        }
        // `id == n` picks one thread, whatever `n` is, and picks it again if it is asked again.
        let Some(sides) = difference(lanes, condition, outcome) else { continue };
        let is_asked_again =
            |&(other, outcome): &_| difference(lanes, other, outcome).as_ref() == Some(&sides);
        if before_write.iter().any(is_asked_again) {
            must_agree.push(sides);
        }
    }
    let is_exit = |&block: &usize| {
        cfg.is_in_loop(block, spin.header)
            && cfg.successors[block].iter().any(|&to| !cfg.is_in_loop(to, spin.header))
    };
    let exits = (0..cfg.blocks.len()).filter(is_exit).flat_map(|block| {
        let guards = lanes.guards(block).into_iter().map(|(condition, _)| condition);
        guards.chain(cfg.blocks[block].terminator().condition())
    });
    // Threads that agree on all of these enter the loop and leave it together.
    let exit_conditions: Vec<_> = exits.map(|condition| lanes.form(condition)).collect();
    lanes.pairs().any(|(a, b)| {
        polls[a]
            && writes[b]
            && is_same_place(a, b)
            && must_agree.iter().all(|form| form.agrees(a, b))
            && !must_differ.iter().any(|form| form.agrees(a, b))
            && !exit_conditions.iter().all(|form| form.agrees(a, b))
    })
}

/// For a condition whose outcome says that two values are equal, the one less the other.
fn difference<'m>(
    lanes: &LaneValues<'_, 'm>,
    test: Value<'m>,
    outcome: bool,
) -> Option<LaneForm<'m>> {
    let test = test.as_inst().filter(|inst| inst.opcode() == Opcode::ICmp)?;
    let wanted = if outcome { IntPredicate::Eq } else { IntPredicate::Ne };
    let [left, right] = [0, 1].map(|side| lanes.form(test.operand(side)));
    left.plus(-1, &right).filter(|_| test.predicate() == wanted)
}

/// Tells whether what one thread polls may be what another writes, unless that is so for no two.
fn overlap<'m>(
    lanes: &LaneValues<'_, 'm>,
    poll: Inst<'m>,
    write: Inst<'m>,
) -> Option<impl Fn(usize, usize) -> bool> {
    let (polled, written) = (poll.address()?, write.address()?);
    let from = lanes.form(polled);
    let to = if is_same(polled, written) { from.clone() } else { lanes.form(written) };
    let is_exact = from.plus(-1, &to).is_some_and(|distance| distance.known(0).is_some());
    // An index that comes from data may choose a neighbour's lock or flag.
    let is_indexed = from.terms.is_none() && is_same(object(polled), object(written));
    let is_lock = poll.opcode() != Opcode::Load;
    (is_exact || is_indexed).then_some(move |a: usize, b: usize| match is_exact {
        true => from.table[a] == to.table[b],
        false => is_lock || !to.agrees(a, b),
    })
}
