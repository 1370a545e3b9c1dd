//! Finds the loops in which each work-item reads its own memory sequentially, to have them unrolled.
//!
//! ```text
//! for (j = 0; j < n; j++) sum += matrix[row * n + j] * x[j];
//! ```
//!
//! Each iteration is a gather. Unrolled, the loads of several iterations are adjacent, and
//! [merge](super::merge_adjacent_accesses) into one load for each lane and a transposition.

use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Function, Inst, Opcode};

use crate::analysis::{Divergence, GroupAxes, Order, Speculation, has_own_lanes, is_sequential};
use crate::model::CpuModel;
use crate::plan::Access;

/// The pass that follows the marks, and unrolls nothing else.
pub const UNROLL: &str = "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>";
const FACTOR: i64 = 4;
/// In a longer body, the gather counts for little.
const MAX_BODY_INSTS: usize = 40;

/// Returns whether the region has such a loop.
pub fn mark<'m>(region: Function<'m>, grid: GroupAxes, cpu: CpuModel) -> bool {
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

    let is_sequential_gather = |inst: Inst<'m>| {
        inst.opcode() == Opcode::Load
            && inst.ty().is_scalar()
            && inst.ty().size() <= 4
            && inst.operand(0).ty().address_space() != Some(LOCAL)
            && is_sequential(inst)
            && Access::of(inst, divergence.shape(inst.operand(0))) == Access::Scattered
    };
    loops.retain(|&at| {
        let (body, insts) = (order.blocks[at], order.blocks[at].insts());
        let is_left_alone = divergence.diverges_at(at)
            || (grid.has_few_items() && has_own_lanes(body))
            || insts.iter().any(|inst| inst.has_side_effects());
        !is_left_alone && insts.into_iter().any(is_sequential_gather)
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
