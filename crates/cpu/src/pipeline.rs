//! The steps from a flattened kernel to its work-group function.

use lanefold_abi::limits::FRAME_BYTES;
use lanefold_abi::{Signature, Variant};
use lanefold_ir::edit;
use lanefold_llvm::{Function, Machine, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::may_poll;

use crate::frame::{self, Frame};
use crate::group::PrivateMemory;
use crate::regions::{self, Region};
use crate::tile::Grid;
use crate::{
    Error, RegionSummary, Simd, bind, group, images, long_blocks, lower, masks, plan, simplify,
    stages, waiting, walks,
};

/// The regions of a larger kernel stay functions of their own, which LLVM compiles in linear time.
const MAX_INSTS_IN_ONE_FUNCTION: usize = 4000;
/// LLVM takes time for hoisting that grows faster than the square of the number of loops in a row.
const MAX_LOOPS_TO_HOIST_FROM: usize = 128;

/// Optimisation of one work-item's code. Nothing here duplicates branches or turns loops into library
/// calls, both of which would hinder the vectoriser.
const OPTIMISE: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn";
/// Splits `float4` and its kin, so that each component has a shape and can die by itself.
const SCALARISE: &str = "scalarizer";
const TIDY: &str = "instcombine<no-verify-fixpoint>,simplifycfg,early-cse,loop-mssa(licm),adce";
/// The form that the divergence analysis expects.
const CANONICALISE: &str = "fix-irreducible,mergereturn,loop-simplify,lcssa";
const FINISH: &str = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(licm),early-cse<memssa>,adce,simplifycfg";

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
    let simd = Simd::of(machine);
    let mut steps = Steps { module, machine, hoists: true };

    images::bind(steps.function(&signature.name), signature, &variant.images);
    let variant = &bind::bind(steps.function(&signature.name), variant);
    steps.hoists = count_loops(steps.function(bind::KERNEL)) <= MAX_LOOPS_TO_HOIST_FROM;
    steps.run("binding", OPTIMISE)?;
    if variant.width != Some(1) {
        steps.run("optimising", SCALARISE)?;
    }
    steps.run("optimising", TIDY)?;

    if !variant.is_unsequenced {
        // Only natural loops are looked at.
        let kernel = steps.function(bind::KERNEL);
        if kernel.insts().into_iter().any(may_poll) && !Cfg::of(kernel).is_reducible {
            steps.canonicalise("optimising", &[bind::KERNEL])?;
        }
        waiting::unmark_critical_sections(steps.function(bind::KERNEL), variant);
        waiting::mark_spin_loops(steps.function(bind::KERNEL));
    }

    // Variables keep their identity until here, which tells the optimiser that they do not overlap.
    let (kernel, mut transient) = (steps.function(bind::KERNEL), Frame::default());
    simplify::drop_hints(kernel);
    simplify::expand_small_transfers(kernel);
    stages::separate(kernel);
    let is_large = kernel.insts().len() > MAX_INSTS_IN_ONE_FUNCTION;
    let mut frame = frame::place_locals(kernel)?;
    let local_bytes = frame.size();
    frame::place_private_arrays(kernel, variant, &mut frame, &mut transient);
    simplify::narrow_generic_accesses(kernel);
    check_size(&frame, &transient, signature)?;
    steps.canonicalise("laying out the frame", &[bind::KERNEL])?;

    let regions = regions::split(steps.function(bind::KERNEL), variant, &mut frame);
    steps.run("cutting at barriers", TIDY)?;
    let names: Vec<_> = regions.iter().map(|region| region.name.as_str()).collect();
    steps.canonicalise("tidying regions", &names)?;
    let has_walks = |name: &&&str| walks::mark(steps.function(name), Grid::of(variant), simd);
    if variant.width != Some(1) && names.iter().filter(has_walks).count() > 0 {
        steps.run("marking loops", &format!("{},{TIDY}", walks::UNROLL))?;
        steps.canonicalise("unrolling", &names)?;
    }

    let plan = |region: Region| {
        let function = steps.function(&region.name);
        Ok((region, plan::plan(function, variant, simd, &mut frame)?))
    };
    let plans = regions.into_iter().map(plan).collect::<Result<Vec<_>, Error>>()?;
    let summarise =
        |(region, plan): &(Region, _)| RegionSummary::of(steps.function(&region.name), plan);
    let regions = plans.iter().map(summarise).collect();
    let frame_bytes = frame.size() + transient.size();
    let private = PrivateMemory { start: local_bytes, transient: frame.size(), end: frame_bytes };
    group::build(steps.module, symbol, signature, variant, &plans, private);
    let region_count = plans.len();
    // Source lines have served the summaries, and are not fit for a debugger: their scopes are gone.
    steps.module.strip_debug_info();
    // Both come after vectorising, which must see atomics as such, and before LLVM can draw
    // conclusions from a division by zero in an inactive lane.
    for function in steps.module.functions() {
        lower::guard_divisions(function);
        lower::unlock_local_atomics(function);
        if is_large && function.name().starts_with(regions::PREFIX) {
            function.attributes().remove("alwaysinline");
        }
    }
    let across_calls = if is_large { "ipsccp,deadargelim," } else { "" };
    steps.hoists &= region_count <= MAX_LOOPS_TO_HOIST_FROM;
    steps.run_on_module(
        "vectorising",
        &format!("globaldce,always-inline,globaldce,{across_calls}function({FINISH})"),
    )?;

    // InstCombine would undo this, so it comes last.
    if !simd.has_masks {
        steps.definitions().for_each(|function| masks::widen(function, simd));
    }
    steps.run("widening masks", "adce")?;
    steps.definitions().for_each(long_blocks::cut);
    Ok(Specialised { frame_bytes, regions })
}

fn count_loops(function: Function) -> usize {
    Cfg::of(function)
        .loop_of
        .iter()
        .enumerate()
        .filter(|&(block, &header)| header == Some(block))
        .count()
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
    /// Whether invariant code is moved out of loops.
    hoists: bool,
}

impl Steps<'_> {
    fn function(&self, name: &str) -> Function<'_> {
        self.module.function(name).expect("an earlier step has defined it")
    }

    fn definitions(&self) -> impl Iterator<Item = Function<'_>> {
        self.module.functions().into_iter().filter(|function| !function.is_declaration())
    }

    fn run(&mut self, previous: &str, passes: &str) -> Result<(), Error> {
        self.run_on_module(previous, &format!("function({passes})"))
    }

    /// Verifies first, so that a fault names the step that caused it.
    fn run_on_module(&mut self, previous: &str, passes: &str) -> Result<(), Error> {
        tracing::debug!("finished {previous}");
        tracing::trace!("\n{}", self.module);
        self.module
            .verify()
            .map_err(|cause| Error::Bug(format!("{previous} left invalid IR: {cause}")))?;
        let passes = if self.hoists { passes } else { &passes.replace("licm", "no-op-loop") };
        Ok(self.module.run_passes(passes, Some(self.machine))?)
    }

    fn canonicalise(&mut self, previous: &str, functions: &[&str]) -> Result<(), Error> {
        self.run(previous, "lower-switch")?;
        functions.iter().for_each(|name| edit::return_instead_of_unreachable(self.function(name)));
        Ok(self.module.run_passes(
            &format!("function(unreachableblockelim,{CANONICALISE})"),
            Some(self.machine),
        )?)
    }
}
