//! The costs on NVIDIA's GPUs, in cycles of a multiprocessor for each warp.
//!
//! Local memory is interleaved by lane and cached in L1, so it is cheap while the threads of a warp
//! use one index and L1 holds the arrays. Shared memory is the same storage, but serves any indices
//! in one pass and never misses. Registers cannot be indexed at all, except by selects.
//!
//! Shared memory costs warps only where L1 could not have held their arrays either. So unlike on
//! AMD, a loss of occupancy can pay: it is set against the latency that those warps would hide.
//!
//! The constants are round figures for recent processors, and have not been tuned on hardware.

use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::divergence::{base, differing, is_alloca};
use super::{Costs, FEW_ROWS, Layout, Limits, Loss, Obstacle, PrivateArray, Slices, weight};
use crate::analysis::cfg::Cfg;
use crate::analysis::local::{CONSTANT_SPACE, LOCAL_SPACE};
use crate::analysis::private::Access;
use crate::promote_alloca::lds::BANK_BYTES;
use crate::promote_alloca::pressure;

/// A comparison or a select. One pass through L1 or shared memory takes a whole cycle.
const SELECT_CYCLES: f64 = 0.5;

/// Writing a word of each thread through to L2.
const STORE_CYCLES: u64 = 4;

/// Moving one where the arrays outgrow L1, and often L2 as well.
const MISS_CYCLES: u64 = 8;

/// The threads of a warp are taken to hit at most this many lines, since some of them agree.
const MAX_LINES: u64 = 16;

/// How long a warp waits for each load from global memory, given that a few are in flight at once.
const LOAD_LATENCY: f64 = 128.0;

/// How long it waits for any other instruction, and the warps that hide this in full.
const ARITHMETIC_LATENCY: f64 = 4.0;
const WARPS_FOR_ARITHMETIC: u64 = 16;

/// No gain is worth going below two warps for each scheduler, unless the kernel says so.
const FEWEST_WARPS: u64 = 8;

pub(super) struct Cycles<'m> {
    limits: Limits,
    cfg: Cfg<'m>,
    differing: FxHashSet<Value<'m>>,
    registers: u64,
    /// How many instructions run, by their weights.
    instructions: f64,
    /// How many of those are loads that probably leave the multiprocessor.
    far_loads: f64,
}

impl<'m> Cycles<'m> {
    pub fn of(function: Function<'m>, limits: Limits) -> Self {
        let (cfg, insts) = (Cfg::of(function), function.insts());
        let differing = differing(function, &cfg);
        let runs = |inst: &Inst<'m>| weight(&cfg, *inst) as f64;
        // What all threads load from one address is soon cached.
        let is_far = |inst: &&Inst<'m>| {
            inst.opcode() == Opcode::Load
                && differing.contains(&inst.operand(0))
                && !is_on_chip(base(inst.operand(0)))
        };
        let instructions = insts.iter().map(runs).sum();
        let far_loads = insts.iter().filter(is_far).map(runs).sum();
        let registers = pressure::estimate(function).min(limits.max_registers);
        Cycles { limits, cfg, differing, registers, instructions, far_loads }
    }

    /// `overflows` says that L1 cannot hold the arrays of all resident warps.
    fn in_local_memory(&self, array: &PrivateArray<'m>, overflows: bool) -> f64 {
        self.total(array, BANK_BYTES, |access| {
            let least = match (overflows, access.writes()) {
                (true, _) => MISS_CYCLES,
                (false, true) => STORE_CYCLES,
                (false, false) => 1,
            };
            self.lines(array, access).max(least) as f64
        })
    }

    fn in_shared_memory(&self, array: &PrivateArray<'m>, word: u64) -> f64 {
        self.total(array, word, |access| match word.checked_div(BANK_BYTES) {
            // Neighbours share a bank, and take turns if they want different rows.
            Some(0) | None => self.lines(array, access).min(BANK_BYTES / word) as f64,
            Some(banks) => banks as f64,
        })
    }

    /// A read takes a select for each row, and a write a comparison too.
    fn in_registers(&self, array: &PrivateArray<'m>, layout: &Layout<'m>) -> f64 {
        self.total(array, BANK_BYTES, |access| match access.offset.constant() {
            Some(_) => 0.0,
            None => SELECT_CYCLES * (layout.rows << u32::from(access.writes())) as f64,
        })
    }

    /// Sums a price for each word that is accessed.
    fn total(
        &self,
        array: &PrivateArray<'m>,
        word: u64,
        price: impl Fn(&Access<'m>) -> f64,
    ) -> f64 {
        let cycles = |access: &Access<'m>| {
            let bytes = access.length.constant().map_or(array.size / 2, i64::unsigned_abs);
            weight(&self.cfg, access.inst) as f64 * bytes.div_ceil(word) as f64 * price(access)
        };
        array.accesses.iter().map(cycles).sum()
    }

    /// The lines of local memory that a warp touches for one word of an access.
    fn lines(&self, array: &PrivateArray<'m>, access: &Access<'m>) -> u64 {
        if access.offset.constant().is_some() || !self.differing.contains(&access.pointer()) {
            return 1;
        }
        (array.size / access.offset.modulus.max(BANK_BYTES)).clamp(1, MAX_LINES)
    }

    /// Judges a move that saves `gain` cycles, by the registers and shared memory without and with it.
    fn trade(
        &self,
        gain: f64,
        registers: [u64; 2],
        shared_bytes: [u64; 2],
    ) -> Result<Option<Loss>, Obstacle> {
        let Limits { processor, group_size, bounds, .. } = self.limits;
        let [before, after] =
            [0, 1].map(|at| processor.residency(group_size, registers[at], shared_bytes[at]));
        let loss = Loss { before: before.warps(), after: after.warps() };
        match bounds.min_blocks {
            _ if loss.after >= loss.before => Ok(None),
            Some(wanted) if after.blocks() >= wanted => Ok(Some(loss)),
            Some(wanted) => Err(Obstacle::TooFewBlocks { blocks: after.blocks(), wanted }),
            None if loss.after >= FEWEST_WARPS && gain >= self.exposed_latency(loss) => {
                Ok(Some(loss))
            }
            None => Err(Obstacle::WarpsAreWorthMore { loss, blocks: after.blocks() }),
        }
    }

    /// By Little's law, each of `n` warps takes up `1 / n` of the time that it waits.
    fn exposed_latency(&self, Loss { before, after }: Loss) -> f64 {
        let growth = |before: u64| (1.0 / after as f64 - 1.0 / before as f64).max(0.0);
        self.far_loads * LOAD_LATENCY * growth(before)
            + self.instructions * ARITHMETIC_LATENCY * growth(before.min(WARPS_FOR_ARITHMETIC))
    }
}

impl<'m> Costs<'m> for Cycles<'m> {
    fn prefers_registers(&self, array: &PrivateArray<'m>, layout: &Layout<'m>) -> bool {
        self.in_registers(array, layout) <= self.in_shared_memory(array, BANK_BYTES)
    }

    fn allow_registers(
        &self,
        array: &PrivateArray<'m>,
        layout: &Layout<'m>,
        in_use: u64,
        lds_bytes: u64,
    ) -> Result<(), Obstacle> {
        let gain = self.in_local_memory(array, false) - self.in_registers(array, layout);
        // Long chains of selects would lose by far too much if the threads turned out to agree.
        let is_safe = layout.rows <= FEW_ROWS || self.prefers_registers(array, layout);
        if gain < 0.0 || !is_safe {
            return Err(Obstacle::SelectsCostMore { rows: layout.rows });
        }
        let (needed, available) = (in_use + layout.padded_registers(), self.limits.max_registers);
        if needed > available {
            return Err(Obstacle::OverRegisterLimit { needed, available });
        }
        self.trade(gain, [in_use, needed], [lds_bytes; 2]).map(drop)
    }

    fn allow_lds(
        &self,
        array: &PrivateArray<'m>,
        slices: &Slices,
    ) -> Result<Option<Loss>, Obstacle> {
        // Whole slices would put the same element of many threads in one bank.
        let word = slices.word.ok_or(Obstacle::CannotInterleave)?;
        let cycles = self.in_shared_memory(array, word);
        if cycles > self.in_local_memory(array, false) {
            return Err(Obstacle::WordsAreTooSmall { word });
        }
        let gain = self.in_local_memory(array, true) - cycles;
        self.trade(gain, [self.registers; 2], slices.frame_bytes)
    }
}

fn is_on_chip(base: Value) -> bool {
    is_alloca(base) || matches!(base.ty().address_space(), Some(LOCAL_SPACE | CONSTANT_SPACE))
}
