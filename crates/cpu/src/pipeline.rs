//! The steps from a flattened kernel to its work-group function.

use lanefold_abi::limits::FRAME_BYTES;
use lanefold_abi::{Signature, Variant};
use lanefold_ir::edit;
use lanefold_llvm::{Function, Machine, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::may_poll;

use crate::analysis::{GroupAxes, Order};
use crate::builtins::images;
use crate::error::Error;
use crate::frame::{self, Frame};
use crate::group::{self, Body, PrivateMemory};
use crate::model::CpuModel;
use crate::plan::{self, Legality, RegionSummary, Version};
use crate::prepare::bind::{self, KERNEL};
use crate::prepare::{self, simplify, unroll_strided_loops};
use crate::regions::{self, Region};
use crate::{finish, waiting};

/// The regions of a larger kernel stay functions of their own, which LLVM compiles in linear time.
const MAX_INSTS_IN_ONE_FUNCTION: usize = 4000;
/// LLVM takes time for hoisting that grows faster than the square of the number of loops in a row.
const MAX_LOOPS_TO_HOIST_FROM: usize = 128;

/// LLVM's hoisting, which [`Steps`] leaves out where it would take too long.
const LICM: &str = "loop-mssa(licm)";
const COMBINE: &str = "instcombine<no-verify-fixpoint>";
/// Optimisation of one work-item's code. Nothing here duplicates branches or turns loops into library
/// calls, both of which would hinder the vectoriser.
const OPTIMISE: &[&str] = &[
    "sroa,early-cse,simplifycfg",
    COMBINE,
    "loop-mssa(loop-rotate)",
    LICM,
    "simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn",
];
const TIDY: &[&str] = &[COMBINE, "simplifycfg,early-cse", LICM, "adce"];
/// The form that the divergence analysis expects.
const CANONICALISE: &str =
    "function(unreachableblockelim,fix-irreducible,mergereturn,loop-simplify,lcssa)";
const FINISH: &[&str] =
    &["sroa,early-cse,simplifycfg", COMBINE, LICM, "early-cse<memssa>,adce,simplifycfg"];

/// What the caller of a work-group function must know.
#[derive(Clone, Debug)]
pub struct Specialised {
    /// The bytes of frame that it uses, not counting local arguments or margins.
    pub frame_bytes: u64,
    /// How each region runs. The first is the entry.
    pub regions: Vec<RegionSummary>,
}

/// Replaces the kernel of a [flattened](crate::flatten) module with a
/// [`GroupFunction`](lanefold_abi::group::GroupFunction) called `symbol`, ready for the code generator.
pub fn specialise(
    module: &mut Module,
    signature: &Signature,
    variant: &Variant,
    machine: &Machine,
    symbol: &str,
) -> Result<Specialised, Error> {
    let mut steps = Steps { module, machine, cpu: CpuModel::of(machine), hoists: true };
    images::bind(steps.function(&signature.name), signature, &variant.images);
    waiting::mark_volatile_accesses(steps.function(&signature.name));
    let variant = &bind::bind(steps.function(&signature.name), variant);
    optimise(&mut steps, variant)?;
    mark_waits(&mut steps, variant)?;
    let is_large = steps.function(KERNEL).insts().len() > MAX_INSTS_IN_ONE_FUNCTION;

    // Variables keep their identity until here, which tells the optimiser that they do not overlap.
    let (kernel, mut transient) = (steps.function(KERNEL), Frame::default());
    simplify::drop_hints(kernel);
    simplify::expand_small_transfers(kernel);
    prepare::split_long_kernel(kernel);
    let mut frame = frame::place_locals(kernel)?;
    let local_bytes = frame.size();
    frame::place_private_arrays(kernel, variant, &mut frame, &mut transient);
    simplify::narrow_generic_accesses(kernel);
    check_size(&frame, &transient, signature)?;
    steps.canonicalise("laying out the frame", &[KERNEL])?;

    let regions = split_into_regions(&mut steps, variant, &mut frame)?;
    let (mut summaries, mut bodies) = (Vec::new(), Vec::new());
    for region in regions {
        let (summary, body) =
            vectorise(steps.function(&region.name), variant, steps.cpu, &mut frame)?;
        summaries.push(summary);
        bodies.push((region, body));
    }
    let frame_bytes = frame.size() + transient.size();
    let private = PrivateMemory { start: local_bytes, transient: frame.size(), end: frame_bytes };
    group::build(steps.module, symbol, signature, variant, &bodies, private);
    steps.hoists &= summaries.len() <= MAX_LOOPS_TO_HOIST_FROM;
    clean_up(&mut steps, is_large)?;
    Ok(Specialised { frame_bytes, regions: summaries })
}

fn optimise(steps: &mut Steps, variant: &Variant) -> Result<(), Error> {
    steps.hoists = count_loops(steps.function(KERNEL)) <= MAX_LOOPS_TO_HOIST_FROM;
    steps.run("binding", OPTIMISE)?;
    if variant.width != Some(1) {
        // Splits `float4` and its kin, so that each component has a shape and can die by itself.
        steps.run("optimising", &["scalarizer"])?;
    }
    steps.run("optimising", TIDY)
}

/// Finds the loops in which work-items wait for one another. Optimising has shown what is a loop.
fn mark_waits(steps: &mut Steps, variant: &Variant) -> Result<(), Error> {
    if variant.is_unsequenced {
        return Ok(());
    }
    // Only natural loops are looked at.
    let kernel = steps.function(KERNEL);
    if kernel.insts().into_iter().any(may_poll) && !Cfg::of(kernel).is_reducible {
        steps.canonicalise("optimising", &[KERNEL])?;
    }
    waiting::unmark_critical_sections(steps.function(KERNEL), variant);
    waiting::mark_spin_loops(steps.function(KERNEL));
    Ok(())
}

fn split_into_regions(
    steps: &mut Steps,
    variant: &Variant,
    frame: &mut Frame,
) -> Result<Vec<Region>, Error> {
    let regions = regions::split(steps.function(KERNEL), variant, frame);
    steps.run("cutting at barriers", TIDY)?;
    let names: Vec<_> = regions.iter().map(|region| region.name.as_str()).collect();
    steps.canonicalise("tidying regions", &names)?;
    // Unrolling turns gathers into fewer, wider ones, which scalar code has no use for.
    let mut any_marked = false;
    for name in names.iter().filter(|_| variant.width != Some(1)) {
        any_marked |=
            unroll_strided_loops::mark(steps.function(name), GroupAxes::of(variant), steps.cpu);
    }
    if any_marked {
        steps.run("marking loops", &[&[unroll_strided_loops::UNROLL], TIDY].concat())?;
        steps.canonicalise("unrolling", &names)?;
    }
    Ok(regions)
}

/// Plans how a region runs, and carries that out.
fn vectorise<'m>(
    region: Function<'m>,
    variant: &Variant,
    cpu: CpuModel,
    frame: &mut Frame,
) -> Result<(RegionSummary, Body<'m>), Error> {
    let order = Order::of(region);
    let legality = Legality::of(&order, variant)?;
    if legality.allows_vectors() {
        // Both change what accesses cost, so they come before the choice.
        let row = GroupAxes::of(variant).tile(cpu.lanes(), 1);
        prepare::merge_adjacent_accesses(&Version::fast(&order, row, cpu).divergence);
        prepare::pack_narrow_vectors(region);
    }
    let plan = plan::plan(&order, legality, variant, cpu);
    Ok((RegionSummary::of(region, &plan), Body::of(&order, &plan, variant, frame)))
}

fn clean_up(steps: &mut Steps, keeps_regions_apart: bool) -> Result<(), Error> {
    // Source lines have served the summaries, and are not fit for a debugger: their scopes are gone.
    steps.module.strip_debug_info();
    for function in steps.module.definitions() {
        // Both come after vectorising, which must see atomics as such, and before LLVM can draw
        // conclusions from a division by zero in an inactive lane.
        finish::guard_divisions(function);
        finish::unlock_local_atomics(function);
        if keeps_regions_apart && function.name().starts_with(regions::PREFIX) {
            function.attributes().remove("alwaysinline");
        }
    }
    let across_calls = if keeps_regions_apart { ",ipsccp,deadargelim" } else { "" };
    steps.run_on_module(
        "vectorising",
        &format!("globaldce,always-inline,globaldce{across_calls}"),
    )?;
    steps.run("inlining regions", FINISH)?;
    // InstCombine would undo this, so it comes last.
    if !steps.cpu.has_masks {
        steps.module.definitions().for_each(|function| finish::widen_masks(function, steps.cpu));
        steps.run("widening masks", &["adce"])?;
    }
    steps.module.definitions().for_each(finish::split_long_blocks);
    Ok(())
}

fn count_loops(function: Function) -> usize {
    let loop_of = Cfg::of(function).loop_of;
    (0..loop_of.len()).filter(|&block| loop_of[block] == Some(block)).count()
}

fn check_size(frame: &Frame, transient: &Frame, signature: &Signature) -> Result<(), Error> {
    let bytes = frame.size().saturating_add(transient.size());
    if bytes <= FRAME_BYTES {
        return Ok(());
    }
    let name = &signature.name;
    let message = format!(
        "a group of kernel '{name}' needs {bytes} bytes of local and private memory, and the limit is {FRAME_BYTES}"
    );
    Err(Diagnostic::error(message).into())
}

struct Steps<'a> {
    module: &'a mut Module,
    machine: &'a Machine,
    cpu: CpuModel,
    /// Whether invariant code is moved out of loops.
    hoists: bool,
}

impl Steps<'_> {
    fn function(&self, name: &str) -> Function<'_> {
        self.module.function(name).expect("an earlier step has defined it")
    }

    fn run(&mut self, previous: &str, passes: &[&str]) -> Result<(), Error> {
        let passes: Vec<_> =
            passes.iter().copied().filter(|&it| self.hoists || it != LICM).collect();
        self.run_on_module(previous, &format!("function({})", passes.join(",")))
    }

    /// Verifies first, so that a fault names the step that caused it.
    fn run_on_module(&mut self, previous: &str, passes: &str) -> Result<(), Error> {
        tracing::debug!("finished {previous}");
        tracing::trace!("\n{}", self.module);
        self.module
            .verify()
            .map_err(|cause| Error::Bug(format!("{previous} left invalid IR: {cause}")))?;
        Ok(self.module.run_passes(passes, Some(self.machine))?)
    }

    fn canonicalise(&mut self, previous: &str, functions: &[&str]) -> Result<(), Error> {
        self.run(previous, &["lower-switch"])?;
        functions.iter().for_each(|name| edit::return_instead_of_unreachable(self.function(name)));
        Ok(self.module.run_passes(CANONICALISE, Some(self.machine))?)
    }
}
