//! What a function's attributes and its processor allow.

use lanefold_llvm::{CallingConvention, Function, Type};

use crate::{Architecture, Processor};

/// The address space of constant memory.
pub(super) const CONSTANT_SPACE: u32 = 4;

pub(super) const REGISTER_BYTES: u64 = 4;

/// The registers of the widest vector that the back end can index.
pub(super) const WIDEST_VECTOR: u64 = 32;

/// The most registers of one array that is spread over several vectors or scalars. A run-time
/// index costs a select for each, and beyond this that is no faster than scratch.
const LARGEST_SPREAD_ARRAY: u64 = 64;

/// Arrays get one in this many of a function's registers.
const BUDGET_SHARE: u64 = 4;

/// The registers that a callee can use without saving them in scratch.
pub(super) const CALLEE_REGISTERS: u64 = 32;

/// The largest work-group of a kernel that states no limit.
const DEFAULT_GROUP_SIZE: u64 = 1024;

/// How a kernel learns about its work-group, by the module's target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Platform {
    Hsa,
    /// `amdgcn` with any other run time.
    OtherAmdgcn,
    R600,
    NotAmd,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub processor: Processor,
    pub platform: Platform,
    /// The most work-items in a group.
    pub group_size: u64,
    /// The size of the group in each dimension, if only one is allowed.
    pub required_size: Option<[u64; 3]>,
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
        let triple = function.module().triple();
        let default = Processor::named("r600").filter(|_| triple.starts_with("r600"));
        let processor = named.or(Processor::of(function)).or(default).unwrap_or(Processor::GENERIC);
        let processor = processor.running(function);

        let required_size = required_size(function);
        let group_size = match required_size {
            Some(size) => size.into_iter().fold(1, u64::saturating_mul),
            None => number(function, "amdgpu-flat-work-group-size", 1)
                .filter(|&size| size > 0)
                .unwrap_or(DEFAULT_GROUP_SIZE),
        };
        let waves = |index| number(function, "amdgpu-waves-per-eu", index).filter(|&it| it > 0);
        let min_waves = waves(0).unwrap_or(1).max(processor.waves_of_one_group(group_size));
        let mut available = processor.registers_at(min_waves);
        if !is_entry(function) && !function.attributes().has("alwaysinline") {
            available = available.min(CALLEE_REGISTERS);
        }
        let stated = number(function, "amdgpu-promote-alloca-to-vector-max-regs", 0);
        Limits {
            processor,
            platform: platform(&triple, &processor),
            group_size,
            required_size,
            max_waves: waves(1).unwrap_or(processor.max_waves),
            vector_registers: stated.unwrap_or(WIDEST_VECTOR),
            array_registers: stated.unwrap_or(LARGEST_SPREAD_ARRAY),
            register_budget: available / BUDGET_SHARE,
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

pub(super) fn is_kernel(function: Function) -> bool {
    let convention = function.calling_convention();
    matches!(convention, CallingConvention::AMDGPU_KERNEL | CallingConvention::SPIR_KERNEL)
}

fn is_entry(function: Function) -> bool {
    is_kernel(function) || function.calling_convention().is_shader()
}

fn platform(triple: &str, processor: &Processor) -> Platform {
    let mut parts = triple.split('-');
    match (parts.next().unwrap_or_default(), processor.architecture) {
        ("amdgcn", _) if parts.any(|part| part == "amdhsa") => Platform::Hsa,
        ("amdgcn", _) | ("", Architecture::Amdgcn) => Platform::OtherAmdgcn,
        ("r600", _) | ("", Architecture::R600) => Platform::R600,
        _ => Platform::NotAmd,
    }
}

fn required_size(function: Function) -> Option<[u64; 3]> {
    let size: [u64; 3] = function.metadata_integers("reqd_work_group_size")?.try_into().ok()?;
    (!size.contains(&0)).then_some(size)
}

/// One of the numbers in an attribute such as `"1,256"`.
fn number(function: Function, attribute: &str, index: usize) -> Option<u64> {
    function.attributes().text(attribute)?.split(',').nth(index)?.trim().parse().ok()
}
