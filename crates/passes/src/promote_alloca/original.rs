//! Removes an array that is only a copy of other memory, and reads the original instead.
//!
//! ```text
//! memcpy(%a, %p, sizeof a)
//! %x = load (%a + %i)          =>   %x = load (%p + %i)
//! ```
//!
//! That is right if the copy fills the whole array, comes before every read, and nothing between
//! the two can change the original. Another work-item could do so only by a race, or after this one
//! has passed a barrier or an atomic operation, and those count as changes.

use lanefold_ir::space;
use lanefold_llvm::{Builder, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::registers_of;
use super::pointer_indices::PointerIndices;
use crate::analysis::address::{is_alloca, object};
use crate::analysis::cfg::Cfg;
use crate::analysis::private::{Access, AccessKind, PrivateArray};
use crate::decision::Home;
use crate::rewrite::private;

/// The intrinsics whose effects are only for the optimiser to see.
const HINTS: [&str; 6] = [
    "llvm.assume",
    "llvm.experimental.noalias.scope.decl",
    "llvm.lifetime.end",
    "llvm.lifetime.start",
    "llvm.ptr.annotation",
    "llvm.var.annotation",
];

/// The back end issues a block's loads from global memory together. More than these could cost a wave.
const MAX_LOADED_REGISTERS: u64 = 24;

pub(super) struct Original<'m> {
    copy: Inst<'m>,
}

impl<'m> Original<'m> {
    pub fn plan(array: &PrivateArray<'m>, cfg: &Cfg<'m>) -> Option<Self> {
        let (loads, others): (Vec<_>, Vec<_>) =
            array.accesses.iter().partition(|access| access.kind == AccessKind::Load);
        let [copy]: [&Access; 1] = others.try_into().ok()?;
        let fills_it = copy.kind == AccessKind::Copy
            && copy.writes()
            && copy.offset.constant() == Some(0)
            && copy.length.constant() == Some(array.size as i64);
        if !fills_it || !array.comparisons.is_empty() || !array.size_queries.is_empty() {
            return None;
        }
        let mut loaded = FxHashMap::<_, u64>::default();
        for load in &loads {
            *loaded.entry(load.inst.block()).or_default() += registers_of(load.inst.ty());
        }
        if loaded.values().any(|&registers| registers > MAX_LOADED_REGISTERS) {
            return None;
        }
        let can_change = match copy.inst.operand(1).ty().address_space() {
            Some(space::CONSTANT) => false,
            Some(space::GLOBAL) => true,
            _ => return None,
        };
        let between = insts_between(copy.inst, loads.iter().map(|load| load.inst).collect(), cfg)?;
        let changes = can_change && between.into_iter().any(may_change_global_memory);
        (!changes).then_some(Original { copy: copy.inst })
    }

    pub fn apply(self, array: PrivateArray<'m>) -> Home {
        let source = self.copy.operand(1);
        let alignment = self.copy.param_attributes(1).number("align").unwrap_or(1);
        let indices = PointerIndices::of(&array, 1);
        let mut loaded = Vec::new();
        for old in array.accesses.iter().filter(|access| access.kind == AccessKind::Load) {
            let builder = Builder::before(old.inst);
            let address = builder.offset(source, indices.offset(&builder, old.pointer()));
            let new = builder.load(old.inst.ty(), address);
            new.set_alignment(alignment.min(old.offset.alignment()));
            loaded.push((old.inst, new.value()));
        }
        // An index may itself be one of the loads, so they stay until no index is needed.
        loaded.into_iter().for_each(|(old, new)| old.replace_with(new));
        self.copy.erase();
        private::erase(&array);
        Home::Original
    }
}

/// What can run after `first` and before one of `ends`. `None` if an end can be reached without it.
fn insts_between<'m>(first: Inst<'m>, ends: Vec<Inst<'m>>, cfg: &Cfg<'m>) -> Option<Vec<Inst<'m>>> {
    let ends: FxHashSet<_> = ends.into_iter().collect();
    let blocks: FxHashSet<_> =
        ends.iter().map(|end| cfg.number(end.block())).collect::<Option<_>>()?;
    // Each entry is a block, and whether an end lies beyond it.
    let mut pending: Vec<_> = blocks.into_iter().map(|block| (block, false)).collect();
    let (mut between, mut crossed) = (Vec::new(), FxHashSet::default());
    while let Some((block, mut precedes_end)) = pending.pop() {
        for inst in cfg.blocks[block].insts().into_iter().rev() {
            precedes_end = inst != first && (precedes_end || ends.contains(&inst));
            between.extend(precedes_end.then_some(inst));
        }
        if precedes_end {
            let sources = Some(&cfg.predecessors[block]).filter(|it| !it.is_empty())?;
            pending.extend(sources.iter().filter(|&&it| crossed.insert(it)).map(|&it| (it, true)));
        }
    }
    Some(between)
}

fn may_change_global_memory(inst: Inst) -> bool {
    let may_be_global =
        |it: Value| !is_alloca(object(it)) && it.ty().address_space() != Some(space::LOCAL);
    match inst.intrinsic_name().as_deref() {
        Some("llvm.memset" | "llvm.memcpy" | "llvm.memmove") => may_be_global(inst.operand(0)),
        Some(name) if HINTS.contains(&name) => false,
        _ if inst.opcode() == Opcode::Store && inst.is_plain_access() => {
            may_be_global(inst.operand(1))
        }
        _ => inst.has_side_effects(),
    }
}
