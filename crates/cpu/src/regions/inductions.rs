//! Splits a work-item's running index into its start and the progress that all work-items share.
//!
//! ```text
//! for (p = a + id; ..; p += n) { barrier(); *p }    =>    for (k = 0; ..; k += n) { barrier(); a[id + k] }
//! ```
//!
//! The progress is then kept once, and the sum can be recomputed with its stride known.

use lanefold_llvm::{Block, Builder, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::analysis::Divergence;

pub(super) fn split_off_progress<'m>(
    divergence: &Divergence<'_, 'm>,
    barriers: &FxHashSet<Block<'m>>,
) {
    let order = divergence.order;
    let at_barrier =
        (0..order.blocks.len()).filter(|&block| barriers.contains(&order.blocks[block]));
    let headers: std::collections::BTreeSet<_> =
        at_barrier.flat_map(|block| &order.loops[block]).collect();
    for &header in headers {
        // A loop's preheader comes right before it.
        let preheader = order.blocks[header - 1];
        for phi in order.blocks[header].phis() {
            let from_latch = usize::from(phi.incoming_block(0) == preheader);
            let is_personal = !divergence.shape(phi.value()).is_uniform();
            if let Some(step) = phi
                .operand(from_latch)
                .as_inst()
                .filter(|&step| is_personal && advances_evenly(step, phi, divergence))
            {
                split(phi, from_latch, step);
            }
        }
    }
}

fn advances_evenly<'m>(step: Inst<'m>, phi: Inst<'m>, divergence: &Divergence<'_, 'm>) -> bool {
    let is_sum = step.opcode() == Opcode::Add || step.gep_offsets().is_some();
    let varying: Vec<_> =
        step.operands().filter(|&operand| !divergence.shape(operand).is_uniform()).collect();
    is_sum && step.ty().is_scalar() && varying == [phi.value()]
}

fn split<'m>(phi: Inst<'m>, from_latch: usize, step: Inst<'m>) {
    let start = phi.operand(1 - from_latch);
    let is_pointer = phi.ty().address_space().is_some();
    let ty = if is_pointer { phi.module().int_type(64) } else { phi.ty() };
    let resume = |b: &Builder<'m>, progress: Value<'m>| {
        if is_pointer { b.offset(start, progress) } else { b.add(start, progress) }
    };

    let progress = Builder::before(phi).phi(ty);
    let b = Builder::before(step);
    let distance = match step.gep_offsets() {
        Some(offsets) => offsets.total(&b, ty),
        None => step.operand(usize::from(step.operand(0) == phi.value())),
    };
    let further = b.add(progress.value(), distance);
    progress.add_incoming(ty.zero(), phi.incoming_block(1 - from_latch));
    progress.add_incoming(further, phi.incoming_block(from_latch));
    step.replace_with(resume(&b, further));
    phi.replace_with(resume(
        &Builder::before(phi.block().first_insertion_point()),
        progress.value(),
    ));
}
