//! Kernels run on threads of the host program too, which may round otherwise, flush subnormal numbers
//! or trap on floating-point exceptions.

#![allow(unsafe_code, reason = "this is the border to the processor's control register")]

use std::arch::asm;

/// Until it is dropped, this thread computes as IEEE 754 does by default.
pub(crate) struct StandardArithmetic {
    before: Control,
}

impl StandardArithmetic {
    pub fn enter() -> Self {
        StandardArithmetic { before: exchange(STANDARD) }
    }
}

impl Drop for StandardArithmetic {
    fn drop(&mut self) {
        exchange(self.before);
    }
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
/// All exceptions masked, and rounding to nearest.
#[cfg(target_arch = "x86_64")]
const STANDARD: Control = 0x1f80;

#[cfg(target_arch = "x86_64")]
fn exchange(new: Control) -> Control {
    let mut old = 0;
    // SAFETY: the mode is the one that Rust assumes, or the one that the thread came with.
    unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new) };
    old
}

#[cfg(target_arch = "aarch64")]
type Control = u64;
#[cfg(target_arch = "aarch64")]
const STANDARD: Control = 0;

#[cfg(target_arch = "aarch64")]
fn exchange(new: Control) -> Control {
    let old;
    // SAFETY: the mode is the one that Rust assumes, or the one that the thread came with.
    unsafe { asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new) };
    old
}
