//! Refuses a program whose variables, values or inlined code would exceed the limits.

use lanefold_abi::limits::{CALL_DEPTH, INLINED_INSTRUCTIONS, VALUE_BYTES, VARIABLE_BYTES};
use lanefold_ir::space;
use lanefold_llvm::{Inst, Module, Variable};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::{callees, callees_first};
use rustc_hash::FxHashMap;

use crate::demangle;

pub(crate) fn check(module: &Module) -> Result<(), Diagnostic> {
    check_variables(module)?;
    check_calls(module)
}

/// For IR that is not clang's, which keeps what is large in memory.
pub(crate) fn check_values(module: &Module) -> Result<(), Diagnostic> {
    let size = |inst: &Inst| {
        let ty = if inst.address().is_some() { inst.accessed_type() } else { inst.ty() };
        if ty.is_sized() { ty.size() } else { 0 }
    };
    let Some(inst) = module.insts().find(|inst| size(inst) > VALUE_BYTES) else { return Ok(()) };
    let message = format!("a value has {} bytes, and the limit is {VALUE_BYTES}", size(&inst));
    Err(Diagnostic::error(message).at(inst))
}

fn check_variables(module: &Module) -> Result<(), Diagnostic> {
    let mut variables = module.variables();
    variables.retain(|it| !it.is_declaration() && it.address_space() != space::LOCAL);
    let size = |variable: &Variable| variable.value_type().size();
    let bytes = variables.iter().map(size).fold(0, u64::saturating_add);
    match variables.into_iter().max_by_key(size).filter(|_| bytes > VARIABLE_BYTES) {
        Some(largest) => Err(Diagnostic::error(format!(
            "the program's variables take {bytes} bytes, and the limit is {VARIABLE_BYTES}"
        ))
        .note(format!("the largest is '{}'", demangle::of_variable(&largest.name())))),
        None => Ok(()),
    }
}

/// A function with all that it calls.
struct Extent {
    /// With what is `always_inline`, which LLVM obeys although each level can double the code.
    instructions: u64,
    /// Inlining takes time that grows faster than its square.
    depth: u64,
}

fn check_calls(module: &Module) -> Result<(), Diagnostic> {
    let mut extents = FxHashMap::<_, Extent>::default();
    for function in callees_first(module.functions()) {
        let own = function.insts().len() as u64;
        let mut extent = Extent { instructions: own, depth: 1 };
        for callee in callees(function) {
            let Some(theirs) = extents.get(&callee) else { continue };
            extent.depth = extent.depth.max(1 + theirs.depth);
            if callee.attributes().has("alwaysinline") {
                extent.instructions = extent.instructions.saturating_add(theirs.instructions);
            }
        }
        if extent.instructions > INLINED_INSTRUCTIONS.max(own) {
            return Err(lanefold_cpu::too_much_inlining(function));
        }
        if extent.depth > CALL_DEPTH {
            let message = format!("calls nest more deeply than the limit of {CALL_DEPTH}");
            return Err(Diagnostic::error(message).within(function));
        }
        extents.insert(function, extent);
    }
    Ok(())
}
