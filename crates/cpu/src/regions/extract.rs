//! Copies the blocks of each region into a function of its own.

use indexmap::{IndexMap, IndexSet};
use lanefold_abi::Variant;
use lanefold_ir::edit::copy_with;
use lanefold_ir::patterns::padded;
use lanefold_ir::{Patterns, edit};
use lanefold_llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Type, Value};
use lanefold_passes::analysis::cfg::reverse_post_order;
use rustc_hash::FxHashMap;

use super::storage::SpillSlot;
use super::{Cuts, DIVERGED, DONE, Liveness, PREFIX, Region, SpillLayout};
use crate::inputs::{self, Input};

pub(super) fn extract_all<'m>(
    kernel: Function<'m>,
    variant: &Variant,
    cuts: &Cuts<'m>,
    liveness: &Liveness<'m>,
    storage: &SpillLayout<'m>,
) -> Vec<Region> {
    let extract = |number: usize| {
        let shared = |&inst: &Inst<'m>| match storage.homes[&inst] {
            SpillSlot::Shared(value) => Some((value, inst.ty())),
            SpillSlot::Array(_) => None,
        };
        let (reads, types): (Vec<_>, Vec<_>) =
            liveness.at[number].iter().filter_map(shared).unzip();
        let own = inputs::other_params(kernel).into_iter().map(Value::ty);
        let name = format!("{PREFIX}{number}");
        let function =
            inputs::declare(kernel.module(), &name, variant, &own.chain(types).collect::<Vec<_>>());
        let (blocks, successors) = extent(cuts, number);
        let mut extraction = Extraction {
            b: edit::start_function(function),
            values: kernel.params().into_iter().zip(function.params()).collect(),
            copies: blocks.iter().map(|&block| (block, function.append_block(""))).collect(),
            is_wary: successors.iter().any(|&next| !cuts.all[next].is_converged),
            variables: FxHashMap::default(),
            reloaded: FxHashMap::default(),
            edges: FxHashMap::default(),
            writes: IndexMap::new(),
            outcome_bytes: 4,
            function,
            cuts,
            liveness,
            storage,
        };
        extraction.resume(number, function.params().split_off(kernel.params().len()));
        extraction.copy_blocks(&blocks);
        edit::promote_variables(function);
        let Extraction { writes, outcome_bytes, .. } = extraction;
        Region {
            name: function.name(),
            successors,
            reads,
            writes: writes.into_iter().collect(),
            outcome_bytes,
        }
    };
    (0..cuts.all.len()).map(extract).collect()
}

/// A region's blocks in reverse post-order, and the regions that it leads to.
fn extent<'m>(cuts: &Cuts<'m>, number: usize) -> (Vec<Block<'m>>, Vec<usize>) {
    let mut successors = IndexSet::new();
    let blocks = reverse_post_order(cuts.all[number].start, |next| {
        successors.extend(cuts.at(next));
        cuts.at(next).is_none()
    });
    (blocks, successors.into_iter().collect())
}

struct Extraction<'a, 'm> {
    cuts: &'a Cuts<'m>,
    liveness: &'a Liveness<'m>,
    storage: &'a SpillLayout<'m>,
    function: Function<'m>,
    b: Builder<'m>,
    copies: FxHashMap<Block<'m>, Block<'m>>,
    values: FxHashMap<Value<'m>, Value<'m>>,
    /// Stack slots for values that arrive from an earlier region and are also defined in this one.
    variables: FxHashMap<Value<'m>, Value<'m>>,
    /// The array that each reloaded value came from.
    reloaded: FxHashMap<Value<'m>, u64>,
    /// What each phi receives along the edges copied so far.
    edges: FxHashMap<Inst<'m>, Vec<(Value<'m>, Block<'m>)>>,
    /// Whether work-items may leave the region for different places.
    is_wary: bool,
    writes: IndexMap<usize, u64>,
    outcome_bytes: u64,
}

impl<'m> Extraction<'_, 'm> {
    fn resume(&mut self, number: usize, shared: Vec<Value<'m>>) {
        let cut = &self.cuts.all[number];
        if let Some(alive) = self.storage.alive.filter(|_| !cut.is_converged) {
            let (resume, skip) = (self.b.new_block(), self.b.new_block());
            self.b.branch(self.reload(alive, self.function.module().int_type(1)), resume, skip);
            Builder::at_end(skip).ret(None);
            self.b.move_to_end(resume);
        }
        let mut shared = shared.into_iter();
        for &inst in &self.liveness.at[number] {
            let value = match self.storage.homes[&inst] {
                SpillSlot::Shared(_) => shared.next().expect("there is a parameter for each"),
                SpillSlot::Array(offset) => {
                    let value = self.reload(offset, inst.ty());
                    self.reloaded.insert(value, offset);
                    value
                }
            };
            if self.copies.contains_key(&inst.block()) {
                self.variables.insert(inst.value(), self.b.variable(inst.ty()));
            }
            self.define(inst, value);
        }
        self.b.jump(self.copies[&cut.start]);
    }

    fn copy_blocks(&mut self, blocks: &[Block<'m>]) {
        let mut phis = Vec::new();
        for &block in blocks {
            self.b.move_to_end(self.copies[&block]);
            let entrances =
                block.predecessors().iter().filter(|from| self.copies.contains_key(from)).count();
            let mut merged = Vec::new();
            for phi in block.phis() {
                if entrances == 1 {
                    merged.push((phi, self.edges[&phi][0].0));
                } else {
                    let copy = self.b.phi(phi.ty());
                    phis.push((phi, copy));
                    merged.push((phi, copy.value()));
                }
            }
            merged.into_iter().for_each(|(phi, value)| self.define(phi, value));
            for inst in block.insts().into_iter().filter(|inst| inst.opcode() != Opcode::Phi) {
                match inst.opcode() {
                    Opcode::Br => self.copy_branch(inst),
                    Opcode::Ret => self.finish(false),
                    _ => self.define(
                        inst,
                        copy_with(&self.b, inst, |operand| self.current(operand)).value(),
                    ),
                }
            }
        }
        for (phi, copy) in phis {
            self.edges[&phi].iter().for_each(|&(value, from)| copy.add_incoming(value, from));
        }
    }

    fn define(&mut self, inst: Inst<'m>, value: Value<'m>) {
        match self.variables.get(&inst.value()) {
            Some(&variable) => _ = self.b.store(value, variable),
            None => _ = self.values.insert(inst.value(), value),
        }
    }

    fn current(&self, value: Value<'m>) -> Value<'m> {
        match self.variables.get(&value) {
            Some(&variable) => self.b.read(value.ty(), variable),
            None => self.values.get(&value).copied().unwrap_or(value),
        }
    }

    fn copy_branch(&mut self, branch: Inst<'m>) {
        let (block, here) = (branch.block(), self.b.block());
        let mut targets = Vec::new();
        for target in block.successors() {
            if let Some(next) = self.cuts.at(target) {
                targets.push(self.b.new_block());
                self.b.move_to_end(targets[targets.len() - 1]);
                self.suspend(next);
                self.b.move_to_end(here);
                continue;
            }
            for phi in target.phis() {
                let (value, _) = phi
                    .incoming()
                    .into_iter()
                    .find(|&(_, from)| from == block)
                    .expect("the IR is valid");
                let value = self.current(value);
                self.edges.entry(phi).or_default().push((value, here));
            }
            targets.push(self.copies[&target]);
        }
        let copy = match branch.condition() {
            Some(condition) => self.b.branch(self.current(condition), targets[0], targets[1]),
            None => self.b.jump(targets[0]),
        };
        for kind in ["llvm.loop", "prof"] {
            copy.set_metadata(kind, branch.metadata(kind));
        }
    }

    /// Leaves for another region, saving what this one may have changed.
    fn suspend(&mut self, next: usize) {
        let outcome = Input::Outcome.of(self.function);
        for &inst in
            self.liveness.at[next].iter().filter(|inst| self.copies.contains_key(&inst.block()))
        {
            let value = self.current(inst.value());
            match self.storage.homes[&inst] {
                SpillSlot::Array(offset) if self.reloaded.get(&value) == Some(&offset) => {}
                SpillSlot::Array(offset) => self.save(offset, value),
                SpillSlot::Shared(number) => {
                    let offset = *self.writes.entry(number).or_insert_with(|| {
                        let offset = self.outcome_bytes.next_multiple_of(inst.ty().alignment());
                        self.outcome_bytes = offset + inst.ty().size();
                        offset
                    });
                    self.b.store(value, self.b.advance(outcome, offset as i64));
                }
            }
        }
        let number = |number: i64| self.function.module().const_i32(number);
        let mut next = number(next as i64);
        if self.is_wary {
            let others = self.b.read(next.ty(), outcome);
            let is = |value| self.b.icmp(IntPredicate::Eq, others, value);
            next = self.b.select(self.b.or(is(number(DONE)), is(next)), next, number(DIVERGED));
        }
        self.b.store(next, outcome);
        self.finish(true);
    }

    fn finish(&self, is_alive: bool) {
        if let Some(alive) = self.storage.alive.filter(|_| self.is_wary) {
            self.save(alive, self.function.module().const_bool(is_alive));
        }
        self.b.ret(None);
    }

    fn own_element(&self, array: u64, ty: Type<'m>) -> Value<'m> {
        let start = self.b.advance(Input::Frame.of(self.function), array as i64);
        self.b.element(start, Input::Item.of(self.function), padded(ty).size())
    }

    fn save(&self, array: u64, value: Value<'m>) {
        let stored = self.b.cast(Opcode::ZExt, value, padded(value.ty()));
        self.b.store(stored, self.own_element(array, value.ty())).set_alignment(1);
    }

    fn reload(&self, array: u64, ty: Type<'m>) -> Value<'m> {
        let load = self.b.load(padded(ty), self.own_element(array, ty));
        load.set_alignment(1);
        self.b.cast(Opcode::Trunc, load.value(), ty)
    }
}
