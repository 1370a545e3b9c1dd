//! Gives a mask to the warp functions that take none: those of HIP and OpenCL, and CUDA's old ones.
//!
//! They act on the threads that lockstep would bring to the call together. Since Volta, threads that have diverged
//! need not reconverge, and `activemask` tells only which happen to be there. So the mask is computed instead:
//!
//! ```text
//! while (a) { .. }                while (a) { .. }
//! shuffle(x);                     shuffle(all, x);                      all threads come here, or end
//! if (b) shuffle(y);              m = ballot(all, b);  if (b) shuffle(m, y);
//! ```

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Value};
use lanefold_passes::analysis::cfg::{Cfg, flood};
use lanefold_passes::analysis::spin::may_poll;
use lanefold_passes::{Diagnostic, Processor};
use rustc_hash::FxHashMap;

use super::{calls, runs_in_lockstep};
use crate::Error;

/// The header and the library call this for the mask.
pub(super) const CONVERGED: &str = "__lanefold_converged";
const CANONICALISE: &str = "function(lower-switch,loop-simplify)";
/// After this, every join and every loop's end is reached by all threads that have diverged before it.
const STRUCTURISE: &str = "function(mergereturn,lower-switch,fix-irreducible,unify-loop-exits,structurizecfg,loop-simplify)";

/// Replaces each call of [`CONVERGED`]. It runs after the optimiser, which leaves fewer branches to vote on.
pub(in crate::targets::gpu) fn compute_active_masks(
    module: &mut Module,
    processor: &Processor,
) -> Result<(), Error> {
    let asks = |module: &Module| module.function(CONVERGED).is_some_and(|it| it.is_used());
    if !asks(module) {
        return Ok(());
    }
    if runs_in_lockstep(processor) {
        for call in module.definitions().flat_map(queries) {
            let mask = Builder::before(call).intrinsic("llvm.nvvm.activemask", call.ty(), &[]);
            call.replace_with(mask.value());
        }
        return Ok(());
    }
    if let Some(call) = module.definitions().filter(|it| !it.is_kernel()).flat_map(queries).next() {
        let message = "a warp function without a mask cannot be in a function that is recursive or called through a pointer";
        return Err(Diagnostic::error(message).at(call).into());
    }
    module.run_passes(CANONICALISE, None)?;
    module.definitions().for_each(answer);
    if asks(module) {
        // The structuriser needs one exit.
        let asking = module.definitions().filter(|&it| !queries(it).is_empty());
        asking.for_each(lanefold_ir::edit::return_instead_of_unreachable);
        module.run_passes(STRUCTURISE, None)?;
        module.definitions().for_each(answer);
    }
    let Some(call) = module.definitions().flat_map(queries).next() else { return Ok(()) };
    let message = "it is not known which threads come to this warp function together";
    Err(Diagnostic::error(message).at(call).note("give it a mask").into())
}

fn queries(function: Function<'_>) -> Vec<Inst<'_>> {
    function.insts().into_iter().filter(|&inst| calls(inst, CONVERGED)).collect()
}

/// Answers all of a kernel's queries or none.
fn answer(kernel: Function) {
    let (queries, cfg) = (queries(kernel), Cfg::of(kernel));
    let blocks = queries.iter().filter_map(|call| cfg.number(call.block()));
    let Some(sources) = find_sources(&cfg, blocks.collect()) else { return };
    let all = kernel.module().const_i32(-1);
    let mut masks =
        Masks { cfg: &cfg, at_start: FxHashMap::default(), votes: FxHashMap::default() };
    for (block, source) in (0..cfg.blocks.len()).filter_map(|it| Some((it, sources.get(&it)?))) {
        let mask = match *source {
            MaskSource::Kernel => all,
            MaskSource::Dominator(above) => masks.at_start[&above],
            MaskSource::Edge => masks.along(cfg.predecessors[block][0], block),
            MaskSource::Iterations => {
                Builder::before(cfg.blocks[block].first_insertion_point()).phi(all.ty()).value()
            }
        };
        masks.at_start.insert(block, mask);
    }
    let is_header = |it: &usize| matches!(sources.get(it), Some(MaskSource::Iterations));
    for header in (0..cfg.blocks.len()).filter(is_header) {
        let phi = masks.at_start[&header].as_inst().expect("it is a phi");
        for &from in &cfg.predecessors[header] {
            phi.add_incoming(masks.along(from, header), cfg.blocks[from]);
        }
    }
    for call in queries {
        call.replace_with(cfg.number(call.block()).map_or(all, |block| masks.at_start[&block]));
    }
}

/// Where the mask of a block comes from.
enum MaskSource {
    /// It is the entry, so all threads.
    Kernel,
    /// The threads that pass this block all come, or end.
    Dominator(usize),
    /// It has one predecessor, where the threads vote.
    Edge,
    /// It is a loop's header: first those that enter, and then those that go on.
    Iterations,
}

fn find_sources(cfg: &Cfg, mut pending: Vec<usize>) -> Option<FxHashMap<usize, MaskSource>> {
    let mut sources = FxHashMap::default();
    while let Some(block) = pending.pop() {
        if sources.contains_key(&block) {
            continue;
        }
        let before = &cfg.predecessors[block];
        let mut dominators = std::iter::successors(Some(cfg.dominator[block]), |&it| {
            (it > 0).then(|| cfg.dominator[it])
        });
        let source = match dominators.find(|&above| cfg.loop_of[above] == cfg.loop_of[block]) {
            _ if !cfg.is_reducible => return None,
            _ if block == 0 => MaskSource::Kernel,
            _ if cfg.loop_of[block] == Some(block) => MaskSource::Iterations,
            Some(above) if all_arrive_or_exit(cfg, above, block) => MaskSource::Dominator(above),
            Some(above) if before[..] == [above] => MaskSource::Edge,
            _ => return None,
        };
        match source {
            MaskSource::Dominator(above) => pending.push(above),
            _ => pending.extend(before),
        }
        sources.insert(block, source);
    }
    Some(sources)
}

/// Whether each thread that leaves `above` comes to `block`, or else ends without waiting for anyone.
fn all_arrive_or_exit(cfg: &Cfg, above: usize, block: usize) -> bool {
    let spread = |start: usize, edges: &[Vec<usize>], end: usize| {
        let onward = |at: usize| edges[at].iter().copied().filter(move |_| at != end);
        flood(edges.len(), edges[start].iter().copied(), onward)
    };
    let (onward, towards) =
        (spread(above, &cfg.successors, block), spread(block, &cfg.predecessors, above));
    let waits = |inst: Inst| {
        may_poll(inst) && inst.opcode() != Opcode::AtomicRMW
            || inst.callee().is_some_and(|it| {
                it.attributes().has("convergent") && !it.attributes().has("noreturn")
            })
    };
    let mut away =
        (0..cfg.blocks.len()).filter(|&other| other != block && onward[other] && !towards[other]);
    !onward[above] && !away.any(|other| cfg.blocks[other].insts().into_iter().any(waits))
}

struct Masks<'a, 'm> {
    cfg: &'a Cfg<'m>,
    at_start: FxHashMap<usize, Value<'m>>,
    /// For a block, the threads in which its branch's condition holds.
    votes: FxHashMap<usize, Value<'m>>,
}

impl<'m> Masks<'_, 'm> {
    /// The threads that take an edge.
    fn along(&mut self, from: usize, to: usize) -> Value<'m> {
        let (mask, branch) = (self.at_start[&from], self.cfg.blocks[from].terminator());
        let Some(condition) = branch.condition() else { return mask };
        let b = Builder::before(branch);
        let vote =
            || b.intrinsic("llvm.nvvm.vote.ballot.sync", mask.ty(), &[mask, condition]).value();
        let votes = *self.votes.entry(from).or_insert_with(vote);
        b.and(mask, if self.cfg.successors[from][0] == to { votes } else { b.not(votes) })
    }
}
