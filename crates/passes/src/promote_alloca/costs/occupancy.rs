//! Judges the occupancy that a home takes, given the work that it saves against scratch.
//!
//! On AMD's GPUs no saving is worth a wave. On NVIDIA's one can be worth some warps.
//! Shared memory and L1 are one store, so arrays cost warps in shared memory only where L1 could not
//! have held them as local memory either. The work saved, taken as cycles of a multiprocessor, is
//! set against the latency that those warps would hide.
//!
//! The constants are round figures for recent processors, and have not been tuned on hardware.

use lanefold_ir::space;
use lanefold_llvm::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::{AccessProfile, Frequencies};
use crate::analysis::address::{is_alloca, object};
use crate::decision::{Loss, Obstacle};
use crate::promote_alloca::lds::Slices;
use crate::promote_alloca::limits::{GpuAbi, Limits};
use crate::promote_alloca::pressure;

/// How long a warp waits for each load from global memory, given that a few are in flight at once.
const LOAD_LATENCY: f64 = 128.0;

/// How long it waits for any other instruction, and the warps that hide this in full.
const ARITHMETIC_LATENCY: f64 = 4.0;
const WARPS_FOR_ARITHMETIC: u64 = 16;

/// At uniform indices local memory is coalesced, and only this much of the saving counts.
const COALESCED_SHARE: f64 = 0.5;

/// No gain is worth going below two warps for each scheduler, unless the kernel says so.
const FEWEST_WARPS: u64 = 8;

pub(in crate::promote_alloca) struct Occupancy {
    limits: Limits,
    /// This and the rest are known only for NVIDIA.
    registers: u64,
    /// How many instructions run.
    instructions: f64,
    /// How many of those are loads that probably leave the multiprocessor.
    far_loads: f64,
}

impl Occupancy {
    pub(super) fn of<'m>(
        function: Function<'m>,
        limits: Limits,
        frequencies: &Frequencies<'m>,
        divergent: &FxHashSet<Value<'m>>,
    ) -> Self {
        if limits.platform != GpuAbi::Nvidia {
            return Occupancy { limits, registers: 0, instructions: 0.0, far_loads: 0.0 };
        }
        let insts = function.insts();
        let runs = |inst: &Inst<'m>| frequencies.at(inst.block());
        // What all threads load from one address is soon cached.
        let is_far = |inst: &&Inst<'m>| {
            inst.opcode() == Opcode::Load
                && divergent.contains(&inst.operand(0))
                && !is_on_chip(object(inst.operand(0)))
        };
        let instructions = insts.iter().map(runs).sum();
        let far_loads = insts.iter().filter(is_far).map(runs).sum();
        let registers = pressure::estimate(function).min(limits.max_registers);
        Occupancy { limits, registers, instructions, far_loads }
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

    /// `registers` are the function's, without the array and with it.
    pub fn allow_registers(
        &self,
        gain: f64,
        registers: [u64; 2],
        lds_bytes: u64,
    ) -> Result<(), Obstacle> {
        let needed = registers[1];
        if self.limits.platform != GpuAbi::Nvidia {
            let available = self.limits.registers_at_full_occupancy(lds_bytes);
            return (needed <= available)
                .then_some(())
                .ok_or(Obstacle::RegistersCostWaves { needed, available });
        }
        let available = self.limits.max_registers;
        if needed > available {
            return Err(Obstacle::OverRegisterLimit { needed, available });
        }
        self.trade(gain, registers, [lds_bytes; 2]).map(drop)
    }

    /// The answer has the occupancy that is lost, if any.
    pub fn allow_lds(
        &self,
        profile: &AccessProfile,
        gain: f64,
        slices: &Slices,
    ) -> Result<Option<Loss>, Obstacle> {
        if self.limits.platform != GpuAbi::Nvidia {
            let [before, after] = slices.frame_bytes.map(|it| self.limits.waves_with_lds(it));
            let obstacle = Obstacle::LdsCostsWaves { needed: slices.item.size, before, after };
            return if after < before { Err(obstacle) } else { Ok(None) };
        }
        let gain = if profile.has_divergent_index() { gain } else { gain * COALESCED_SHARE };
        self.trade(gain, [self.registers; 2], slices.frame_bytes)
    }
}

fn is_on_chip(object: Value) -> bool {
    is_alloca(object) || matches!(object.ty().address_space(), Some(space::LOCAL | space::CONSTANT))
}
