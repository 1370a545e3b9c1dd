//! Refuses a small program that stands for a vast one.

use lanefold_launch::limits::{INLINED_INSTRUCTIONS, VALUE_BYTES, VARIABLE_BYTES};
use lanefold_llvm::{Function, Inst, Module, Variable};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::local::LOCAL_SPACE;
use rustc_hash::FxHashMap;

use crate::names;

pub(crate) fn check(module: &Module) -> Result<(), Diagnostic> {
    check_variables(module)?;
    check_inlining(module)
}

/// For IR that is not clang's, which keeps what is large in memory.
pub(crate) fn check_values(module: &Module) -> Result<(), Diagnostic> {
    let size = |inst: &Inst| {
        let ty = if inst.address().is_some() { inst.accessed_type() } else { inst.ty() };
        if ty.is_sized() { ty.size() } else { 0 }
    };
    let mut insts = module.functions().into_iter().flat_map(Function::insts);
    let Some(inst) = insts.find(|inst| size(inst) > VALUE_BYTES) else { return Ok(()) };
    let message = format!("a value has {} bytes, and the limit is {VALUE_BYTES}", size(&inst));
    Err(Diagnostic::error(message).at(inst))
}

fn check_variables(module: &Module) -> Result<(), Diagnostic> {
    let mut variables = module.variables();
    variables.retain(|it| !it.is_declaration() && it.address_space() != LOCAL_SPACE);
    let size = |variable: &Variable| variable.value_type().size();
    let bytes = variables.iter().map(size).fold(0, u64::saturating_add);
    match variables.into_iter().max_by_key(size).filter(|_| bytes > VARIABLE_BYTES) {
        Some(largest) => Err(Diagnostic::error(format!(
            "the program's variables take {bytes} bytes, and the limit is {VARIABLE_BYTES}"
        ))
        .note(format!("the largest is '{}'", names::of_variable(&largest.name())))),
        None => Ok(()),
    }
}

/// LLVM obeys `always_inline` whatever it costs, and each level of calls can double the code.
fn check_inlining(module: &Module) -> Result<(), Diagnostic> {
    let is_forced = |function: &Function| function.attributes().has("alwaysinline");
    let mut stack: Vec<_> = module.functions().into_iter().map(|it| (it, false)).collect();
    if !stack.iter().any(|(function, _)| is_forced(function)) {
        return Ok(());
    }
    let mut sizes = FxHashMap::<_, u64>::default();
    while let Some((function, has_callees_done)) = stack.pop() {
        if !has_callees_done && sizes.contains_key(&function) {
            continue;
        }
        let insts = function.insts();
        let own = insts.len() as u64;
        let inlined = insts.into_iter().filter_map(Inst::callee).filter(is_forced);
        if !has_callees_done {
            sizes.insert(function, 0);
            stack.push((function, true));
            stack.extend(inlined.map(|callee| (callee, false)));
            continue;
        }
        let size = inlined.map(|callee| sizes[&callee]).fold(own, u64::saturating_add);
        if size > INLINED_INSTRUCTIONS {
            return Err(lanefold_cpu::too_much_inlining(function));
        }
        sizes.insert(function, size);
    }
    Ok(())
}
