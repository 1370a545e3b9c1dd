//! Turns OpenCL blocks into direct calls, since SPIR-V has no function pointers.
//!
//! ```text
//! %b = call @spir_block_bind(@add, 4, 4, %ctx)
//! %f = call @spir_get_block_invoke(%b)
//! %c = call @spir_get_block_context(%b)      =>   call @add(%ctx, 3)
//! call %f(%c, 3)
//!
//! call @enqueue_kernel(%q, 0, %range, %b)    =>   call @__spirv_EnqueueKernel(%q, 0, %range,
//!                                                     0, null, null, @add, %ctx, 4, 4)
//! ```
//!
//! In SPIR 2.0 form a block is opaque: only the two queries and the built-ins look inside. So it can
//! be replaced by its parts, once each use is traced to the origins that may reach it (`origin`,
//! `uses`, `resolve`). Tracing works within one function, and `interprocedural` brings each origin into the
//! function that uses it, by inlining and specialising.
//!
//! Clang's own form has direct calls already. Its built-ins are rewritten to the same ones
//! (`literal`), and the function addresses that it stores are cleared (`invoke_address`).

mod built_in;
mod calls;
mod dead_functions;
mod inline;
mod interprocedural;
mod invoke_address;
mod literal;
mod mangle;
mod origin;
mod resolve;
mod specialize;
mod uses;
mod variables;

use lanefold_llvm::{Function, Module};

pub use self::built_in::BlockBuiltin;
use self::built_in::Declarations;
use self::dead_functions::DeadFunctions;
use self::origin::Operation;
use crate::{Diagnostic, Processor};

/// Runs `lower-blocks`. On a module with no blocks it looks only at the functions' names and uses.
pub fn lower_blocks(module: &Module, _: Option<&'static Processor>) -> Vec<Diagnostic> {
    let functions = module.functions();
    let those = |test: fn(Function) -> bool| -> Vec<_> {
        functions.iter().copied().filter(|&function| test(function)).collect()
    };
    let spir = those(|it| Operation::of_function(it).is_some() || BlockBuiltin::spir(it).is_some());
    let clang = those(|it| BlockBuiltin::clang(it).is_some());
    if spir.is_empty() && clang.is_empty() && invoke_address::find_all(module).is_empty() {
        return Vec::new();
    }

    let dead = DeadFunctions::before_lowering(module);
    let mut declarations = Declarations::default();
    let mut diagnostics = literal::rewrite_built_ins(module, &clang, &mut declarations);
    let lowered = interprocedural::lower(module, &spir, &dead, &mut declarations);
    diagnostics.extend(lowered.diagnostics);
    if !diagnostics.iter().any(Diagnostic::is_error) {
        invoke_address::clear_unread(module);
        diagnostics.extend(dead.delete_unused(module, &lowered.templates));
        let remaining = lowered.withdrawn.into_iter().filter(|(function, _)| !function.is_erased());
        diagnostics.extend(remaining.map(|(function, passing)| passing.still_needed(function)));
    }
    diagnostics
}

/// The error for a block that cannot be traced. The caller places it.
fn undetermined(function: Function, reason: &str) -> Diagnostic {
    let name = function.name();
    Diagnostic::error(format!(
        "cannot determine the target of a block in function {name}: {reason}"
    ))
}
