//! Holds masks as whole words, for processors that have no mask registers.
//!
//! Left to itself, the code generator packs a vector of `i1` into narrow lanes for every logical
//! operation and at the end of every block, and unpacks it for every use.

use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, TypeKind, Value};
use lanefold_passes::analysis::cfg::Cfg;
use rustc_hash::FxHashMap;

use crate::model::CpuModel;

/// Leaves the narrow forms unused, for a later pass to delete.
pub fn widen_masks(function: Function, cpu: CpuModel) {
    let is_mask = |value: Value| matches!(value.ty().kind(), TypeKind::Vector(element, _) if element.int_bits() == Some(1));
    let insts: Vec<_> =
        Cfg::of(function).blocks.into_iter().flat_map(|block| block.insts()).collect();
    let mut words = Words::default();
    for &inst in &insts {
        let is_logic = is_mask(inst.value()) && words.redo_logic(inst);
        if is_logic
            || (inst.opcode() == Opcode::BitCast
                && is_mask(inst.operand(0))
                && (words.redo_tests(inst, cpu) || words.redo_bits(inst, cpu)))
        {
            continue;
        }
        for (index, mask) in inst
            .operands()
            .enumerate()
            .filter(|&(_, operand)| is_mask(operand) && !operand.is_constant())
        {
            inst.set_operand(index, narrow(&Builder::before(inst), words.of(mask, inst)));
        }
        if let Some(next) = inst.next().filter(|_| is_mask(inst.value())) {
            words.0.insert(inst.value(), words.of(inst.value(), next));
        }
    }
    for phi in
        insts.into_iter().filter(|inst| inst.opcode() == Opcode::Phi && is_mask(inst.value()))
    {
        let copy = words.0[&phi.value()].as_inst().expect("it is a phi");
        phi.incoming()
            .into_iter()
            .for_each(|(mask, from)| copy.add_incoming(words.of(mask, from.terminator()), from));
    }
}

/// For each mask, a vector with all ones or all zeros in each lane.
#[derive(Default)]
struct Words<'m>(FxHashMap<Value<'m>, Value<'m>>);

impl<'m> Words<'m> {
    fn of(&self, mask: Value<'m>, user: Inst<'m>) -> Value<'m> {
        let extend = || {
            Builder::before(user).cast(
                Opcode::SExt,
                mask,
                mask.module().int_type(32).vector(mask.ty().lanes().1),
            )
        };
        self.0.get(&mask).copied().unwrap_or_else(extend)
    }

    /// Repeats an operation that makes a mask from masks, if it is one.
    fn redo_logic(&mut self, inst: Inst<'m>) -> bool {
        let (b, operand) = (Builder::before(inst), |index| self.of(inst.operand(index), inst));
        let is_all = |index| inst.operand(index) == inst.ty().const_int(1);
        let wide = match inst.opcode() {
            Opcode::Phi => b.phi(inst.module().int_type(32).vector(inst.ty().lanes().1)).value(),
            Opcode::And | Opcode::Or | Opcode::Xor => {
                b.binary(inst.opcode(), operand(0), operand(1))
            }
            Opcode::Freeze => b.freeze(operand(0)),
            Opcode::Select if inst.operand(0).ty().is_scalar() => {
                b.select(inst.operand(0), operand(1), operand(2))
            }
            Opcode::Select if inst.operand(2).is_zero() => b.and(operand(0), b.freeze(operand(1))),
            Opcode::Select if is_all(1) => b.or(operand(0), b.freeze(operand(2))),
            Opcode::ShuffleVector => b.shuffle(
                operand(0),
                operand(1),
                inst.shuffle_mask().into_iter().map(|lane| lane.unwrap_or(u32::MAX)),
            ),
            _ => return false,
        };
        self.0.insert(inst.value(), wide);
        true
    }

    /// Folds a mask of several registers into one before asking whether any lane is set, or all are.
    fn redo_tests(&self, bits: Inst<'m>, cpu: CpuModel) -> bool {
        let asks = |user: &Inst| {
            user.opcode() == Opcode::ICmp
                && matches!(user.predicate(), IntPredicate::Eq | IntPredicate::Ne)
                && matches!(user.operand(1).as_int(), Some(0 | -1))
        };
        let (tests, lanes) = (bits.users(), bits.operand(0).ty().lanes().1);
        if lanes <= cpu.lanes() || !lanes.is_power_of_two() || !tests.iter().all(asks) {
            return false;
        }
        for test in tests {
            let (b, wanted) = (Builder::before(test), test.operand(1).as_int().unwrap_or_default());
            let whole = self.of(bits.operand(0), test);
            let pieces = (0..lanes)
                .step_by(cpu.lanes() as usize)
                .map(|start| b.permute(whole, start..start + cpu.lanes()));
            let folded = pieces
                .reduce(|a, c| if wanted == 0 { b.or(a, c) } else { b.and(a, c) })
                .expect("there are several");
            let few = b.bitcast(narrow(&b, folded), bits.module().int_type(cpu.lanes()));
            test.set_operand(0, few);
            test.set_operand(1, few.ty().const_int(wanted));
        }
        true
    }

    /// Makes an integer of a mask register by register. The code generator would go lane by lane.
    fn redo_bits(&self, bits: Inst<'m>, cpu: CpuModel) -> bool {
        let (lanes, step) = (bits.operand(0).ty().lanes().1, cpu.lanes());
        let fits = lanes > step && lanes.is_multiple_of(step);
        let Some(name) = cpu.sign_bits.filter(|_| fits) else { return false };
        let (b, module, whole) =
            (Builder::before(bits), bits.module(), self.of(bits.operand(0), bits));
        let all = module.int_type(lanes);
        let piece = |start: u32| {
            let floats =
                b.bitcast(b.permute(whole, start..start + step), module.f32_type().vector(step));
            let signs = b.intrinsic(name, module.int_type(32), &[floats]).value();
            b.shl(b.resize(signs, all, false), all.const_int(start.into()))
        };
        let pieces = (0..lanes).step_by(step as usize).map(piece);
        let joined = pieces.reduce(|a, c| b.or(a, c)).expect("there are several");
        bits.replace_uses_with(b.bitcast(joined, bits.ty()));
        true
    }
}

fn narrow<'m>(b: &Builder<'m>, words: Value<'m>) -> Value<'m> {
    b.icmp(IntPredicate::Slt, words, words.ty().zero())
}
