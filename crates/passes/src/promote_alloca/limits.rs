//! What a function's attributes and its processor allow.

use lanefold_ir::names::attribute::AMD_GROUP_SIZES;
use lanefold_ir::{Arch, space};
use lanefold_llvm::{Function, Type};

use crate::analysis::launch_bounds::{LaunchBounds, number, required_size, volume};
use crate::decision::Vocabulary;
use crate::{Architecture, Processor};

pub(super) const REGISTER_BYTES: u64 = 4;

/// The registers of the widest vector that the back end can index.
const WIDEST_VECTOR: u64 = 32;

/// The most registers of one array that is spread over several vectors or scalars. A run-time
/// index costs a select for each, and beyond this that is no faster than scratch.
const LARGEST_SPREAD_ARRAY: u64 = 64;

/// Arrays get one in this many of a function's registers.
const BUDGET_SHARE: u64 = 4;

/// The registers that a callee can use without saving them in scratch.
pub(super) const CALLEE_REGISTERS: u64 = 32;

/// The largest work-group of a kernel that states no limit.
const DEFAULT_GROUP_SIZE: u64 = 1024;

/// What is assumed of an `nvptx` function that names no processor.
const DEFAULT_NVIDIA: &str = "sm_75";

/// How a kernel learns about its work-group, by the module's target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GpuAbi {
    Hsa,
    /// `amdgcn` with any other run time.
    OtherAmdgcn,
    R600,
    Nvidia,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub processor: Processor,
    pub platform: GpuAbi,
    /// The most work-items in a group.
    pub group_size: u64,
    /// The size of the group in each dimension, if only one is allowed.
    pub required_size: Option<[u64; 3]>,
    /// What it states for NVIDIA's GPUs. For AMD's, nothing.
    pub bounds: LaunchBounds,
    /// The most registers that it can have in all.
    pub max_registers: u64,
    /// The highest occupancy that the function wants.
    pub max_waves: u64,
    /// The most registers of one vector.
    pub vector_registers: u64,
    /// The most registers of one array.
    pub array_registers: u64,
    /// The registers of all arrays together.
    pub register_budget: u64,
}

impl Limits {
    pub fn of(function: Function, named: Option<&'static Processor>) -> Limits {
        let nvidia = Processor::is_nvidia(function.module(), named.or(Processor::of(function)));
        match nvidia {
            Ok(true) => Limits::on_nvidia(function, named),
            _ => Limits::on_amd(function, named),
        }
    }

    fn on_amd(function: Function, named: Option<&'static Processor>) -> Limits {
        let triple = function.module().triple();
        let default =
            Processor::named("r600").filter(|_| Arch::of_triple(&triple) == Some(Arch::R600));
        let processor = named.or(Processor::of(function)).or(default).unwrap_or(Processor::GENERIC);
        let processor = processor.running(function);

        let required_size = required_size(function);
        let most = number(function, AMD_GROUP_SIZES, 1).filter(|&size| size > 0);
        let group_size = required_size.map(volume).or(most).unwrap_or(DEFAULT_GROUP_SIZE);
        let waves = |index| number(function, "amdgpu-waves-per-eu", index).filter(|&it| it > 0);
        let min_waves = waves(0).unwrap_or(1).max(processor.waves_of_one_group(group_size));
        let max_registers = processor.registers_at(min_waves);
        let stated = number(function, "amdgpu-promote-alloca-to-vector-max-regs", 0);
        Limits {
            processor,
            platform: platform(&triple, &processor),
            group_size,
            required_size,
            bounds: LaunchBounds::default(),
            max_registers,
            max_waves: waves(1).unwrap_or(processor.max_waves),
            vector_registers: stated.unwrap_or(WIDEST_VECTOR),
            array_registers: stated.unwrap_or(LARGEST_SPREAD_ARRAY),
            register_budget: register_budget(function, max_registers),
        }
    }

    fn on_nvidia(function: Function, named: Option<&'static Processor>) -> Limits {
        let candidates = [named, Processor::of(function), Processor::named(DEFAULT_NVIDIA)];
        let processor =
            candidates.into_iter().flatten().find(|it| it.architecture == Architecture::Nvptx);
        let processor = *processor.expect("the default is NVIDIA's");
        let bounds = LaunchBounds::of(function);
        let group_size = bounds.max_threads.unwrap_or(DEFAULT_GROUP_SIZE);
        let threads = group_size.saturating_mul(bounds.min_blocks.unwrap_or(1));
        let max_registers = processor.registers_at(processor.waves_of_one_group(threads));
        let max_registers = max_registers.min(bounds.max_registers.unwrap_or(u64::MAX));
        Limits {
            processor,
            platform: GpuAbi::Nvidia,
            group_size,
            required_size: bounds.required_size,
            bounds,
            max_registers,
            max_waves: processor.max_waves,
            vector_registers: 0,
            array_registers: LARGEST_SPREAD_ARRAY,
            register_budget: register_budget(function, max_registers),
        }
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        Vocabulary::of(self.processor.architecture)
    }

    /// The widest vector that the back end can index. NVIDIA's would copy any to the stack.
    pub fn max_vector_bytes(&self) -> u64 {
        match self.platform {
            GpuAbi::Nvidia => 0,
            _ => self.vector_registers.max(WIDEST_VECTOR).saturating_mul(REGISTER_BYTES),
        }
    }

    /// Where a table of constants can go. NVIDIA's constant memory serves one address at a time.
    pub fn table_space(&self) -> Option<u32> {
        match self.platform {
            GpuAbi::Hsa | GpuAbi::OtherAmdgcn => Some(space::CONSTANT),
            GpuAbi::Nvidia => Some(space::GLOBAL),
            GpuAbi::R600 | GpuAbi::Other => None,
        }
    }

    /// The occupancy that the function can have, and wants, with this much LDS.
    pub fn waves_with_lds(&self, bytes: u64) -> u64 {
        self.processor.waves_with_lds(bytes, self.group_size).min(self.max_waves)
    }

    /// The registers that the function can use before they, and not its LDS, limit its occupancy.
    pub fn registers_at_full_occupancy(&self, lds_bytes: u64) -> u64 {
        let least = self.processor.waves_of_one_group(self.group_size);
        self.processor.registers_at(self.waves_with_lds(lds_bytes).max(least))
    }
}

/// The registers that a value of this type fills.
pub(super) fn registers_of(ty: Type) -> u64 {
    if ty.is_sized() { ty.store_size().div_ceil(REGISTER_BYTES) } else { 0 }
}

fn register_budget(function: Function, max_registers: u64) -> u64 {
    let is_entry = function.is_kernel() || function.calling_convention().is_shader();
    let has_all = is_entry || function.attributes().has("alwaysinline");
    (if has_all { max_registers } else { max_registers.min(CALLEE_REGISTERS) }) / BUDGET_SHARE
}

fn platform(triple: &str, processor: &Processor) -> GpuAbi {
    let is_hsa = triple.split('-').any(|part| part == "amdhsa");
    match (Arch::of_triple(triple), processor.architecture) {
        (Some(Arch::Amdgcn), _) if is_hsa => GpuAbi::Hsa,
        (Some(Arch::Amdgcn), _) => GpuAbi::OtherAmdgcn,
        (Some(Arch::R600), _) => GpuAbi::R600,
        (_, Architecture::Amdgcn) if triple.is_empty() => GpuAbi::OtherAmdgcn,
        (_, Architecture::R600) if triple.is_empty() => GpuAbi::R600,
        _ => GpuAbi::Other,
    }
}
