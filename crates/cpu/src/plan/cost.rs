//! Estimates the cycles that a region takes for one work-item.
//!
//! A loop's iteration takes as long as the slower of two things: issuing its instructions, and the longest
//! chain from one iteration to the next. Wider tiles share uniform work and overlap chains, until their
//! values no longer fit the registers. The prices come from the processor's [`CpuModel`].

use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Inst, IntPredicate, Metadata, Opcode, Type, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lowering::is_in_frame;
use super::{Access, Lowering, Masking, VECTORISABLE, Version, prints};
use crate::analysis::{Divergence, Linear, Order, Shape, Tile, has_own_lanes};
use crate::model::{CpuModel, Prices};

/// The iterations that a loop is taken to run.
const ITERATIONS: f64 = 12.0;
/// An edge that is taken once in this many times is not counted.
const RARE_ODDS: u64 = 1000;
/// The share of work-items for which two integers are taken to be equal.
const MATCHES: f64 = 0.25;
const MAX_WEIGHTED_DEPTH: usize = 3;
/// No vector register survives a call.
const SAVES_AT_A_CALL: f64 = 8.0;
/// The control and the tests that each tile costs.
const TILE_OVERHEAD: f64 = 4.0;
/// The [`unevenness`] of a loop that computes when to stop, on which neighbours tend to agree.
const UNEVEN_EXITS: f64 = 1.1;
/// That of a loop whose bounds come from memory, such as the rows of a sparse matrix.
const UNEVEN_LISTS: f64 = 1.35;
/// What each doubling of the code must gain to be worth compiling.
const SIZE_PENALTY: f64 = 1.06;
/// What each beyond four registers must gain besides, since such tiles more often straddle a guard.
const WIDE_PENALTY: f64 = 1.15;
/// What each doubling of a tile's length over its breadth costs where lanes wait, since far neighbours agree less.
const OBLONG_PENALTY: f64 = 1.01;

/// `version` tells which branches work-items disagree on.
pub(super) fn scalar(version: &Version) -> f64 {
    let (divergence, prices) = (&version.divergence, &version.cpu.prices);
    let issue = |block: usize, inst: Inst| {
        let share = if is_conditional(divergence, block) { 0.6 } else { 1.0 };
        let mispredicts = inst.opcode() == Opcode::Br && divergence.diverges_at(block);
        share
            * (scalar_issue(inst, prices) * own_registers(inst, version.cpu)
                + if mispredicts { prices.misprediction } else { 0.0 })
    };
    let are_few = version.tile.grid.has_few_items();
    let iteration = |header: Option<usize>, insts: &[Inst], issue: f64| match header {
        Some(at) if are_few && has_own_lanes(divergence.order.blocks[at]) => {
            2.0 * issue / f64::from(version.cpu.lanes())
        }
        _ => issue.max(chain(insts, insts.len() as f64 / prices.window, latency)),
    };
    2.0 * prices.scalar_operation + total(divergence, 1, issue, iteration)
}

pub(super) fn vector<'m>(version: &Version<'_, 'm>) -> f64 {
    let Version { ref divergence, tile, cpu, .. } = *version;
    let (model, prices) = (VectorModel { version, divergence, tile, cpu }, cpu.prices);
    let doublings = f64::from(
        tile.lanes()
            .div_ceil(cpu.lanes())
            .max(if tile.columns == 1 { tile.rows } else { 1 })
            .ilog2(),
    );
    let iteration = |header: Option<usize>, insts: &[Inst<'m>], issue: f64| {
        // Far beyond the registers, each operation loads and stores.
        let pressure = model.pressure(insts);
        let excess = (pressure - f64::from(cpu.registers)).max(0.0);
        let spills = excess.max(issue * excess / pressure);
        let uneven = header.map_or(1.0, |header| unevenness(divergence, header));
        let oblong =
            if uneven > 1.0 { tile.columns.ilog2().abs_diff(tile.rows.ilog2()) } else { 0 };
        let waste = uneven.powi(tile.lanes().ilog2() as i32) * OBLONG_PENALTY.powi(oblong as i32);
        let windows = issue / prices.vector_operation / prices.window;
        waste
            * (issue + prices.spill * spills).max(chain(insts, windows, |inst| model.latency(inst)))
    };
    let cost = TILE_OVERHEAD
        + total(divergence, tile.lanes(), |block, inst| model.issue(block, inst), iteration);
    cost * SIZE_PENALTY.powf(doublings) * WIDE_PENALTY.powf((doublings - 2.0).max(0.0))
        / f64::from(tile.lanes())
}

/// Sums over the loops, each with the instructions that lie in it and in none further in.
fn total<'m>(
    divergence: &Divergence<'_, 'm>,
    lanes: u32,
    issue: impl Fn(usize, Inst<'m>) -> f64,
    iteration: impl Fn(Option<usize>, &[Inst<'m>], f64) -> f64,
) -> f64 {
    let order = divergence.order;
    let mut bodies: std::collections::BTreeMap<_, (Vec<_>, f64)> = Default::default();
    let (is_rare, shares) = (rare_blocks(order), shares_of_items(divergence));
    for (at, block) in order.blocks.iter().enumerate().filter(|&(at, _)| !is_rare[at]) {
        let (insts, sum) = bodies.entry(order.loops[at].first().copied()).or_default();
        for inst in block.insts() {
            *sum += issue(at, inst) * (shares[at] * f64::from(lanes)).min(1.0);
            insts.push(inst);
        }
    }
    let weight = |header: Option<usize>| {
        ITERATIONS.powi(header.map_or(0, |at| order.loops[at].len().min(MAX_WEIGHTED_DEPTH)) as i32)
    };
    bodies
        .into_iter()
        .map(|(header, (insts, sum))| weight(header) * iteration(header, &insts, sum))
        .sum()
}

/// The blocks that print, and those that are reached only through them or through branches marked as unlikely.
fn rare_blocks(order: &Order) -> Vec<bool> {
    let mut is_rare = vec![true; order.blocks.len()];
    is_rare[0] = false;
    for (at, block) in order.blocks.iter().enumerate() {
        is_rare[at] |= block.insts().into_iter().any(prints);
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

/// For each block, the share of work-items that pass the tests for equality before it, as a search does for a match.
fn shares_of_items(divergence: &Divergence) -> Vec<f64> {
    let order = divergence.order;
    let mut shares = vec![0.0f64; order.blocks.len()];
    shares[0] = 1.0;
    for (at, block) in order.blocks.iter().enumerate() {
        let test = block
            .terminator()
            .condition()
            .filter(|_| divergence.diverges_at(at) && !order.exits_loop(at));
        for (edge, &target) in order.successors[at].iter().enumerate() {
            let is_match = test.is_some_and(|test| implies_equality(test, edge == 0));
            shares[target] = shares[target].max(shares[at] * if is_match { MATCHES } else { 1.0 });
        }
    }
    shares
}

fn implies_equality(test: Value, outcome: bool) -> bool {
    test.as_inst().is_some_and(|test| match test.opcode() {
        Opcode::ICmp => {
            test.predicate() == if outcome { IntPredicate::Eq } else { IntPredicate::Ne }
        }
        Opcode::And => outcome && implies_equality(test.operand(0), true),
        Opcode::Select => {
            outcome && test.operand(2).is_zero() && implies_equality(test.operand(0), true)
        }
        _ => false,
    })
}

/// Whether the block is under a divergent branch within its own loop.
fn is_conditional(divergence: &Divergence, block: usize) -> bool {
    let header = divergence.order.loops[block].first().copied().unwrap_or(0);
    !divergence.waiting[block].is_subset(&divergence.waiting[header])
}

/// The cycles that dependences force on one iteration of `insts`, which fill this many of the core's `windows`.
fn chain<'m>(insts: &[Inst<'m>], windows: f64, latency: impl Fn(Inst<'m>) -> f64) -> f64 {
    // Plays iterations on a core of unlimited width. Each ends later than the last by the carried chain.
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
    (third - second).max(first * windows.min(1.0))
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
        worst = UNEVEN_EXITS;
        stack.extend(value.operands());
    }
    worst
}

/// The registers that an instruction works on for one work-item.
fn own_registers(inst: Inst, cpu: CpuModel) -> f64 {
    let ty = if inst.address().is_some() { inst.accessed_type() } else { inst.ty() };
    if ty.lanes().1 > 1 { ty.bits().div_ceil(cpu.bits.into()) as f64 } else { 1.0 }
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
        _ if inst.ty().scalar().kind() == TypeKind::Float => 3.5,
        _ if inst.ty().lanes().1 > 1 => 2.0,
        _ => 1.0,
    }
}

/// The instructions that a call of a function with vector variants is taken to run: half of all.
fn callee_insts(call: Inst) -> Option<f64> {
    Some(call.callee()?.attributes().text(VECTORISABLE)?.parse::<f64>().ok()? / 2.0)
}

fn scalar_issue(inst: Inst, prices: &Prices) -> f64 {
    match inst.opcode() {
        _ if is_free(inst) => 0.0,
        Opcode::GetElementPtr | Opcode::SExt | Opcode::ZExt | Opcode::Trunc => {
            prices.scalar_operation / 3.0
        }
        _ if is_slow(inst) => 4.0,
        opcode if opcode.is_division() => 5.0,
        Opcode::Call if inst.intrinsic_name().is_none() => {
            callee_insts(inst).map_or(20.0, |insts| insts * prices.vector_operation)
        }
        Opcode::AtomicRMW if inst.operand(0).ty().address_space() != Some(LOCAL) => prices.atomic,
        Opcode::Load | Opcode::Store | Opcode::AtomicRMW => 0.5,
        _ if inst.ty().scalar().kind() == TypeKind::Float || inst.ty().lanes().1 > 1 => {
            prices.vector_operation
        }
        _ => prices.scalar_operation,
    }
}

struct VectorModel<'a, 'm> {
    version: &'a Version<'a, 'm>,
    divergence: &'a Divergence<'a, 'm>,
    tile: Tile,
    cpu: CpuModel,
}

impl<'m> VectorModel<'_, 'm> {
    /// The registers that a type fills for `lanes` work-items. Masks are as wide as a word.
    fn registers(&self, ty: Type, lanes: u32) -> f64 {
        let (scalar, parts) = ty.lanes();
        let bits = if ty.is_void() { 0 } else { scalar.bits().max(32) };
        ((bits * u64::from(lanes)).div_ceil(self.cpu.bits.into()) * u64::from(parts)) as f64
    }

    fn latency(&self, inst: Inst<'m>) -> f64 {
        let is_gather = inst.opcode() == Opcode::Load
            && self.divergence.shape(inst.operand(0)) == Shape::Varying;
        if is_gather { self.cpu.prices.gather_latency } else { latency(inst) }
    }

    fn operations(&self, ty: Type, lanes: u32) -> f64 {
        self.cpu.prices.vector_operation * self.registers(ty, lanes)
    }

    fn issue(&self, block: usize, inst: Inst<'m>) -> f64 {
        let (prices, Tile { rows, .. }, lanes) = (&self.cpu.prices, self.tile, self.tile.lanes());
        let (once, widened) = (scalar_issue(inst, prices), self.operations(inst.ty(), lanes));
        let per_row = |linear: Linear| {
            once * own_registers(inst, self.cpu) * f64::from(if linear.per_row { rows } else { 1 })
        };
        match self.version.lowering(inst) {
            Lowering::Control => match (inst.opcode(), self.divergence.shape(inst.value())) {
                (Opcode::Br, _) if self.divergence.diverges_at(block) => {
                    once + 3.0 * self.operations(inst.operand(0).ty(), lanes)
                }
                (Opcode::Phi, Shape::Varying) if self.divergence.is_awaited[block] => widened,
                _ => once,
            },
            Lowering::Scalar(linear) => {
                let tests = self.divergence.check(inst).map_or(0, |_| 2 * rows);
                per_row(linear) + prices.scalar_operation * f64::from(tests)
            }
            Lowering::Widen if is_free(inst) || inst.opcode() == Opcode::GetElementPtr => 0.0,
            Lowering::Widen if is_slow(inst) => once * self.registers(inst.ty(), lanes),
            Lowering::Widen if inst.opcode().is_division() => 10.0 * widened,
            Lowering::Widen | Lowering::CrossLane(_) => widened,
            Lowering::Memory(access, masking) => self.access(inst, access, masking),
            Lowering::MergedAtomic(_) => once + 4.0 * prices.vector_operation + 2.0 * widened,
            Lowering::VectorCall => {
                once * self.registers(inst.ty(), lanes) + SAVES_AT_A_CALL * prices.spill
            }
            Lowering::LaneByLane => f64::from(lanes) * (prices.serial_lane + once),
        }
    }

    fn access(&self, inst: Inst<'m>, access: Access, masking: Masking) -> f64 {
        let (prices, ty) = (&self.cpu.prices, inst.accessed_type());
        let shape = self.divergence.shape(inst.address().expect("this is a load or store"));
        let (is_load, is_masked) = (inst.opcode() == Opcode::Load, masking != Masking::Unmasked);
        let is_shared = !is_masked && is_load && shape.linear().is_some_and(|it| !it.per_row);
        let lanes = if is_shared { self.tile.columns } else { self.tile.lanes() };
        let (whole, scattered) =
            (self.operations(ty, lanes), prices.scattered_lane * f64::from(lanes));
        let shuffles = match ty.lanes().1 {
            1 => 0.0,
            2..=4 => 2.0 * whole,
            // The code generator builds each part from all the registers.
            count => f64::from(count) * whole,
        };
        let mask = match masking {
            Masking::Unmasked => 0.0,
            Masking::Native | Masking::Test if !is_load => prices.masked_store * whole,
            Masking::Repeat | Masking::Blend | Masking::Native | Masking::Test => whole,
        };
        match access {
            Access::Uniform if self.divergence.shape(inst.value()).is_uniform() => {
                scalar_issue(inst, prices)
            }
            Access::Uniform => mask + shuffles + 1.0,
            Access::Strided(1) if is_in_frame(inst) => mask + whole,
            Access::Strided(1) => mask + prices.global_row * self.registers(ty, lanes),
            Access::Strided(step) => {
                mask + shuffles + 2.0 * whole * step.unsigned_abs() as f64 / f64::from(ty.lanes().1)
            }
            Access::Selected(array) => {
                whole * f64::from(array.elements) * if is_load { 2.0 } else { 3.0 }
            }
            Access::Clustered => mask + 6.0 * whole + 0.2 * scattered,
            Access::Scattered if is_masked => mask + shuffles + 1.5 * scattered,
            Access::Scattered if shape.exact().is_some() => shuffles + 0.7 * scattered,
            Access::Scattered => shuffles + scattered,
        }
    }

    /// The most vector registers in use at once. What comes from outside can be read from memory.
    fn pressure(&self, insts: &[Inst<'m>]) -> f64 {
        let size = |value: Value<'m>| match self.divergence.shape(value) {
            Shape::Varying if value.ty().address_space().is_none() => {
                self.registers(value.ty(), self.tile.lanes())
            }
            Shape::Linear(linear) if linear.per_row && value.ty().lanes().1 > 1 => {
                f64::from(self.tile.rows) * value.ty().bits().div_ceil(self.cpu.bits.into()) as f64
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
