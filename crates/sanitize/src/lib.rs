//! Instruments a kernel to check each access against the object that its pointer came from. The crate
//! `sanitize-runtime` answers its callbacks. Internal to lanefold: this interface may change in any release.
//!
//! ```text
//! p = c ? a : b + 1;        offset = c ? 0 : 4;  size = c ? sizeof a : sizeof b;
//! p[i] = x;                 if (offset + 4 * i > size - 4) { report; return; }
//!                           p[i] = x;
//! ```
//!
//! Accesses are [marked](marks) before LLVM has touched the code, since it deletes those that it sees
//! to be wrong. The marks become [checks] after inlining, when the [provenance] of most pointers can be
//! read off the code. No check of bounds looks at an address, so landing in another object hides nothing.

mod casts;
mod checks;
mod helpers;
mod iterations;
mod marks;
mod provenance;
mod reporter;

use lanefold_abi::{ALIGNMENT, Signature};
use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_llvm::{Error, Function, Location, Module};
use lanefold_passes::Diagnostic;

use reporter::{Literals, Reporter};

pub use casts::align_by_type;

/// The attribute of a kernel that is to be checked.
const REQUESTED: &str = "lanefold-sanitize";
/// The metadata of a variable that has its name in the source.
const SOURCE_NAME: &str = "lanefold.source_name";
/// How the names start of variables that a pipeline for a GPU has added.
const OURS: &str = "lanefold_";
/// Each iteration frees the pointers in one more level of nested structs.
const SIMPLIFY_ITERATIONS: usize = 3;

/// Asks that the kernels be checked. `source_name` tells what messages call a variable's symbol.
pub fn request(module: &Module, kernels: &[Signature], source_name: impl Fn(&str) -> String) {
    for kernel in kernels.iter().filter_map(|kernel| module.function(&kernel.name)) {
        kernel.attributes().add(REQUESTED);
    }
    for variable in module.variables().into_iter().filter(|it| !it.name().starts_with(OURS)) {
        let name = module.metadata_text(&source_name(&variable.name()));
        variable.set_metadata(SOURCE_NAME, Some(module.metadata_node(&[name])));
        // No misaligned offset is then excused by the address that it happens to give.
        if provenance::has_address(variable.value()) && !variable.is_declaration() {
            variable.set_alignment(variable.alignment().max(ALIGNMENT));
        }
    }
}

/// A module whose accesses have been marked.
pub struct Marked {
    /// Where clang's wrapper calls the kernel's body, which is no call of the source.
    wrapper: Option<Location>,
}

/// Marks the accesses of a kernel and its callees, if it is to be checked.
pub fn mark(kernel: Function) -> Option<Marked> {
    kernel.attributes().has(REQUESTED).then(|| {
        marks::mark(kernel.module());
        let body = kernel.module().function(&format!("{KERNEL_BODY_PREFIX}{}", kernel.name()));
        let call = kernel.insts().into_iter().find(|inst| body.is_some() && inst.callee() == body);
        Marked { wrapper: call.and_then(|call| call.location()) }
    })
}

impl Marked {
    /// Drops the marks that inlining has made needless, so that `simplify` can take more variables
    /// out of memory.
    pub fn thin_out(&self, module: &mut Module, simplify: &str) -> Result<(), Error> {
        for _ in 0..SIMPLIFY_ITERATIONS {
            marks::drop_needless(module);
            module.run_passes(&format!("function({simplify},unreachableblockelim)"), None)?;
        }
        marks::drop_needless(module);
        Ok(())
    }

    /// Turns the marks into checks.
    pub fn check(self, kernel: Function) -> Result<(), Diagnostic> {
        let helpers = helpers::pass_context(kernel)?;
        let texts = Literals::new(kernel.module(), self.wrapper);
        for &function in [&kernel].into_iter().chain(&helpers) {
            let reporter = Reporter::new(function, function == kernel, &texts);
            helpers::fill_in_context(function, &helpers, &reporter);
            checks::insert(function, &helpers, &reporter);
        }
        Ok(())
    }
}
