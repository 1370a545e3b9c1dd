//! Translates inline PTX to ordinary IR, which the CPU's pipeline then vectorises like any other.
//!
//! ```text
//! %d = call i32 asm "{ .reg .pred p; setp.gt.u32 p, $1, $2;        %p = icmp ugt i32 %a, %b
//!                      selp.u32 $0, $1, $2, p; }"(%a, %b)          %d = select i1 %p, i32 %a, i32 %b
//! ```
//!
//! Each register is a stack slot, which the optimiser promotes. An instruction is a row of a table in `instructions`,
//! and must use up all its modifiers and operands: one that is not understood is refused, never ignored. What takes more
//! than a few instructions is a call into the CPU's library, which is linked afterwards.

mod inlining;
mod instructions;
mod library;
mod operation;
mod refusal;
mod registers;
mod statements;
mod syntax;
mod types;

use lanefold_llvm::{Function, Module};
use lanefold_passes::Diagnostic;

/// Replaces all inline PTX in a module. It returns an error for each function that has some which cannot run, and
/// the module is then of no further use.
pub fn lower(module: &Module) -> Vec<Diagnostic> {
    if !module.insts().any(statements::is_ptx) {
        return Vec::new();
    }
    inlining::bring_together(module);
    module.definitions().for_each(forget_inferred_effects);
    let errors = module.definitions().filter_map(|it| statements::lower_all(it).err()).collect();
    instructions::prepare_counted_barriers(module);
    errors
}

/// Clang's optimiser took assembly without a `memory` clobber to touch no memory, though it may load and wait.
fn forget_inferred_effects(function: Function) {
    for name in ["memory", "nosync", "willreturn"] {
        function.attributes().remove(name);
    }
    for index in 0..function.params().len() {
        function.param_attributes(index).remove("readnone");
        function.param_attributes(index).remove("writeonly");
    }
}
