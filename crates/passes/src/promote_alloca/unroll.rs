//! Asks LLVM to unroll the loops whose counters are all that keeps an array's indices variable.
//!
//! ```text
//! for (i = 0; i < 8; i++)                  a00 = ..
//!     for (j = 0; j <= i; j++)       =>    a10 = ..; a11 = ..
//!         a[i][j] = ..                     a20 = ..; a21 = ..; a22 = ..
//! ```
//!
//! The optimiser then splits the array into plain values. It favours such loops by itself for AMD,
//! but not for NVIDIA, where nothing else gets a long array into registers. An array that such loops
//! only fill, with constants, becomes a [table](super::table).

use std::collections::{BTreeMap, BTreeSet};

use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::limits::{Limits, REGISTER_BYTES};
use super::remarks::Subject;
use crate::Diagnostic;
use crate::analysis::cfg::Cfg;
use crate::analysis::private::{self, AccessKind, PrivateArray};

/// A function's unrolled loops may have about this many instructions, which its cache still holds.
const MAX_UNROLLED_INSTS: u64 = 4096;

/// What takes more values than this to compute is no simple function of counters.
const MAX_FORMULA_VALUES: usize = 1024;

const HINTS: &str = "llvm.loop";
const UNROLL: &str = "llvm.loop.unroll.";

/// Marks the loops. Returns a remark for each array for which it marked any.
pub(super) fn mark_loops(function: Function, limits: &Limits) -> Vec<Diagnostic> {
    let mut arrays: Vec<_> = private::arrays(function).into_iter().flatten().collect();
    arrays.retain(|array| array.size <= limits.array_registers * REGISTER_BYTES);
    if arrays.is_empty() {
        return Vec::new();
    }
    let loops = Loops::of(function);
    let (mut chosen, mut remarks) = (BTreeSet::new(), Vec::new());
    for array in &arrays {
        let Some(needed) = loops.needed_for_values(array).or_else(|| loops.needed_for_table(array))
        else {
            continue;
        };
        if loops.unrolled_size(&(&chosen | &needed)) <= MAX_UNROLLED_INSTS {
            let marked = needed.iter().filter(|&&header| loops.mark(header)).count();
            remarks
                .extend((marked > 0).then(|| Subject::of(array, limits.vocabulary()).unrolled()));
            chosen.extend(needed);
        }
    }
    remarks
}

struct Loops<'m> {
    cfg: Cfg<'m>,
    /// By their headers, the loops whose iterations depend only on constants and on outer counters.
    counted: BTreeMap<usize, Counted>,
}

struct Counted {
    /// An estimate.
    iterations: u64,
    /// The loop itself, and those on whose counters its iterations depend.
    needs: BTreeSet<usize>,
}

/// What some values are computed from.
#[derive(Default)]
struct Formula {
    /// The headers of the loops whose counters it uses.
    headers: BTreeSet<usize>,
    largest_constant: u64,
}

impl<'m> Loops<'m> {
    fn of(function: Function<'m>) -> Self {
        let mut loops = Loops { cfg: Cfg::of(function), counted: BTreeMap::new() };
        let mut exits = BTreeMap::<usize, Vec<Value>>::new();
        for (header, exit) in loops.cfg.loop_exits() {
            exits.entry(header).or_default().push(exit.operand(0));
        }
        // Outer loops come first.
        for (header, conditions) in exits {
            let counted = loops.count(header, conditions);
            loops.counted.extend(counted.map(|counted| (header, counted)));
        }
        loops
    }

    fn count(&self, header: usize, conditions: Vec<Value<'m>>) -> Option<Counted> {
        let Formula { mut headers, largest_constant } = self.formula(conditions)?;
        let is_forbidden = self.hints(header).any(|it| it == "disable" || it == "count");
        if is_forbidden || !headers.remove(&header) {
            return None;
        }
        let mut needs = self.with_their_needs(&headers)?;
        // A loop up to an outer counter has half the iterations of that one's, on average.
        let iterations = match headers.iter().map(|outer| self.counted[outer].iterations).max() {
            Some(outer) => outer.max(largest_constant).div_ceil(2),
            None => largest_constant.max(1),
        };
        needs.insert(header);
        Some(Counted { iterations, needs })
    }

    /// The loops to unroll for all of an array's indices to be constants, if that can be done.
    fn needed_for_values(&self, array: &PrivateArray<'m>) -> Option<BTreeSet<usize>> {
        let variable = array.accesses.iter().filter(|it| it.offset.constant().is_none());
        let formula = self.formula(variable.map(|access| access.pointer()).collect())?;
        let has_fixed_lengths = array.accesses.iter().all(|it| it.length.constant().is_some());
        self.with_their_needs(&formula.headers).filter(|_| has_fixed_lengths)
    }

    /// The same for all that is stored to be constants, at constant indices.
    fn needed_for_table(&self, array: &PrivateArray<'m>) -> Option<BTreeSet<usize>> {
        let mut operands = Vec::new();
        for write in array.accesses.iter().filter(|access| access.writes()) {
            operands.extend((write.kind == AccessKind::Store).then(|| write.inst.operands())?);
        }
        self.with_their_needs(&self.formula(operands)?.headers)
    }

    fn with_their_needs(&self, headers: &BTreeSet<usize>) -> Option<BTreeSet<usize>> {
        headers
            .iter()
            .try_fold(BTreeSet::new(), |all, it| Some(&all | &self.counted.get(it)?.needs))
    }

    /// `None` if anything but constants, allocas and loop counters goes into the values.
    fn formula(&self, mut pending: Vec<Value<'m>>) -> Option<Formula> {
        use Opcode::*;
        let (mut formula, mut seen) = (Formula::default(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if let Some(constant) = value.as_int() {
                formula.largest_constant = formula.largest_constant.max(constant.unsigned_abs());
                continue;
            }
            let inst = value.as_inst().filter(|_| seen.len() < MAX_FORMULA_VALUES)?;
            match inst.opcode() {
                _ if !seen.insert(inst) => continue,
                Alloca => continue,
                Phi => {
                    let block = self.cfg.number(inst.block());
                    formula.headers.insert(block.filter(|&it| self.cfg.loop_of[it] == Some(it))?);
                }
                Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or
                | Xor => {}
                Trunc | ZExt | SExt | ICmp | Select | GetElementPtr | AddrSpaceCast => {}
                _ => return None,
            }
            pending.extend(inst.operands());
        }
        Some(formula)
    }

    fn unrolled_size(&self, headers: &BTreeSet<usize>) -> u64 {
        let size = |block: usize| {
            let around = self.cfg.loops_around(block).filter(|header| headers.contains(header));
            let copies = around.map(|it| self.counted[&it].iterations).reduce(u64::saturating_mul);
            copies.unwrap_or(0).saturating_mul(self.cfg.blocks[block].insts().len() as u64)
        };
        (0..self.cfg.blocks.len()).map(size).fold(0, u64::saturating_add)
    }

    /// Returns whether the loop had no such mark yet.
    fn mark(&self, header: usize) -> bool {
        let module = self.cfg.blocks[header].terminator().module();
        let is_new = self.hints(header).next().is_none();
        if is_new {
            let full = module.metadata_node(&[module.metadata_text(&format!("{UNROLL}full"))]);
            let hints = module.loop_hints(full);
            self.latches(header).for_each(|latch| latch.set_metadata(HINTS, Some(hints)));
        }
        is_new
    }

    /// The last words of a loop's hints on unrolling, such as `disable`.
    fn hints(&self, header: usize) -> impl Iterator<Item = String> {
        let lists = self.latches(header).filter_map(|latch| latch.metadata(HINTS));
        let hints = lists.flat_map(|list| list.operands()).flatten();
        hints.filter_map(|hint| Some(hint.operand(0)?.as_text()?.strip_prefix(UNROLL)?.to_owned()))
    }

    fn latches(&self, header: usize) -> impl Iterator<Item = Inst<'m>> {
        self.cfg.latches(header).map(|latch| self.cfg.blocks[latch].terminator())
    }
}
