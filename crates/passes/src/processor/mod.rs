//! What is known of each GPU, and the occupancy that follows from it.
//!
//! *Occupancy* is the number of waves that one SIMD holds at once. Registers and LDS each cap it.

mod residency;

use lanefold_ir::Arch;
use lanefold_llvm::{Function, Module};

pub use residency::Residency;

/// The SIMDs that share one pool of LDS, and so run the waves of one work-group.
const SIMDS_PER_UNIT: u64 = 4;

/// The target feature of a function that runs in waves of 64.
pub const WAVES_OF_64: &str = "+wavefrontsize64";

/// An AMD processor, or an NVIDIA multiprocessor. Its warps are waves, and its shared memory is LDS.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Processor {
    /// LLVM's name for it.
    pub name: &'static str,
    /// Older names to which it also answers.
    pub aliases: &'static [&'static str],
    /// Its instruction set.
    pub architecture: Architecture,
    /// The most LDS that one work-group can have.
    pub lds_bytes: u64,
    /// Whether it can access memory through a pointer that may lie in any address space.
    pub has_flat_addresses: bool,
    /// The most bytes that one access to scratch moves. Through a buffer descriptor that is a word.
    pub widest_scratch_access: u64,
    /// The work-items in a wave, by default.
    pub wave_size: u64,
    /// The most 32-bit vector registers that one work-item can name.
    pub addressable_registers: u64,
    /// The vector registers of each lane of a SIMD, which its waves share.
    register_file: u64,
    /// A wave takes registers in multiples of this.
    register_granule: u64,
    /// The most scalar registers that a wave can take at occupancy 10, 9 and so on. Where this is
    /// empty, they never limit it.
    scalar_register_steps: &'static [u64],
    /// The highest occupancy.
    pub max_waves: u64,
    /// The LDS that the resident work-groups of a compute unit or work-group processor share.
    lds_pool_bytes: u64,
    /// A work-group takes from it in multiples of this.
    lds_granule: u64,
    /// What the driver takes from it for each work-group.
    reserved_lds: u64,
    /// The most work-groups of several waves that are resident there: each takes a barrier.
    barriers: u64,
}

/// A family of instruction sets, which is the first part of a target triple.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Architecture {
    /// `r600`: the VLIW processors.
    R600,
    /// `amdgcn`: GCN, CDNA and RDNA.
    Amdgcn,
    /// `nvptx64`: NVIDIA's, through PTX.
    Nvptx,
}

const KIB: u64 = 1024;

const GFX6: Processor = Processor {
    name: "generic",
    aliases: &["generic-hsa"],
    architecture: Architecture::Amdgcn,
    lds_bytes: 32 * KIB,
    has_flat_addresses: false,
    widest_scratch_access: 4,
    wave_size: 64,
    addressable_registers: 256,
    register_file: 256,
    register_granule: 4,
    scalar_register_steps: &[48, 56, 64, 72, 80],
    max_waves: 10,
    lds_pool_bytes: 32 * KIB,
    lds_granule: 256,
    reserved_lds: 0,
    barriers: 16,
};
const GFX7: Processor = Processor { has_flat_addresses: true, ..GFX6.with_lds(64 * KIB, 512) };
const GCN: Processor = Processor { scalar_register_steps: &[80, 88, 100], ..GFX7 };
/// A fault in these makes every wave take so many scalar registers that only eight fit.
const TONGA: Processor = Processor { max_waves: 8, ..GCN };
const CDNA2: Processor = Processor {
    addressable_registers: 512,
    register_file: 512,
    register_granule: 8,
    max_waves: 8,
    ..GCN
};
const CDNA3: Processor = Processor { widest_scratch_access: 16, ..CDNA2 };
const RDNA1: Processor = Processor {
    wave_size: 32,
    register_file: 1024,
    register_granule: 8,
    scalar_register_steps: &[],
    max_waves: 20,
    lds_pool_bytes: 128 * KIB,
    barriers: 32,
    ..GCN
};
/// A kernel asks for LDS in blocks of 512 bytes, as before, but these hand out two at a time.
const RDNA: Processor =
    Processor { register_granule: 16, max_waves: 16, lds_granule: KIB, ..RDNA1 };
const RDNA3: Processor = Processor { widest_scratch_access: 16, ..RDNA };
const RDNA_LARGE: Processor = Processor { register_file: 1536, register_granule: 24, ..RDNA3 };
const GFX125: Processor =
    Processor { addressable_registers: 1024, barriers: 16, ..RDNA3.with_lds(320 * KIB, 2 * KIB) };
/// LLVM has no model of how registers limit the occupancy of these, so here they never do.
const EVERGREEN: Processor = Processor {
    architecture: Architecture::R600,
    addressable_registers: 128,
    register_file: 128 * GFX6.max_waves,
    ..GFX6
};
const R600: Processor = EVERGREEN.with_lds(0, 256);
/// A block can have more shared memory than this only if it is dynamic, and the launch asks for it.
const SM: Processor = Processor {
    architecture: Architecture::Nvptx,
    lds_bytes: 48 * KIB,
    widest_scratch_access: 16,
    wave_size: 32,
    addressable_registers: 255,
    register_file: 512,
    register_granule: 8,
    scalar_register_steps: &[],
    lds_granule: 256,
    ..GCN
};
const AMPERE: Processor = Processor { lds_granule: 128, reserved_lds: KIB, ..SM };
const ADA: Processor = AMPERE.holding(48, 24, 100 * KIB);
const HOPPER: Processor = AMPERE.holding(64, 32, 228 * KIB);
const THOR: Processor = AMPERE.holding(48, 24, 228 * KIB);

impl Processor {
    /// What LLVM assumes of an `amdgcn` function that names no processor.
    pub const GENERIC: &Processor = &GFX6;

    /// Every processor.
    pub const ALL: &[Processor] = &[
        R600.called("r600", &[]),
        R600.called("r630", &["rv630", "rv635"]).with_waves_of(32),
        R600.called("rs880", &["rs780", "rv610", "rv620"]).with_waves_of(16),
        R600.called("rv670", &[]),
        R600.called("rv710", &[]).with_waves_of(32),
        R600.called("rv730", &[]).with_waves_of(32),
        R600.called("rv770", &["rv740"]),
        EVERGREEN.called("cedar", &["palm"]).with_waves_of(32),
        EVERGREEN.called("cypress", &["hemlock"]),
        EVERGREEN.called("juniper", &[]),
        EVERGREEN.called("redwood", &[]),
        EVERGREEN.called("sumo", &["sumo2"]),
        EVERGREEN.called("barts", &[]),
        EVERGREEN.called("caicos", &[]),
        EVERGREEN.called("cayman", &["aruba"]),
        EVERGREEN.called("turks", &[]),
        GFX6,
        GFX6.called("gfx600", &["tahiti"]),
        GFX6.called("gfx601", &["pitcairn", "verde"]),
        GFX6.called("gfx602", &["hainan", "oland"]),
        GFX7.called("gfx700", &["kaveri"]),
        GFX7.called("gfx701", &["hawaii"]),
        GFX7.called("gfx702", &[]),
        GFX7.called("gfx703", &["kabini", "mullins"]),
        GFX7.called("gfx704", &["bonaire"]),
        GFX7.called("gfx705", &[]),
        GCN.called("gfx801", &["carrizo"]),
        TONGA.called("gfx802", &["iceland", "tonga"]),
        GCN.called("gfx803", &["fiji", "polaris10", "polaris11"]),
        TONGA.called("gfx805", &["tongapro"]),
        GCN.called("gfx810", &["stoney"]),
        GCN.called("gfx9-generic", &[]),
        GCN.called("gfx900", &[]),
        GCN.called("gfx902", &[]),
        GCN.called("gfx904", &[]),
        GCN.called("gfx906", &[]),
        GCN.called("gfx908", &[]),
        GCN.called("gfx909", &[]),
        CDNA2.called("gfx90a", &[]),
        GCN.called("gfx90c", &[]),
        CDNA3.called("gfx9-4-generic", &[]),
        CDNA3.called("gfx942", &[]),
        CDNA3.called("gfx950", &[]).with_lds(160 * KIB, 1280),
        RDNA1.called("gfx10-1-generic", &[]),
        RDNA1.called("gfx1010", &[]),
        RDNA1.called("gfx1011", &[]),
        RDNA1.called("gfx1012", &[]),
        RDNA1.called("gfx1013", &[]),
        RDNA.called("gfx10-3-generic", &[]),
        RDNA.called("gfx1030", &[]),
        RDNA.called("gfx1031", &[]),
        RDNA.called("gfx1032", &[]),
        RDNA.called("gfx1033", &[]),
        RDNA.called("gfx1034", &[]),
        RDNA.called("gfx1035", &[]),
        RDNA.called("gfx1036", &[]),
        RDNA3.called("gfx11-generic", &[]),
        RDNA_LARGE.called("gfx1100", &[]),
        RDNA_LARGE.called("gfx1101", &[]),
        RDNA3.called("gfx1102", &[]),
        RDNA3.called("gfx1103", &[]),
        RDNA3.called("gfx1150", &[]),
        RDNA_LARGE.called("gfx1151", &[]),
        RDNA3.called("gfx1152", &[]),
        RDNA3.called("gfx1153", &[]),
        RDNA_LARGE.called("gfx12-generic", &[]),
        RDNA_LARGE.called("gfx1200", &[]),
        RDNA_LARGE.called("gfx1201", &[]),
        GFX125.called("gfx1250", &[]),
        GFX125.called("gfx1251", &[]),
        SM.called("sm_50", &[]).holding(64, 32, 64 * KIB),
        SM.called("sm_52", &[]).holding(64, 32, 96 * KIB),
        SM.called("sm_53", &[]).holding(64, 32, 64 * KIB),
        SM.called("sm_60", &[]).holding(64, 32, 64 * KIB),
        SM.called("sm_61", &[]).holding(64, 32, 96 * KIB),
        SM.called("sm_62", &[]).holding(64, 32, 64 * KIB),
        SM.called("sm_70", &[]).holding(64, 32, 96 * KIB),
        SM.called("sm_72", &[]).holding(64, 32, 96 * KIB),
        SM.called("sm_75", &[]).holding(32, 16, 64 * KIB),
        AMPERE.called("sm_80", &[]).holding(64, 32, 164 * KIB),
        AMPERE.called("sm_86", &[]).holding(48, 16, 100 * KIB),
        AMPERE.called("sm_87", &[]).holding(48, 16, 164 * KIB),
        AMPERE.called("sm_88", &[]).holding(48, 16, 100 * KIB),
        ADA.called("sm_89", &[]),
        HOPPER.called("sm_90", &[]),
        HOPPER.called("sm_90a", &[]),
        HOPPER.called("sm_100", &[]),
        HOPPER.called("sm_100a", &[]),
        HOPPER.called("sm_100f", &[]),
        THOR.called("sm_101", &[]),
        THOR.called("sm_101a", &[]),
        THOR.called("sm_101f", &[]),
        HOPPER.called("sm_103", &[]),
        HOPPER.called("sm_103a", &[]),
        HOPPER.called("sm_103f", &[]),
        THOR.called("sm_110", &[]),
        THOR.called("sm_110a", &[]),
        THOR.called("sm_110f", &[]),
        ADA.called("sm_120", &[]),
        ADA.called("sm_120a", &[]),
        ADA.called("sm_120f", &[]),
        ADA.called("sm_121", &[]),
        ADA.called("sm_121a", &[]),
        ADA.called("sm_121f", &[]),
    ];

    /// The processor that answers to this name.
    pub fn named(name: &str) -> Option<&'static Processor> {
        Self::ALL.iter().find(|each| each.name == name || each.aliases.contains(&name))
    }

    /// The processor that a function's `target-cpu` names.
    pub fn of(function: Function) -> Option<&'static Processor> {
        Self::named(&function.attributes().text("target-cpu")?)
    }

    /// Whether a module is for NVIDIA's GPUs: by its triple, or without one by the processor named.
    /// It is an error to name one of those for any other module.
    pub(crate) fn is_nvidia(module: &Module, named: Option<&Processor>) -> Result<bool, String> {
        let triple = module.triple();
        match named.filter(|processor| processor.architecture == Architecture::Nvptx) {
            _ if Arch::of_triple(&triple) == Some(Arch::Nvptx) => Ok(true),
            Some(Processor { name, .. }) if !triple.is_empty() => {
                Err(format!("'{name}' is an NVIDIA processor, and the module is for '{triple}'"))
            }
            named => Ok(named.is_some()),
        }
    }

    /// The processor as it runs a function, whose features may ask for waves of 64.
    pub fn running(&self, function: Function) -> Processor {
        let features = function.attributes().text("target-features").unwrap_or_default();
        if features.split(',').any(|it| it == WAVES_OF_64) { self.in_waves_of_64() } else { *self }
    }

    /// The processor as it runs waves of 64. Where they have 32 by default, each work-item then takes
    /// two lanes' registers.
    pub fn in_waves_of_64(&self) -> Processor {
        if self.wave_size != 32 {
            return *self;
        }
        let (register_file, register_granule) = (self.register_file / 2, self.register_granule / 2);
        Processor { wave_size: 64, register_file, register_granule, ..*self }
    }

    /// The occupancy that leaves each work-item this many vector registers.
    pub fn waves_with_registers(&self, registers: u64) -> u64 {
        let taken = registers.max(1).next_multiple_of(self.register_granule);
        (self.register_file / taken).clamp(1, self.max_waves)
    }

    /// The occupancy that leaves each wave this many scalar registers.
    pub fn waves_with_scalar_registers(&self, registers: u64) -> u64 {
        match self.scalar_register_steps.iter().filter(|&&most| registers > most).count() {
            0 => self.max_waves,
            exceeded => (GFX6.max_waves - exceeded as u64).min(self.max_waves),
        }
    }

    /// The vector registers that each work-item can have at this occupancy.
    pub fn registers_at(&self, waves: u64) -> u64 {
        let share = self.register_file / waves.clamp(1, self.max_waves);
        (share - share % self.register_granule).min(self.addressable_registers)
    }

    /// The occupancy that a single work-group of this size already has.
    pub fn waves_of_one_group(&self, group_size: u64) -> u64 {
        group_size.div_ceil(self.wave_size).div_ceil(SIMDS_PER_UNIT).clamp(1, self.max_waves)
    }

    /// The occupancy of work-groups of this size that each take `lds_bytes`.
    pub fn waves_with_lds(&self, lds_bytes: u64, group_size: u64) -> u64 {
        let waves_per_group = group_size.div_ceil(self.wave_size).max(1);
        let by_waves = self.max_waves * SIMDS_PER_UNIT / waves_per_group;
        let by_barriers = if waves_per_group > 1 { self.barriers } else { u64::MAX };
        let groups = by_waves.min(by_barriers).min(self.groups_with_lds(lds_bytes)).max(1);
        (groups * waves_per_group).div_ceil(SIMDS_PER_UNIT).min(self.max_waves)
    }

    /// The work-groups for which the pool of LDS has room, if each asks for this much.
    fn groups_with_lds(&self, bytes: u64) -> u64 {
        let granules = bytes.saturating_add(self.reserved_lds).div_ceil(self.lds_granule);
        (self.lds_pool_bytes / self.lds_granule).checked_div(granules).unwrap_or(u64::MAX)
    }

    const fn called(self, name: &'static str, aliases: &'static [&'static str]) -> Processor {
        Processor { name, aliases, ..self }
    }

    const fn with_lds(self, bytes: u64, lds_granule: u64) -> Processor {
        Processor { lds_bytes: bytes, lds_pool_bytes: bytes, lds_granule, ..self }
    }

    /// What a multiprocessor holds at once.
    const fn holding(self, warps: u64, blocks: u64, shared_bytes: u64) -> Processor {
        let max_waves = warps / SIMDS_PER_UNIT;
        Processor { max_waves, barriers: blocks, lds_pool_bytes: shared_bytes, ..self }
    }

    const fn with_waves_of(self, wave_size: u64) -> Processor {
        Processor { wave_size, ..self }
    }
}
