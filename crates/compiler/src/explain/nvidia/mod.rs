//! The kernels of a PTX module. Their registers are for `ptxas` to decide, so it is asked.

mod occupancy;
mod ptxas;
mod shared;

use std::collections::BTreeMap;

use lanefold_abi::ptx;
use lanefold_llvm::Module;
use lanefold_passes::promote_alloca;

use super::gpu::{History, Recording, arrays};
use super::report::{Array, NvidiaKernel, NvidiaResources, Place};
use crate::{Error, Job, Log, Options, TargetId};

pub use ptxas::find_ptxas;

/// Builds PTX, and describes its kernels.
pub fn nvidia_kernels(job: &Job, id: TargetId, log: &mut Log) -> Result<Vec<NvidiaKernel>, Error> {
    let (processor, options) = (id.processor, &job.options);
    let needs_trial = !options.promotes_on_nvidia && options.level() > 0;
    let (recording, ptx) = Recording::build(job, id, needs_trial, log)?;
    // What `--promote-alloca` would decide.
    let copy = recording.bitcode.as_ref().map(|it| Module::parse(it, "trial")).transpose()?;
    let trial = copy.map(|copy| promote_alloca(&copy, Some(processor)));
    let figures = ptxas::assemble(&ptx, processor, log)?;
    let entries = renamed_entries(&ptx);
    let describe = |history: History| {
        let late = trial.as_deref().unwrap_or(history.late);
        let name = &history.written.itself.symbol;
        let figures = figures.iter().find(|it| it.entry == *entries.get(name).unwrap_or(name));
        describe(&history, &History { late, ..history }, figures, options)
    };
    Ok(recording.histories(log).map(describe).collect())
}

/// The names in the PTX of those kernels whose own names it cannot have.
fn renamed_entries(ptx: &[u8]) -> BTreeMap<String, String> {
    let text = String::from_utf8_lossy(ptx);
    let json = text.lines().next().and_then(|line| line.strip_prefix(ptx::PREFIX));
    let program = json.and_then(|json| ptx::Program::from_json(json).ok());
    let kernels = program.expect("the PTX starts with its signature").kernels;
    kernels.into_iter().filter_map(|kernel| Some((kernel.name, kernel.entry?))).collect()
}

/// `promoted` is the same as `history`, or has the decisions of a trial.
fn describe(
    history: &History,
    promoted: &History,
    figures: Option<&ptxas::Figures>,
    options: &Options,
) -> NvidiaKernel {
    let (shared, frame_bytes) = shared::map(history);
    let mut arrays = arrays::list(promoted, options);
    if figures.is_some_and(|figures| figures.stack_bytes == 0 && !figures.has_unbounded_stack) {
        let is_fixed = |array: &&mut Array| array.place == Place::Local && array.bytes.is_some();
        arrays.iter_mut().filter(is_fixed).for_each(credit_ptxas);
    }
    let resources = NvidiaResources {
        registers: figures.map(|it| it.registers),
        spilled_bytes: figures.map(|it| it.spilled_bytes),
        local_bytes: figures.map_or_else(|| local_bytes(&arrays), |it| it.stack_bytes),
        dynamic_stack: figures.is_some_and(|it| it.has_unbounded_stack),
        shared_bytes: figures.map_or(frame_bytes, |it| it.shared_bytes),
    };
    NvidiaKernel {
        source: history.source(),
        occupancy: occupancy::of(history.optimised, &resources),
        resources,
        shared,
        arrays,
    }
}

/// Corrects the fate of an array that is in local memory in the PTX, and gone after assembly.
fn credit_ptxas(array: &mut Array) {
    array.place = Place::Registers;
    array.reasons = vec!["it is in local memory in the PTX, and ptxas needs none for it".into()];
    array.advice.clear();
}

fn local_bytes(arrays: &[Array]) -> u64 {
    let left = arrays.iter().filter(|array| array.place == Place::Local);
    left.filter_map(|it| it.bytes?.checked_mul(it.count as u64)).fold(0, u64::saturating_add)
}
