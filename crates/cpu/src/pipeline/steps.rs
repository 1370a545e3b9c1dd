//! The lists of LLVM's passes that the pipeline uses, and a way to run them between its own steps.

use lanefold_ir::edit;
use lanefold_llvm::{Function, Machine, Module};

use crate::error::Error;
use crate::model::CpuModel;

/// LLVM's hoisting, which [`Steps`] leaves out where it would take too long.
const LICM: &str = "loop-mssa(licm)";
pub const COMBINE: &str = "instcombine<no-verify-fixpoint>";
/// Optimisation of one work-item's code. Nothing here duplicates branches or turns loops into library
/// calls, both of which would hinder the vectoriser. So would partial redundancy elimination, since an index
/// loses its stride in a phi.
pub const OPTIMISE: &[&str] = &[
    COMBINE,
    "loop-mssa(loop-rotate)",
    LICM,
    "simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn<no-pre>",
];
/// Leaves the tests and the indices of loops as the source has them.
pub const HOIST: &[&str] = &["instsimplify", LICM];
pub const TIDY: &[&str] = &[COMBINE, "simplifycfg,early-cse", LICM, "adce"];
/// The form that the divergence analysis expects.
const CANONICALISE: &str =
    "function(unreachableblockelim,fix-irreducible,mergereturn,loop-simplify,lcssa)";
pub const FINISH: &[&str] =
    &["sroa,early-cse,simplifycfg", COMBINE, LICM, "early-cse<memssa>,adce,simplifycfg"];

/// For regions that run one work-item at a time: lanes along its own loops and statements. Sums of floats
/// keep their order, unless the program's options allow otherwise.
pub const WITHIN_A_WORK_ITEM: &str =
    "simplifycfg<hoist-common-insts;sink-common-insts>,loop(indvars),loop-vectorize,slp-vectorizer";

pub struct Steps<'a> {
    pub module: &'a mut Module,
    pub machine: &'a Machine,
    pub cpu: CpuModel,
    /// Whether invariant code is moved out of loops.
    pub hoists: bool,
}

impl Steps<'_> {
    pub fn function(&self, name: &str) -> Function<'_> {
        self.module.function(name).expect("an earlier step has defined it")
    }

    pub fn run(&mut self, previous: &str, passes: &[&str]) -> Result<(), Error> {
        let passes: Vec<_> =
            passes.iter().copied().filter(|&it| self.hoists || it != LICM).collect();
        self.run_on_module(previous, &format!("function({})", passes.join(",")))
    }

    /// A debug build verifies first, so that a fault names the step that caused it.
    pub fn run_on_module(&mut self, previous: &str, passes: &str) -> Result<(), Error> {
        tracing::debug!("finished {previous}");
        tracing::trace!("\n{}", self.module);
        if cfg!(debug_assertions) {
            self.verify(previous)?;
        }
        Ok(self.module.run_passes(passes, Some(self.machine))?)
    }

    pub fn verify(&self, previous: &str) -> Result<(), Error> {
        self.module
            .verify()
            .map_err(|cause| Error::Bug(format!("{previous} left invalid IR: {cause}")))
    }

    pub fn canonicalise(&mut self, previous: &str, functions: &[&str]) -> Result<(), Error> {
        self.run(previous, &["lower-switch"])?;
        functions.iter().for_each(|name| edit::return_instead_of_unreachable(self.function(name)));
        Ok(self.module.run_passes(CANONICALISE, Some(self.machine))?)
    }
}
