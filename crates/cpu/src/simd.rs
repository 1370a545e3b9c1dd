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
}

impl Simd {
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
        Simd { bits, registers, has_masks: bits == 512 }
    }

    /// The 32-bit lanes of one register.
    pub fn lanes(self) -> u32 {
        self.bits / 32
    }
}
