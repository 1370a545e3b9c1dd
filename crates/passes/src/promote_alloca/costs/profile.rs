//! An array's accesses, in the groups that share the work of one address.

use indexmap::IndexMap;
use lanefold_llvm::{Block, Opcode, Value};
use rustc_hash::FxBuildHasher;

use super::{Costs, Frequencies};
use crate::analysis::private::{Access, PrivateArray};
use crate::promote_alloca::layout::RegisterLayout;

/// What the prices of an array depend on.
pub(in crate::promote_alloca) struct AccessProfile {
    pub(super) sites: Vec<AccessGroup>,
    /// Whether it is written at uniform indices on two sides of a branch. The back end lays the
    /// sides one after the other, so it must copy a vector for one and keep it for the other.
    pub is_written_apart: bool,
    /// Whether it is written at uniform indices in a loop and in that loop's remainder.
    pub has_remainder_loop: bool,
    /// Whether a loop indexes it in only some of its iterations.
    is_conditional: bool,
    /// Whether it is only filled, at constant offsets and with what all lanes share.
    is_uniform_table: bool,
    /// Whether it is filled with vectors that are not constants.
    has_wide_fill: bool,
}

/// The accesses in one block whose addresses differ by constants.
pub(super) struct AccessGroup {
    pub frequency: f64,
    pub index: Index,
    /// Whether a uniform index must be fetched from a vector register.
    pub needs_waterfall: bool,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Index {
    Constant,
    Uniform,
    Divergent,
}

/// The bytes that one access covers.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// From the site's address.
    pub start: i64,
    pub bytes: u64,
    /// The largest pieces into which it can be cut.
    pub word: u64,
    pub writes: bool,
}

impl AccessGroup {
    pub fn writes(&self) -> bool {
        self.spans.iter().any(|span| span.writes)
    }
}

impl AccessProfile {
    pub fn of<'m>(array: &PrivateArray<'m>, costs: &Costs<'m>) -> AccessProfile {
        AccessProfile::at(array, costs, &costs.frequencies)
    }

    /// The same, if the loops with no constant bound turn out to be short.
    pub fn in_short_loops<'m>(array: &PrivateArray<'m>, costs: &Costs<'m>) -> AccessProfile {
        AccessProfile::at(array, costs, &costs.short_frequencies)
    }

    fn at<'m>(
        array: &PrivateArray<'m>,
        costs: &Costs<'m>,
        frequencies: &Frequencies<'m>,
    ) -> AccessProfile {
        let mut sites = IndexMap::<(Block, Option<Value>), AccessGroup, FxBuildHasher>::default();
        for access in &array.accesses {
            let (block, word) = (access.inst.block(), access.largest_word());
            let is_divergent = costs.divergent.contains(&access.pointer());
            let mut frequency = frequencies.at(block);
            let (mut root, mut start) = split_address(access);
            let index = match (access.offset.constant(), access.length.constant()) {
                (Some(_), Some(_)) => Index::Constant,
                (None, _) if is_divergent => Index::Divergent,
                _ => Index::Uniform,
            };
            // A fill or copy of unknown length is a loop, taken to cover half of the array.
            let bytes = access.length.constant().map(i64::unsigned_abs).unwrap_or_else(|| {
                let bytes = word.min(array.alignment);
                (root, start) = (Some(access.inst.value()), 0);
                frequency *= array.size.div_ceil(2 * bytes) as f64;
                bytes
            });
            let needs_waterfall = costs.in_vector_registers.contains(&access.pointer());
            let group = AccessGroup { frequency, index, needs_waterfall, spans: vec![] };
            let span = Span { start, bytes: bytes.min(array.size), word, writes: access.writes() };
            sites.entry((block, root)).or_insert(group).spans.push(span);
        }
        let is_indexed_write = |site: &AccessGroup| site.index == Index::Uniform && site.writes();
        let written = sites.iter().filter(|(_, site)| is_indexed_write(site));
        let mut blocks: Vec<_> = written.filter_map(|(key, _)| costs.cfg.number(key.0)).collect();
        blocks.sort_unstable();
        let is_written_apart = blocks.windows(2).any(|pair| {
            let cfg = &costs.cfg;
            cfg.loop_of[pair[0]] == cfg.loop_of[pair[1]] && !costs.leads_to(pair[0], pair[1])
        });
        let has_remainder_loop = blocks.windows(2).any(|it| costs.is_remainder_of(it[1], it[0]));
        let is_conditional = sites.iter().any(|(&(block, _), site)| {
            site.index != Index::Constant && costs.can_be_skipped(block)
        });
        let mut writes = array.accesses.iter().filter(|access| access.writes());
        let is_fill = |write: &Access| write.offset.constant().is_some();
        let is_uniform_table =
            writes.clone().all(|it| is_fill(it) && !costs.divergent.contains(&it.inst.value()));
        let has_wide_fill = writes.any(|it| {
            is_fill(it)
                && it.value_type().is_some_and(|ty| ty.lanes().1 > 1)
                && !it.inst.operand(0).is_constant()
        });
        let sites = sites.into_values().collect();
        AccessProfile {
            sites,
            is_written_apart,
            has_remainder_loop,
            is_conditional,
            is_uniform_table,
            has_wide_fill,
        }
    }

    /// Whether the back end may copy the vectors of a layout at each uniform write. It was seen to
    /// do so with a split column under any branch.
    pub fn copies(&self, layout: &RegisterLayout) -> bool {
        self.is_written_apart || (self.is_conditional && layout.parts.len() > 1)
    }

    /// Whether the vectors of a layout are built from other registers, which live beside them. The
    /// back end keeps uniform values in scalar registers and copies them for each indexed read, and
    /// it loads all rows before it distributes their elements to the columns.
    pub fn stages(&self, layout: &RegisterLayout) -> bool {
        self.is_uniform_table || (self.has_wide_fill && layout.columns > 1)
    }

    pub fn has_divergent_index(&self) -> bool {
        self.sites.iter().any(|site| site.index == Index::Divergent)
    }

    pub fn has_divergent_write(&self) -> bool {
        self.sites.iter().any(|site| site.index == Index::Divergent && site.writes())
    }

    /// How many accesses run.
    pub fn accesses(&self) -> f64 {
        self.sites.iter().map(|site| site.frequency * site.spans.len() as f64).sum()
    }
}

/// The part of an address that varies, if any does, and the constant that is added to it.
fn split_address<'m>(access: &Access<'m>) -> (Option<Value<'m>>, i64) {
    if let Some(offset) = access.offset.constant() {
        return (None, offset);
    }
    let pointer = access.pointer();
    let steps = pointer.operation().filter(|&it| it == Opcode::GetElementPtr);
    match steps.and_then(|_| pointer.gep_offsets()).filter(|steps| steps.scaled.is_empty()) {
        Some(steps) => (Some(pointer.operand(0)), (steps.constant as i32).into()),
        None => (Some(pointer), 0),
    }
}
