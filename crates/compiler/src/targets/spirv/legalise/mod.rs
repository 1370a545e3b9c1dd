//! Rewrites what LLVM IR has and SPIR-V lacks. The code generator would crash on much of it, and
//! silently mistranslate the rest.

mod integers;
mod intrinsics;
mod memory;
mod vectors;

use lanefold_llvm::{Inst, Machine, Module, Opcode, Type, TypeKind};

use crate::Error;

pub(super) fn run(module: &mut Module, machine: &Machine) -> Result<(), Error> {
    let passes = "function(lower-constant-intrinsics,expand-reductions,unreachableblockelim)";
    module.run_passes(passes, Some(machine))?;
    // Each step may make what a later one removes.
    module.insts().for_each(intrinsics::expand);
    module.insts().for_each(memory::regularise);
    module.insts().for_each(vectors::regularise);
    run_where(module, "function(scalarizer<load-store>,instsimplify,dce)", vectors::must_be_split)?;
    let is_odd_switch = |inst: Inst| inst.opcode() == Opcode::Switch && integers::must_widen(inst);
    run_where(module, "function(lower-switch)", is_odd_switch)?;
    module.run_passes("function(instsimplify)", None)?;
    module.definitions().for_each(integers::widen);
    Ok(module.run_passes("function(adce),strip-dead-prototypes", None)?)
}

/// The part of a type that SPIR-V has no type for, if there is one.
pub(super) fn illegal_part(ty: Type<'_>) -> Option<Type<'_>> {
    let is_legal = match ty.kind() {
        TypeKind::Array(_, 0) => false,
        TypeKind::Array(element, _) => return illegal_part(element),
        TypeKind::Struct => return ty.fields().into_iter().find_map(illegal_part),
        TypeKind::Int(bits) => matches!(bits, 1 | 8 | 16 | 32 | 64),
        TypeKind::Float => ty == ty.module().f16_type() || matches!(ty.bits(), 32 | 64),
        TypeKind::Pointer(space) => space <= 4,
        TypeKind::Vector(element, length) => {
            matches!(length, 2 | 3 | 4 | 8 | 16)
                && element.address_space().is_none()
                && illegal_part(element).is_none()
        }
        _ => true,
    };
    (!is_legal).then_some(ty)
}

/// The types of an instruction's result and operands.
fn types_of(inst: Inst<'_>) -> impl Iterator<Item = Type<'_>> {
    inst.operands().map(|operand| operand.ty()).chain([inst.ty()])
}

/// Runs LLVM's passes on the functions that have a certain instruction, and spares the others.
fn run_where(module: &mut Module, passes: &str, is_wanted: fn(Inst) -> bool) -> Result<(), Error> {
    for function in module.functions() {
        if !function.insts().into_iter().any(is_wanted) {
            function.attributes().add("optnone");
        }
    }
    module.run_passes(passes, None)?;
    module.functions().into_iter().for_each(|function| function.attributes().remove("optnone"));
    Ok(())
}
