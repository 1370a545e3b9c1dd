//! Finds the loops in which each work-item reads its own memory sequentially, to have them unrolled.
//!
//! ```text
//! for (j = 0; j < n; j++) sum += matrix[row * n + j] * x[j];
//! ```
//!
//! Each iteration is a gather. Unrolled, the loads of several iterations are adjacent, and
//! [merge](super::merge_adjacent_accesses) into one load for each lane and a transposition.

use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Block, Function, Inst, Opcode, Value};

use crate::analysis::{Divergence, GroupAxes, Order, Speculation};
use crate::model::CpuModel;
use crate::plan::Access;

/// The pass that follows the marks, and unrolls nothing else.
pub const UNROLL: &str = "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>";
const FACTOR: i64 = 4;
/// In a longer body, the gather counts for little.
const MAX_BODY_INSTS: usize = 40;

/// Returns whether the region has such a loop.
pub fn mark(region: Function, grid: GroupAxes, cpu: CpuModel) -> bool {
    let (order, tile, module) = (Order::of(region), grid.tile(cpu.lanes(), 1), region.module());
    let is_short_loop = |&at: &usize| {
        order.successors[at].contains(&at) && order.blocks[at].insts().len() <= MAX_BODY_INSTS
    };
    let mut loops: Vec<_> = (0..order.blocks.len()).filter(is_short_loop).collect();
    if loops.is_empty() {
        return false;
    }
    let speculation = Speculation::of(&order, &[], &[]);
    let divergence =
        Divergence::of(&order, tile.input_shapes(region), tile.columns, Some(&speculation));

    loops.retain(|&at| {
        let insts = order.blocks[at].insts();
        !divergence.diverges_at(at)
            && !insts.iter().any(|inst| inst.has_side_effects())
            && insts.into_iter().any(|inst| {
                is_sequential(inst)
                    && Access::of(inst, divergence.shape(inst.operand(0))) == Access::Scattered
            })
    });
    for &at in &loops {
        let count = [
            module.metadata_text("llvm.loop.unroll.count"),
            module.const_i32(FACTOR).to_metadata(),
        ];
        let hints = module.loop_hints(module.metadata_node(&count));
        order.blocks[at].terminator().set_metadata("llvm.loop", Some(hints));
    }
    !loops.is_empty()
}

/// Whether this is a load of the next element in each iteration.
fn is_sequential(inst: Inst) -> bool {
    let is_number = inst.opcode() == Opcode::Load && inst.ty().is_scalar() && inst.ty().size() <= 4;
    is_number
        && inst.operand(0).ty().address_space() != Some(LOCAL)
        && growth(inst.operand(0), inst.block()) == Some(inst.ty().size() as i64)
}

/// What a value gains in each iteration of a loop of one block, if that is a constant.
fn growth<'m>(value: Value<'m>, body: Block<'m>) -> Option<i64> {
    let Some(inst) = value.as_inst().filter(|inst| inst.block() == body) else { return Some(0) };
    let of = |index| growth(inst.operand(index), body);
    match inst.opcode() {
        Opcode::Phi => {
            let (next, _) = inst.incoming().into_iter().find(|&(_, from)| from == body)?;
            let step =
                next.as_inst().filter(|it| it.opcode() == Opcode::Add && it.operand(0) == value)?;
            step.operand(1).as_int()
        }
        Opcode::Add if inst.ty().bits() == 64 && inst.operand(0) != inst.operand(1) => {
            of(0)?.checked_add(of(1)?)
        }
        Opcode::GetElementPtr => {
            inst.gep_offsets()?.scaled.iter().try_fold(of(0)?, |sum, &(index, scale)| {
                sum.checked_add(growth(index, body)?.checked_mul(scale)?)
            })
        }
        _ => None,
    }
}
