//! Estimates the cycles that a region takes for one work-item.
//!
//! A loop's round takes as long as the slower of two things: issuing its instructions, and the longest
//! chain from one round to the next. Wider tiles share uniform work and overlap chains, until their
//! values no longer fit the registers. The figures are those of a core that issues two vector
//! operations in a cycle; only their ratios matter.

use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Inst, Metadata, Opcode, Type, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Simd;
use crate::analysis::{Divergence, Order, Shape};
use crate::tile::Tile;
use crate::vectorise::{Access, is_merged, is_serial};

/// The rounds that a loop is taken to run.
const ROUNDS: f64 = 12.0;
/// An edge that is taken once in this many times is not counted.
const RARE_ODDS: u64 = 1000;
const MAX_WEIGHTED_DEPTH: usize = 3;
const SCALAR_OPERATION: f64 = 0.3;
const VECTOR_OPERATION: f64 = 0.45;
/// Moving one lane between a vector and memory of its own.
const SCATTERED_LANE: f64 = 1.1;
/// From a vector of indices, through scalar registers, to a vector of values.
const GATHER_LATENCY: f64 = 20.0;
/// A locked instruction.
const ATOMIC: f64 = 8.0;
const SERIAL_LANE: f64 = 3.0;
const MASKED_STORE: f64 = 2.0;
const SPILL: f64 = 1.0;
/// What scalar code loses to mispredicting a branch that work-items disagree on.
const MISPREDICTION: f64 = 1.0;
/// The control and the tests that each tile costs.
const TILE_OVERHEAD: f64 = 4.0;
/// The [`unevenness`] of a loop that computes when to stop, on which neighbours tend to agree.
const UNEVEN_ROUNDS: f64 = 1.1;
/// That of a loop whose bounds come from memory, such as the rows of a sparse matrix.
const UNEVEN_LISTS: f64 = 1.35;
/// What each doubling of the code must gain to be worth compiling.
const SIZE_PENALTY: f64 = 1.06;
/// The instructions that a core overlaps by itself.
const WINDOW: f64 = 100.0;

/// `divergence` tells which branches work-items disagree on.
pub(super) fn scalar(divergence: &Divergence) -> f64 {
    let issue = |block: usize, inst: Inst| {
        let share = if is_conditional(divergence, block) { 0.6 } else { 1.0 };
        let mispredicts = inst.opcode() == Opcode::Br && divergence.diverges_at(block);
        share * (scalar_issue(inst) + if mispredicts { MISPREDICTION } else { 0.0 })
    };
    let round =
        |_, insts: &[Inst], issue: f64| issue.max(chain(insts, insts.len() as f64, latency));
    2.0 * SCALAR_OPERATION + total(divergence, issue, round)
}

pub(super) fn vector<'m>(divergence: &Divergence<'_, 'm>, tile: Tile, simd: Simd) -> f64 {
    let model = VectorModel { divergence, tile, simd };
    let doublings = f64::from(tile.lanes().div_ceil(simd.lanes()).ilog2());
    let round = |header: Option<usize>, insts: &[Inst<'m>], issue: f64| {
        let spills = (model.pressure(insts) - f64::from(simd.registers)).max(0.0);
        let waste = header
            .map_or(1.0, |header| unevenness(divergence, header))
            .powi(tile.lanes().ilog2() as i32);
        waste
            * (issue + SPILL * spills)
                .max(chain(insts, issue / VECTOR_OPERATION, |inst| model.latency(inst)))
    };
    let cost = TILE_OVERHEAD + total(divergence, |block, inst| model.issue(block, inst), round);
    cost * SIZE_PENALTY.powf(doublings) / f64::from(tile.lanes())
}

/// Sums over the loops, each with the instructions that lie in it and in none further in.
fn total<'m>(
    divergence: &Divergence<'_, 'm>,
    issue: impl Fn(usize, Inst<'m>) -> f64,
    round: impl Fn(Option<usize>, &[Inst<'m>], f64) -> f64,
) -> f64 {
    let order = divergence.order;
    let mut bodies: std::collections::BTreeMap<_, (Vec<_>, f64)> = Default::default();
    let is_rare = rare_blocks(order);
    for (at, block) in order.blocks.iter().enumerate().filter(|&(at, _)| !is_rare[at]) {
        let (insts, sum) = bodies.entry(order.loops[at].first().copied()).or_default();
        for inst in block.insts() {
            *sum += issue(at, inst);
            insts.push(inst);
        }
    }
    let weight = |header: Option<usize>| {
        ROUNDS.powi(header.map_or(0, |at| order.loops[at].len().min(MAX_WEIGHTED_DEPTH)) as i32)
    };
    bodies
        .into_iter()
        .map(|(header, (insts, sum))| weight(header) * round(header, &insts, sum))
        .sum()
}

/// The blocks that are reached only through branches marked as unlikely.
fn rare_blocks(order: &Order) -> Vec<bool> {
    let mut is_rare = vec![true; order.blocks.len()];
    is_rare[0] = false;
    for (at, block) in order.blocks.iter().enumerate() {
        let profile =
            block.terminator().metadata("prof").map(Metadata::operands).unwrap_or_default();
        let weights: Vec<_> =
            profile.into_iter().filter_map(|weight| weight?.as_constant()?.as_uint()).collect();
        for (edge, &target) in order.successors[at].iter().enumerate() {
            let is_unlikely =
                weights.get(edge).is_some_and(|weight| weight * RARE_ODDS < weights.iter().sum());
            is_rare[target] &= is_rare[at] || (is_unlikely && !order.exits_loop(at));
        }
    }
    is_rare
}

/// Whether the block is under a divergent branch within its own loop.
fn is_conditional(divergence: &Divergence, block: usize) -> bool {
    let header = divergence.order.loops[block].first().copied().unwrap_or(0);
    !divergence.waiting[block].is_subset(&divergence.waiting[header])
}

/// The cycles that dependences force on one round of `insts`, which become this many `operations`.
fn chain<'m>(insts: &[Inst<'m>], operations: f64, latency: impl Fn(Inst<'m>) -> f64) -> f64 {
    // Plays rounds on a core of unlimited width. Each ends later than the last by the carried chain.
    let mut ready: FxHashMap<Value, f64> = FxHashMap::default();
    let [first, second, third] = [(); 3].map(|()| {
        let mut end = 0.0f64;
        for &inst in insts {
            let start = inst
                .operands()
                .filter_map(|operand| ready.get(&operand))
                .fold(0.0, |a: f64, &b| a.max(b));
            ready.insert(inst.value(), start + latency(inst));
            end = end.max(start + latency(inst));
        }
        end
    });
    (third - second).max(first * (operations / WINDOW).min(1.0))
}

/// How much longer a loop runs for each doubling of the lanes, since all wait for the slowest.
fn unevenness(divergence: &Divergence, header: usize) -> f64 {
    let order = divergence.order;
    let is_exit =
        |&block: &usize| order.loops[block].first() == Some(&header) && order.exits_loop(block);
    let exits =
        (header..order.blocks.len()).filter(is_exit).filter(|&block| divergence.diverges_at(block));
    let mut stack: Vec<_> =
        exits.flat_map(|block| order.blocks[block].terminator().operand(0).operands()).collect();
    let (mut seen, mut worst) = (FxHashSet::default(), 1.0);
    while let Some(value) = stack.pop() {
        if divergence.shape(value) != Shape::Varying || !seen.insert(value) {
            continue;
        }
        if value.operation() == Some(Opcode::Load) && value.ty().int_bits().is_some() {
            return UNEVEN_LISTS;
        }
        worst = UNEVEN_ROUNDS;
        stack.extend(value.operands());
    }
    worst
}

fn is_slow(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::FDiv)
        || inst.intrinsic_name().is_some_and(|name| name == "llvm.sqrt")
}

fn is_free(inst: Inst) -> bool {
    use Opcode::*;
    matches!(
        inst.opcode(),
        Phi | Freeze | BitCast | AddrSpaceCast | Ret | ExtractValue | InsertValue
    ) || matches!(inst.opcode(), ExtractElement | InsertElement | ShuffleVector)
}

fn latency(inst: Inst) -> f64 {
    match inst.opcode() {
        _ if is_free(inst) => 0.0,
        _ if is_slow(inst) || inst.opcode().is_division() => 12.0,
        Opcode::Load => 5.0,
        Opcode::Mul => 3.0,
        Opcode::Select | Opcode::FNeg => 1.0,
        _ if inst.ty().lanes().0.kind() == TypeKind::Float => 3.5,
        _ => 1.0,
    }
}

fn scalar_issue(inst: Inst) -> f64 {
    match inst.opcode() {
        _ if is_free(inst) => 0.0,
        Opcode::GetElementPtr | Opcode::SExt | Opcode::ZExt | Opcode::Trunc => {
            SCALAR_OPERATION / 3.0
        }
        _ if is_slow(inst) => 4.0,
        opcode if opcode.is_division() => 5.0,
        Opcode::Call if inst.intrinsic_name().is_none() => 20.0,
        Opcode::AtomicRMW if inst.operand(0).ty().address_space() != Some(LOCAL) => ATOMIC,
        Opcode::Load | Opcode::Store | Opcode::AtomicRMW => 0.5,
        _ if inst.ty().lanes().0.kind() == TypeKind::Float => VECTOR_OPERATION,
        _ => SCALAR_OPERATION,
    }
}

struct VectorModel<'a, 'm> {
    divergence: &'a Divergence<'a, 'm>,
    tile: Tile,
    simd: Simd,
}

impl<'m> VectorModel<'_, 'm> {
    /// The registers that a type fills for `lanes` work-items. Masks are as wide as a word.
    fn registers(&self, ty: Type, lanes: u32) -> f64 {
        let bits = if ty.is_void() { 0 } else { ty.bits().max(32) };
        (bits * u64::from(lanes)).div_ceil(self.simd.bits.into()) as f64
    }

    fn latency(&self, inst: Inst<'m>) -> f64 {
        let is_gather = inst.opcode() == Opcode::Load
            && self.divergence.shape(inst.operand(0)) == Shape::Varying;
        if is_gather { GATHER_LATENCY } else { latency(inst) }
    }

    fn issue(&self, block: usize, inst: Inst<'m>) -> f64 {
        let (shape, lanes) = (self.divergence.shape(inst.value()), self.tile.lanes());
        let operations = |ty| VECTOR_OPERATION * self.registers(ty, lanes);
        if inst.opcode() == Opcode::Br {
            let masks = if self.divergence.diverges_at(block) {
                3.0 * operations(inst.operand(0).ty())
            } else {
                0.0
            };
            return SCALAR_OPERATION + masks;
        }
        if is_merged(inst, self.divergence) {
            return scalar_issue(inst) + 4.0 * VECTOR_OPERATION + 2.0 * operations(inst.ty());
        }
        if is_serial(inst, self.divergence) {
            return f64::from(lanes) * (SERIAL_LANE + scalar_issue(inst));
        }
        let test = if self.divergence.check(inst).is_some() {
            2.0 * SCALAR_OPERATION * f64::from(self.tile.rows)
        } else {
            0.0
        };
        test + match shape {
            Shape::Linear(linear) if inst.opcode() != Opcode::Store || shape.is_uniform() => {
                scalar_issue(inst) * f64::from(if linear.per_row { self.tile.rows } else { 1 })
            }
            _ if inst.address().is_some() => self.access(block, inst),
            _ if inst.opcode() == Opcode::Phi && self.divergence.is_awaited[block] => {
                operations(inst.ty())
            }
            _ if is_free(inst) || inst.opcode() == Opcode::GetElementPtr => 0.0,
            _ if is_slow(inst) => scalar_issue(inst) * self.registers(inst.ty(), lanes),
            _ if inst.opcode().is_division() => 10.0 * operations(inst.ty()),
            _ => operations(inst.ty()),
        }
    }

    fn access(&self, block: usize, inst: Inst<'m>) -> f64 {
        let address = inst.address().expect("this is a load or store");
        let (shape, ty) = (self.divergence.shape(address), inst.accessed_type());
        let is_masked = !self.divergence.is_converged(block);
        let is_shared = !is_masked
            && inst.opcode() == Opcode::Load
            && shape.linear().is_some_and(|linear| !linear.per_row);
        let lanes = if is_shared { self.tile.columns } else { self.tile.lanes() };
        let whole = VECTOR_OPERATION * self.registers(ty, lanes);
        let masking = match inst.opcode() {
            _ if !is_masked => 0.0,
            Opcode::Store if address.ty().address_space() != Some(LOCAL) => MASKED_STORE * whole,
            _ => whole,
        };
        let shuffles = if ty.is_scalar() { 0.0 } else { 2.0 * whole };
        masking
            + shuffles
            + match Access::of(inst, shape) {
                Access::Single => 1.0,
                Access::Row(1) => whole,
                Access::Row(step) => {
                    2.0 * whole * step.unsigned_abs() as f64 / f64::from(ty.lanes().1)
                }
                Access::Scattered if shape.exact().is_some() && !is_masked => {
                    0.7 * SCATTERED_LANE * f64::from(lanes)
                }
                Access::Scattered if is_masked => 1.5 * SCATTERED_LANE * f64::from(lanes),
                Access::Scattered => SCATTERED_LANE * f64::from(lanes),
            }
    }

    /// The most vector registers in use at once. What comes from outside can be read from memory.
    fn pressure(&self, insts: &[Inst<'m>]) -> f64 {
        let size = |value: Value<'m>| match self.divergence.shape(value) {
            Shape::Varying if value.ty().address_space().is_none() => {
                self.registers(value.ty(), self.tile.lanes())
            }
            _ => 0.0,
        };
        let inside: FxHashSet<_> = insts.iter().map(|inst| inst.value()).collect();
        let is_carried =
            |inst: &&Inst| inst.opcode() == Opcode::Phi && inst.block() == insts[0].block();
        let mut live: FxHashSet<_> =
            insts.iter().filter(is_carried).flat_map(|phi| phi.operands()).collect();
        live.retain(|value| inside.contains(value));
        let mut current: f64 = live.iter().map(|&value| size(value)).sum();
        let mut most = current;
        // A load that feeds one instruction is folded into it.
        let is_folded =
            |value: Value| value.operation() == Some(Opcode::Load) && value.uses().len() == 1;
        for inst in insts.iter().rev().filter(|inst| !is_carried(inst)) {
            if live.remove(&inst.value()) {
                current -= size(inst.value());
            }
            for operand in
                inst.operands().filter(|&operand| inside.contains(&operand) && !is_folded(operand))
            {
                if live.insert(operand) {
                    current += size(operand);
                }
            }
            most = most.max(current);
        }
        most + 2.0
    }
}
