//! Splits a work-item's running index into its start and the progress that all work-items share.
//!
//! ```text
//! for (p = a + id; ..; p += n) { barrier(); *p }    =>    for (k = 0; ..; k += n) { barrier(); a[id + k] }
//! ```
//!
//! The progress is then kept once, and the sum can be recomputed with its stride known.

use lanefold_llvm::{Block, Builder, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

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
        let body = order.insts().filter(|&(block, _)| order.loops[block].contains(&header));
        let body: Vec<_> = body.map(|(_, inst)| inst).collect();
        let inside: FxHashSet<_> = body.iter().copied().collect();
        for phi in order.blocks[header].phis() {
            if !phi.is_erased()
                && let Some(induction) = Induction::of(phi, &inside, divergence)
            {
                induction.split(&body);
            }
        }
    }
}

/// The values that an index takes in a loop, each of which is its start plus uniform steps.
struct Induction<'m> {
    start: Value<'m>,
    /// The phis, and the steps, each with the position of the operand that it advances.
    members: FxHashMap<Inst<'m>, Option<usize>>,
}

impl<'m> Induction<'m> {
    fn of(
        phi: Inst<'m>,
        inside: &FxHashSet<Inst<'m>>,
        divergence: &Divergence<'_, 'm>,
    ) -> Option<Self> {
        let is_index = phi.ty().int_bits().is_some() || phi.ty().address_space().is_some();
        if !is_index || divergence.shape(phi.value()).is_uniform() {
            return None;
        }
        let (mut start, mut members, mut pending) = (None, FxHashMap::default(), vec![phi.value()]);
        while let Some(value) = pending.pop() {
            match value.as_inst().filter(|inst| inside.contains(inst)) {
                Some(inst) if members.contains_key(&inst) => {}
                Some(inst) if inst.opcode() == Opcode::Phi => {
                    members.insert(inst, None);
                    pending.extend(inst.operands());
                }
                Some(step) => {
                    let advanced = advanced_operand(step, divergence)?;
                    members.insert(step, Some(advanced));
                    pending.push(step.operand(advanced));
                }
                None if *start.get_or_insert(value) == value => {}
                None => return None,
            }
        }
        // A count from a uniform start varies only by the ways that its work-items take.
        let start = start.filter(|&start| !divergence.shape(start).is_uniform())?;
        Some(Induction { start, members })
    }

    /// `body` has each definition before its uses, except in phis.
    fn split(&self, body: &[Inst<'m>]) {
        let start = self.start;
        let is_pointer = start.ty().address_space().is_some();
        let ty = if is_pointer { start.module().int_type(64) } else { start.ty() };
        let members: Vec<_> =
            body.iter().filter_map(|&inst| Some((inst, *self.members.get(&inst)?))).collect();

        let mut progress = FxHashMap::from_iter([(start, ty.zero())]);
        for &(inst, advanced) in &members {
            let b = Builder::before(inst);
            let own = match advanced.map(|at| (at, progress[&inst.operand(at)])) {
                None => b.phi(ty).value(),
                Some((at, before)) => match inst.gep_offsets() {
                    Some(offsets) => b.add(before, offsets.total(&b, ty)),
                    None if inst.opcode() == Opcode::Sub => b.sub(before, inst.operand(1)),
                    None => b.add(before, inst.operand(1 - at)),
                },
            };
            progress.insert(inst.value(), own);
        }
        for &(phi, _) in members.iter().filter(|(_, advanced)| advanced.is_none()) {
            let own = progress[&phi.value()].as_inst().expect("it is a phi");
            phi.incoming()
                .iter()
                .for_each(|(value, from)| own.add_incoming(progress[value], *from));
        }
        for &(inst, advanced) in &members {
            let point =
                if advanced.is_some() { inst } else { inst.block().first_insertion_point() };
            let (b, own) = (Builder::before(point), progress[&inst.value()]);
            inst.replace_with(if is_pointer { b.offset(start, own) } else { b.add(start, own) });
        }
    }
}

/// The position of the operand to which a step adds something uniform.
fn advanced_operand<'m>(step: Inst<'m>, divergence: &Divergence<'_, 'm>) -> Option<usize> {
    let operands = step.operands().enumerate();
    let mut varying = operands.filter(|&(_, it)| !divergence.shape(it).is_uniform());
    let ((at, _), None) = (varying.next()?, varying.next()) else { return None };
    let is_step = match step.opcode() {
        Opcode::Add => true,
        Opcode::Sub => at == 0,
        _ => at == 0 && step.gep_offsets().is_some(),
    };
    is_step.then_some(at)
}
