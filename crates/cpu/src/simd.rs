//! The vector registers of a processor.

use lanefold_llvm::Machine;

/// All that the back end needs to know of an instruction set. It emits the same kind of IR for each.
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    /// The width of a register.
    pub bits: u32,
    /// How many there are.
    pub registers: u32,
    /// Whether masks have registers of their own.
    pub has_masks: bool,
    /// The intrinsic that collects the sign bits of a register's words, if there is one.
    pub sign_bits: Option<&'static str>,
}

impl Simd {
    /// Those of the processor that a machine generates code for.
    pub fn of(machine: &Machine) -> Simd {
        let features = machine.features();
        let has = |feature| features.split(',').any(|each| each == feature);
        let (bits, registers) = if has("+avx512f") {
            (512, 32)
        } else if has("+avx2") {
            (256, 16)
        } else if machine.triple().starts_with("x86") {
            (128, 16)
        } else {
            (128, 32)
        };
        let sign_bits = match (bits, registers) {
            (256, _) => Some("llvm.x86.avx.movmsk.ps.256"),
            (128, 16) => Some("llvm.x86.sse.movmsk.ps"),
            _ => None,
        };
        Simd { bits, registers, has_masks: bits == 512, sign_bits }
    }

    /// The size of the smallest elements that loads and stores can mask.
    pub fn least_masked_bytes(self) -> u64 {
        match self.bits {
            512 => 1,
            256 => 4,
            _ => u64::MAX,
        }
    }

    /// The 32-bit lanes of one register.
    pub fn lanes(self) -> u32 {
        self.bits / 32
    }
}
