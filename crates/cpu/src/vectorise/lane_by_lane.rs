//! The last resort: an instruction that runs for one active lane after another.

use lanefold_ir::Patterns;
use lanefold_ir::edit::copy_with;
use lanefold_ir::patterns::{leaves, padded};
use lanefold_llvm::{Inst, IntPredicate, Opcode, Type, Value};

use super::Vectoriser;
use crate::analysis::Shape;

impl<'m> Vectoriser<'_, 'm> {
    /// Loops over the active lanes, of which there must be one, and returns the result's parts.
    pub(super) fn lane_by_lane(&self, inst: Inst<'m>) -> Vec<Value<'m>> {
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
