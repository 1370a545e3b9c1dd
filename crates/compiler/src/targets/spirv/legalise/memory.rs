//! Gives private variables the form and place that SPIR-V has for them, and treats memory of types
//! that it lacks as bytes.

use lanefold_llvm::{Builder, Inst, Opcode, Type};

use super::illegal_part;

pub(super) fn regularise(inst: Inst) {
    match inst.opcode() {
        Opcode::Alloca => place_variable(inst),
        Opcode::GetElementPtr if needs_bytes(inst.indexed_type()) && inst.ty().is_scalar() => {
            if let Some(offsets) = inst.gep_offsets() {
                let b = Builder::before(inst);
                let bytes = offsets.total(&b, inst.module().int_type(inst.ty().bits() as u32));
                inst.replace_with(b.offset(inst.operand(0), bytes));
            }
        }
        _ => {}
    }
}

fn needs_bytes(ty: Type) -> bool {
    illegal_part(ty).is_some() || ty.int_bits() == Some(1)
}

/// A variable is one value, at the start of its function.
fn place_variable(alloca: Inst) {
    let Some(bytes) = alloca.allocated_size() else { return };
    let (ty, entry) = (alloca.allocated_type(), alloca.function().entry());
    let is_regular = alloca.operand(0).as_uint() == Some(1) && bytes > 0 && !needs_bytes(ty);
    if is_regular && alloca.block() == entry {
        return;
    }
    let ty = if is_regular { ty } else { alloca.module().int_type(8).array(bytes.max(1)) };
    let variable = Builder::before(entry.first_insertion_point()).alloca(ty);
    variable.set_alignment(alloca.alignment());
    alloca.replace_with(variable.value());
}
