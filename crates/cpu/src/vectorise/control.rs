//! Branches, masks and phis.
//!
//! Blocks run in the order that the divergence analysis plays through. Taking an edge writes the
//! target's mask and phis to stack slots, merging with what lanes that already wait there have
//! written; the slots become SSA values afterwards. A branch on a uniform condition stays a branch,
//! and a block that may have no active lane is skipped along with all that it dominates.

use lanefold_ir::Patterns;
use lanefold_llvm::{Block, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

use super::Vectoriser;
use super::lanes::Lanes;
use super::suspend::Parked;
use crate::plan::Lowering;
use crate::waiting::Suspension;

/// A harmless block of up to this many instructions is cheaper to run than to test for.
const MAX_UNGUARDED_INSTS: usize = 12;

pub(super) fn emit_blocks<'m>(
    vectoriser: &mut Vectoriser<'_, 'm>,
    suspension: Option<&Suspension<'m>>,
) {
    let order = vectoriser.divergence.order;
    let count = order.blocks.len();
    let mut control = Control {
        entries: (0..count).map(|_| vectoriser.b.new_block()).collect(),
        mask_slots: (0..count).map(|_| vectoriser.b.variable(vectoriser.mask_type())).collect(),
        phi_slots: FxHashMap::default(),
        awaited_below: vec![Vec::new(); count],
        masks: Vec::new(),
        is_populated: vec![true; count],
        all_lanes: vectoriser.mask,
        v: vectoriser,
    };
    for block in 0..count {
        control.allocate(block);
    }
    control.v.b.jump(control.entries[0]);
    for block in 0..count {
        control.enter(block);
        for inst in order.blocks[block].insts() {
            if let Some(suspension) = suspension.filter(|it| it.exits.contains_key(&inst)) {
                control.emit_exit(suspension, inst, block);
            }
            control.v.emit(inst);
        }
        control.leave(block);
    }
}

/// Every vector is indexed by a block's position.
struct Control<'v, 'a, 'm> {
    v: &'v mut Vectoriser<'a, 'm>,
    entries: Vec<Block<'m>>,
    mask_slots: Vec<Value<'m>>,
    /// For each phi, a slot in place of each of its values.
    phi_slots: FxHashMap<Inst<'m>, Lanes<'m>>,
    /// The blocks that lanes wait for and that this one anchors.
    awaited_below: Vec<Vec<usize>>,
    /// The masks of the blocks emitted so far.
    masks: Vec<Option<Value<'m>>>,
    /// Whether some lane is sure to be active.
    is_populated: Vec<bool>,
    all_lanes: Option<Value<'m>>,
}

impl<'m> Control<'_, '_, 'm> {
    fn allocate(&mut self, block: usize) {
        let divergence = self.v.divergence;
        for phi in divergence.order.blocks[block].phis() {
            let mut slots = self.v.conform(phi.ty().poison(), divergence.shape(phi.value()));
            slots.fields().for_each(|field| *field = self.v.b.variable(field.ty()));
            self.phi_slots.insert(phi, slots);
        }
        if divergence.is_awaited[block] {
            let anchor = divergence.order.anchor[block].expect("no lane waits for a loop's header");
            self.awaited_below[anchor].push(block);
        }
    }

    fn enter(&mut self, block: usize) {
        let (divergence, b) = (self.v.divergence, &self.v.b);
        b.move_to_end(self.entries[block]);
        let (mask, is_populated) = match divergence.order.rejoins(block) {
            _ if divergence.is_converged(block) => (self.all_lanes, true),
            Some(anchor) => (self.masks[anchor], self.is_populated[anchor]),
            None => (Some(read(self.v, self.mask_slots[block])), self.is_populated[block]),
        };
        self.masks.push(mask);
        self.v.mask = mask;
        self.is_populated[block] = is_populated || self.needs_a_lane(block);
        if self.is_populated[block] && !is_populated {
            let skip = divergence.next(block, &[]).expect("the other lanes wait somewhere");
            let body = self.v.b.new_block();
            self.v.b.branch(self.v.any(self.v.active()), body, self.entries[skip]);
            self.v.b.move_to_end(body);
            self.is_populated[skip] = false;
        }
        self.read_phis(divergence.order.blocks[block]);
        for &later in &self.awaited_below[block] {
            self.v.b.store(self.v.mask_type().zero(), self.mask_slots[later]);
            for phi in divergence.order.blocks[later].phis() {
                for &mut slot in self.phi_slots[&phi].clone().fields() {
                    self.v.b.store(slot_type(slot).poison(), slot);
                }
            }
        }
    }

    fn read_phis(&mut self, block: Block<'m>) {
        for phi in block.phis() {
            let mut lanes = self.phi_slots[&phi].clone();
            lanes.fields().for_each(|field| *field = read(self.v, *field));
            self.v.values.insert(phi.value(), lanes);
        }
    }

    /// Suspends the warp before a call, if its lanes cannot go on in lockstep.
    fn emit_exit(&mut self, suspension: &Suspension<'m>, call: Inst<'m>, block: usize) {
        let divergence = self.v.divergence;
        let park = |other: &usize| Parked {
            block: divergence.order.blocks[*other],
            mask: read(self.v, self.mask_slots[*other]),
            are_rivals: suspension.exits[&call].rivals.contains(other),
        };
        let parked: Vec<_> = divergence.waiting[block].iter().map(park).collect();
        let must_suspend = self.v.must_suspend(call, &parked);
        if must_suspend.is_zero() {
            return;
        }
        let [onward, exit] = [(); 2].map(|()| self.v.b.new_block());
        self.v.b.expect(self.v.b.not(must_suspend), onward, exit);
        self.v.b.move_to_end(exit);
        parked.iter().for_each(|lanes| self.read_phis(lanes.block));
        self.v.suspend(suspension, call, &parked);
        self.v.b.move_to_end(onward);
    }

    /// Whether running the block with no active lane would be wrong or wasteful.
    fn needs_a_lane(&self, block: usize) -> bool {
        let divergence = self.v.divergence;
        let order = divergence.order;
        let insts = order.blocks[block].insts();
        let is_harmless = |&inst: &Inst<'m>| match inst.opcode() {
            Opcode::Phi | Opcode::Ret => true,
            Opcode::Br => inst.condition().is_none() || divergence.diverges_at(block),
            _ => {
                inst.is_speculatable()
                    && !inst.reads_memory()
                    && !matches!(
                        self.v.version.lowering(inst),
                        Lowering::LaneByLane | Lowering::VectorCall
                    )
                    && divergence.check(inst).is_none()
            }
        };
        let enters_loop = order.successors[block].iter().any(|&target| order.is_header(target));
        enters_loop || insts.len() > MAX_UNGUARDED_INSTS || !insts.iter().all(is_harmless)
    }

    fn leave(&mut self, block: usize) {
        let divergence = self.v.divergence;
        let targets = &divergence.order.successors[block];
        let Some(condition) = divergence.order.blocks[block].terminator().condition() else {
            return self.go(block, targets.first().copied());
        };
        if !divergence.diverges_at(block) {
            let sides = [self.v.b.new_block(), self.v.b.new_block()];
            self.v.b.branch(self.v.base(condition, 0), sides[0], sides[1]);
            for (side, &target) in sides.into_iter().zip(targets) {
                self.v.b.move_to_end(side);
                self.go(block, Some(target));
            }
            return;
        }
        // The condition may be poison in inactive lanes.
        let condition = self.v.b.freeze(self.v.vector(condition));
        let sides = [condition, self.v.b.not(condition)];
        let masks = sides.map(|side| self.v.mask.map_or(side, |mask| self.v.b.and(mask, side)));
        for (&target, mask) in targets.iter().zip(masks) {
            self.take_edge(block, target, mask);
        }
        let next = divergence.next(block, targets).expect("a loop has one back edge");
        self.is_populated[next] = false;
        match targets.iter().position(|&target| target <= block) {
            Some(back) => {
                let again = self.v.any(masks[back]);
                self.v.b.branch(again, self.entries[targets[back]], self.entries[next])
            }
            None => self.v.b.jump(self.entries[next]),
        };
    }

    /// Sends all active lanes to one target, or out of the function.
    fn go(&mut self, block: usize, target: Option<usize>) {
        if let Some(target) = target {
            self.take_edge(block, target, self.v.active());
        }
        let back = target.filter(|&target| target <= block);
        match back.or_else(|| self.v.divergence.next(block, target.as_slice())) {
            Some(next) => {
                self.is_populated[next] &= Some(next) == target && self.is_populated[block];
                self.v.b.jump(self.entries[next])
            }
            None => self
                .v
                .b
                .ret(Some(self.v.result(self.v.divergence.order.blocks[block].terminator()))),
        };
    }

    fn take_edge(&self, block: usize, target: usize, mask: Value<'m>) {
        let (v, divergence) = (&*self.v, self.v.divergence);
        let joins_others = divergence.waiting[block].contains(&target);
        let mask_slot = self.mask_slots[target];
        v.b.store(if joins_others { v.b.or(read(v, mask_slot), mask) } else { mask }, mask_slot);
        for phi in divergence.order.blocks[target].phis() {
            let from_here = |&(_, from): &(Value, Block)| from == divergence.order.blocks[block];
            let (value, _) = phi.incoming().into_iter().find(from_here).expect("the IR is valid");
            let mut values = v.conform(value, divergence.shape(phi.value()));
            for (&mut value, &mut slot) in
                values.fields().zip(self.phi_slots[&phi].clone().fields())
            {
                v.b.store(
                    if joins_others { v.b.select(mask, value, read(v, slot)) } else { value },
                    slot,
                );
            }
        }
    }
}

fn slot_type(slot: Value<'_>) -> lanefold_llvm::Type<'_> {
    slot.as_inst().expect("a slot is an alloca").allocated_type()
}

fn read<'m>(vectoriser: &Vectoriser<'_, 'm>, slot: Value<'m>) -> Value<'m> {
    vectoriser.b.read(slot_type(slot), slot)
}
