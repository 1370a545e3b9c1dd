//! The last resort: an instruction that runs for one active lane after another.

use lanefold_ir::edit::copy_with;
use lanefold_ir::patterns::{leaves, padded};
use lanefold_ir::{CrossLane, Patterns};
use lanefold_llvm::{Inst, IntPredicate, Opcode, Type, TypeKind, Value};

use super::Vectoriser;
use crate::analysis::{Divergence, Shape};

/// Whether an instruction has no form that serves all lanes at once.
pub fn is_serial<'m>(inst: Inst<'m>, divergence: &Divergence<'_, 'm>) -> bool {
    let is_uniform = |value| divergence.shape(value).is_uniform();
    if divergence.shape(inst.value()).exact().is_some()
        && (inst.opcode() != Opcode::Store || is_uniform(inst.value()))
    {
        return false;
    }
    match inst.opcode() {
        Opcode::Load | Opcode::Store => {
            !inst.is_plain_access() || !packs_densely(inst.accessed_type())
        }
        Opcode::GetElementPtr => {
            inst.gep_offsets().is_none_or(|offsets| offsets.scaled.iter().any(|term| term.1 < 0))
        }
        Opcode::AtomicRMW => !super::is_merged(inst, divergence),
        Opcode::AtomicCmpXchg | Opcode::VAArg => true,
        Opcode::Call if CrossLane::of(inst).is_some() => false,
        Opcode::Call => !inst.callee().is_some_and(|callee| {
            let fits =
                |(index, argument)| !callee.keeps_argument_scalar(index) || is_uniform(argument);
            callee.is_elementwise_intrinsic()
                && inst.ty().kind() != TypeKind::Struct
                && inst.args().into_iter().enumerate().all(fits)
        }),
        _ => false,
    }
}

/// Whether a vector of the type's scalars lies in memory as an array of them does.
fn packs_densely(ty: Type) -> bool {
    let (element, _) = ty.lanes();
    element.is_scalar() && element.bits() == 8 * element.size()
}

impl<'m> Vectoriser<'_, 'm> {
    /// Loops over the active lanes, of which there must be one, and returns the result's parts.
    pub(super) fn emit_serially(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
        // Vectors pass through memory, where indexing them at run time is cheap.
        let spill = |operand: Value<'m>| {
            self.parts(operand).into_iter().map(|part| self.spill(part)).collect()
        };
        let varying = inst.operands().filter(|&operand| self.shape(operand) != Shape::UNIFORM);
        let inputs: Vec<(Value, Vec<Value>)> =
            varying.map(|operand| (operand, spill(operand))).collect();
        let results = if inst.is_used() { leaves(inst.ty()) } else { Vec::new() };
        let outputs: Vec<_> = results.iter().map(|&ty| self.spill(self.wide(ty).zero())).collect();

        self.for_each_active_lane(|lane| {
            let slot = |array, ty| self.b.gep(padded(ty), array, &[lane]);
            let copy = copy_with(&self.b, inst, |operand| {
                let Some((_, arrays)) = inputs.iter().find(|(input, _)| *input == operand) else {
                    return self.base(operand, 0);
                };
                let fetch =
                    |(&array, ty)| self.narrow_again(self.b.read(padded(ty), slot(array, ty)), ty);
                self.b
                    .assemble(operand.ty(), &mut arrays.iter().zip(leaves(operand.ty())).map(fetch))
            });
            if inst.is_used() {
                for (scalar, &array) in self.b.scalars(copy.value()).into_iter().zip(&outputs) {
                    let stored = self.b.cast(Opcode::ZExt, scalar, padded(scalar.ty()));
                    self.b.store(stored, slot(array, scalar.ty()));
                }
            }
        });
        let reload = |(array, ty)| {
            self.narrow_again(self.b.read(self.wide(padded(ty)), array), self.wide(ty))
        };
        outputs.into_iter().zip(results).map(reload).collect()
    }

    pub(super) fn for_each_active_lane(&self, body: impl FnOnce(Value<'m>)) {
        let all = self.bits(self.active());
        let (header, exit) = (self.b.new_block(), self.b.new_block());
        let before = self.b.jump(header).block();
        self.b.move_to_end(header);
        let left = self.b.phi(all.ty());
        body(self.first_set(left.value()));
        let rest = self.b.and(left.value(), self.b.add(left.value(), all.ty().const_int(-1)));
        let latch = self
            .b
            .branch(self.b.icmp(IntPredicate::Ne, rest, all.ty().zero()), header, exit)
            .block();
        left.add_incoming(all, before);
        left.add_incoming(rest, latch);
        self.b.move_to_end(exit);
    }

    pub(super) fn spill(&self, vector: Value<'m>) -> Value<'m> {
        let vector = self.b.cast(Opcode::ZExt, vector, padded(vector.ty()));
        let array = self.b.variable(vector.ty());
        self.b.store(vector, array);
        array
    }

    pub(super) fn narrow_again(&self, value: Value<'m>, ty: Type<'m>) -> Value<'m> {
        self.b.cast(Opcode::Trunc, value, ty)
    }
}
