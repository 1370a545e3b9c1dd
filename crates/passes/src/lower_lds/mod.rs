//! Gives every LDS variable an address, in a frame that holds only what its kernel needs.
//!
//! ```text
//! @flag, used by @set               @llvm.amdgcn.module.lds    = { flag } at 0
//! @tile, used by kernel @a     =>   @llvm.amdgcn.kernel.a.lds  = { tile } at 16
//! kernels @a and @b call @set       @a: "amdgpu-lds-size"="272"    @b: "amdgpu-lds-size"="16"
//! ```
//!
//! LDS belongs to a work-group, so it exists only while a kernel runs and each kernel may arrange it
//! differently. The difficulty is a function that several kernels share, which must find the
//! variable in each arrangement. It uses a constant address where there is one, and otherwise a
//! table with a row for each kernel.
//!
//! `uses` finds who needs what, `plan` chooses the addresses, `diagnostics` holds them against the
//! processor's limit, and only then does `apply` edit the module. Time and memory are in proportion
//! to the module plus the frames of all kernels. `exports` and `relinked` keep a module that was not
//! fully linked after all from giving wrong results.

mod alias_scopes;
mod apply;
mod diagnostics;
mod exports;
mod module_part;
mod plan;
mod relinked;
mod tables;
mod uses;

use lanefold_llvm::Module;

use self::plan::LdsPlan;
use self::uses::LdsUses;
use crate::{Diagnostic, Processor};

/// Runs `lower-lds` on a fully linked module.
pub fn lower_lds(module: &Module, processor: Option<&'static Processor>) -> Vec<Diagnostic> {
    match Processor::is_nvidia(module, processor) {
        Ok(false) => {}
        Ok(true) => return vec![Diagnostic::remark("shared memory is left for ptxas to lay out")],
        Err(mismatch) => return vec![Diagnostic::error(mismatch)],
    }
    let errors = relinked::errors(module);
    if !errors.is_empty() {
        return errors;
    }
    let Some(uses) = LdsUses::of(module) else { return Vec::new() };
    let plan = LdsPlan::of(&uses);
    let mut diagnostics = diagnostics::errors(&uses, &plan, processor);
    if diagnostics.is_empty() {
        diagnostics = diagnostics::advice(&uses, &plan);
        apply::apply(module, &uses, &plan);
    }
    diagnostics
}
