//! Bridges the two ways in which GPUs run a warp.
//!
//! CUDA since Volta lets any thread wait for another, and promises nothing about which threads are together.
//! AMD's GPUs and older ones of NVIDIA's run a wave in lockstep, where threads are together but cannot wait.
//! So for the first kind, functions that take no mask are given [one](active_masks). For the second, a
//! [`_sync` call](divergent_sync) or a [spin loop](spin_locks) that needs a thread to wait is refused.

mod active_masks;
mod divergent_sync;
mod lane_values;
mod spin_locks;

use indexmap::IndexSet;
use lanefold_ir::GpuIntrinsic;
use lanefold_llvm::{Block, Builder, Function, Inst, Module, Value};
use lanefold_passes::analysis::calls::{callees, callees_first};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::graph::reachable;
use lanefold_passes::analysis::spin::{may_poll, may_poll_repeatedly};
use lanefold_passes::{Architecture, Diagnostic, Processor};
use rustc_hash::FxHashSet;

use self::active_masks::CONVERGED;
use self::lane_values::LaneValues;
use crate::Error;
use crate::checks::size_limits;
use crate::frontends::nvidia_arguments;

pub(super) use self::active_masks::compute_active_masks;

/// The header calls this with the mask of each `_sync` function, and the first lane of the warp in its wave.
const MEMBERS: &str = "__lanefold_members";
/// Nothing here merges or duplicates blocks, so the loops stay those of the source.
const SIMPLIFY: &str = "function(sroa,early-cse,sccp,instsimplify,lower-switch,lcssa),deadargelim,cgscc(function-attrs)";

/// Resolves short-circuit operators, and shows the loops as the optimiser will leave them.
const CANONICALISE: &str = "function(simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm),instsimplify,lower-switch,loop-simplify,lcssa)";

/// Runs before the optimiser. `own` are the names of the functions that are not a library's.
pub(super) fn prepare(
    module: &mut Module,
    processor: &Processor,
    own: &FxHashSet<String>,
) -> Result<(), Error> {
    if module.function(CONVERGED).is_some() {
        inline_functions_that(module, |inst| calls(inst, CONVERGED), |_| true)?;
    }
    if !runs_in_lockstep(processor) {
        return Ok(());
    }
    let may_spin = |kernel| may_poll_repeatedly(kernel, may_poll, |it| is_inspected(it, own));
    if module.function(MEMBERS).is_none() && !module.kernels().into_iter().any(may_spin) {
        return Ok(());
    }
    // Finding out takes much inlining, which the program itself is spared.
    let needs = examine(&mut module.duplicate("copy")?, processor, own)?;
    if !needs.is_empty() {
        inline_functions_that(module, may_wait, |it| is_inspected(it, own))?;
        module.run_passes("function(sroa,early-cse)", None)?;
    }
    for (name, need) in needs {
        let Some(function) = module.function(&name) else { continue };
        let wave = Wave { processor: &processor.running(function) };
        match need {
            Need::KeptReleases => _ = spin_locks::keep_releases_in_loops(function, wave),
            Need::RunTimeCheck => divergent_sync::check_at_run_time(function, wave),
        }
    }
    module.calls_of(MEMBERS).into_iter().for_each(Inst::erase);
    Ok(())
}

/// A library's loops, such as those behind `printf`, are made for lockstep.
fn is_inspected(function: Function, own: &FxHashSet<String>) -> bool {
    own.contains(&function.name()) || !Cfg::of(function).has_cycles()
}

fn may_wait(inst: Inst) -> bool {
    inst.is_atomic() || inst.is_volatile() || calls(inst, MEMBERS) || is_barrier(inst)
}

/// What a function must be given to be right in lockstep.
enum Need {
    KeptReleases,
    RunTimeCheck,
}

/// Fails for what lockstep cannot do, and otherwise returns the needs of each function, by its name.
fn examine(
    copy: &mut Module,
    processor: &Processor,
    own: &FxHashSet<String>,
) -> Result<Vec<(String, Need)>, Error> {
    let matters = |inst: Inst| may_wait(inst) || lane_values::operation(inst).is_some();
    inline_functions_that(copy, matters, |it| is_inspected(it, own))?;
    copy.run_passes(SIMPLIFY, None)?;
    let (mut conflicts, mut needs) = (Vec::new(), Vec::new());
    for function in copy.definitions().filter(|it| own.contains(&it.name())) {
        let wave = Wave { processor: &processor.running(function) };
        if spin_locks::keep_releases_in_loops(function, wave) {
            needs.push((function.name(), Need::KeptReleases));
        }
    }
    copy.run_passes(CANONICALISE, None)?;
    for function in copy.definitions().filter(|it| own.contains(&it.name())) {
        let (cfg, processor) = (Cfg::of(function), processor.running(function));
        let lanes = LaneValues::of(&cfg, processor.wave_size as usize);
        let splitting = divergent_sync::splitting_branches(&lanes);
        let conflict = spin_locks::find_deadlock(&lanes)
            .or_else(|| divergent_sync::find_split(&lanes, &splitting));
        conflicts.extend(conflict.map(|it| it.describe(&processor)));
        if !splitting.is_empty() {
            needs.push((function.name(), Need::RunTimeCheck));
        }
    }
    if conflicts.is_empty() { Ok(needs) } else { Err(Error::Input(conflicts)) }
}

fn runs_in_lockstep(processor: &Processor) -> bool {
    processor.architecture != Architecture::Nvptx || nvidia_arguments::generation(processor) < 70
}

fn calls(inst: Inst, symbol: &str) -> bool {
    inst.callee().is_some_and(|callee| callee.name() == symbol)
}

/// Inlines the inspected functions through which an instruction that matters is reached, and no others:
/// LLVM finds less in what is inlined before it has been simplified.
fn inline_functions_that(
    module: &mut Module,
    matters: impl Fn(Inst) -> bool,
    is_inspected: impl Fn(Function) -> bool,
) -> Result<(), Error> {
    let mut inlined = IndexSet::new();
    for function in callees_first(module.definitions()) {
        let reaches = || {
            function.insts().into_iter().any(&matters)
                || callees(function).any(|it| inlined.contains(&it))
        };
        let can_inline = !function.is_declaration() && !function.is_kernel();
        if can_inline && reaches() && is_inspected(function) {
            lanefold_ir::edit::mark_inline(function);
            inlined.insert(function);
        }
    }
    size_limits::check(module)?;
    for function in inlined {
        // What cannot be inlined is looked at by itself.
        let calls = function.calls().into_iter().filter(|call| call.function() != function);
        calls.for_each(|call| _ = call.inline());
    }
    Ok(module.run_passes("globaldce", None)?)
}

/// Two places at which threads of one wave would have to wait for each other.
enum Conflict<'m> {
    SplitSync([Inst<'m>; 2]),
    Spin { poll: Inst<'m>, write: Inst<'m> },
}

impl Conflict<'_> {
    fn describe(self, processor: &Processor) -> Diagnostic {
        let (first, second, what, other, advice) = match self {
            Conflict::SplitSync([first, second]) => (
                first,
                second,
                "this warp function waits for threads that make another call",
                "the other call",
                "make one call that all threads of the mask reach",
            ),
            Conflict::Spin { poll, write } => (
                poll,
                write,
                "this loop waits for a write by another thread of its wave",
                "the write",
                "move the write into the loop, or let one thread of each wave wait",
            ),
        };
        let place = second.location().map(|at| format!("{other} is at {at}"));
        let cause =
            format!("{}'s waves of {} run in lockstep", processor.name, processor.wave_size);
        let error = Diagnostic::error(format!("{what}, which cannot be: {cause}")).at(first);
        place.into_iter().chain([advice.into()]).fold(error, Diagnostic::note)
    }
}

/// The operations of a wave, for either vendor.
#[derive(Clone, Copy)]
struct Wave<'a> {
    processor: &'a Processor,
}

impl Wave<'_> {
    /// An `i64` with a bit for each active lane in which the condition holds.
    fn ballot<'m>(self, b: &Builder<'m>, condition: Value<'m>) -> Value<'m> {
        let (word, wide) = (b.module().int_type(32), b.module().int_type(64));
        if self.processor.architecture != Architecture::Nvptx {
            return b.intrinsic("llvm.amdgcn.ballot", wide, &[condition]).value();
        }
        let active = b.intrinsic("llvm.nvvm.activemask", word, &[]).value();
        let votes = b.intrinsic("llvm.nvvm.vote.ballot.sync", word, &[active, condition]);
        b.resize(votes.value(), wide, false)
    }

    /// Emits a call that does nothing, and that LLVM may neither delete nor duplicate.
    fn pin(self, b: &Builder) {
        let module = b.module();
        match self.processor.architecture {
            Architecture::Nvptx => b.intrinsic("llvm.nvvm.activemask", module.int_type(32), &[]),
            _ => b.intrinsic("llvm.amdgcn.wave.barrier", module.void_type(), &[]),
        };
    }
}

/// Whether it is a barrier for the whole group.
fn is_barrier(inst: Inst) -> bool {
    inst.callee().and_then(GpuIntrinsic::of) == Some(GpuIntrinsic::GroupBarrier)
}

/// The instructions that `is_meant` accepts and that a path from `start` comes to before one that `ends` accepts.
/// Such a one still counts.
fn search<'m>(
    start: Inst<'m>,
    is_meant: impl Fn(Inst<'m>) -> bool,
    ends: impl Fn(Inst<'m>) -> bool,
) -> Vec<Inst<'m>> {
    let successors = |inst: Inst<'m>| {
        let blocks = if inst.next().is_none() { inst.block().successors() } else { Vec::new() };
        let onward =
            inst.next().into_iter().chain(blocks.into_iter().map(Block::first_insertion_point));
        (!ends(inst)).then_some(onward).into_iter().flatten()
    };
    reachable([start], successors).into_iter().filter(|&inst| is_meant(inst)).collect()
}
