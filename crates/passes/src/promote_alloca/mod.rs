//! `promote-alloca`: gives each private array the home in which it costs the least work.
//!
//! ```text
//! %a = alloca [4 x i32], addrspace(5)
//! store i32 %x, ptr (%a + 4 * %i)      =>   %a = insertelement <4 x i32> undef, i32 %x, i32 %i
//! %y = load i32, ptr (%a + 4 * %j)          %y = extractelement <4 x i32> %a, i32 %j
//! ```
//!
//! The homes are scratch, registers in one of several [forms](layout::Form), LDS, a [`table`] of
//! constants, and the [`original`] of a copy. Each that has room is a [candidate](candidates) at the
//! price that [`costs`] gives it, and the IR is edited once one is chosen. The most used array goes
//! first. That repeats until nothing moves, since one array may have held the address of another,
//! which also leaves nothing for a second run. An array that a callee sees gets its turn once
//! [`by_value`] has freed it.
//!
//! The names here are AMD's: NVIDIA calls scratch local memory, and LDS shared memory.
//!
//! A move is legal because [the analysis](crate::analysis::private) has seen every use of the
//! address, so nothing can tell where the bytes are. LDS has one slice for each work-item, not for
//! each call, so only a kernel that nothing calls may use it.

mod by_value;
mod candidates;
mod conditional_writes;
mod costs;
mod elements;
mod forms;
mod layout;
mod lds;
mod limits;
mod original;
mod pin;
mod pointer_indices;
mod pressure;
mod promotion;
mod registers;
mod remarks;
mod small_arrays;
mod table;
mod unroll;
mod work_item;

use std::cell::OnceCell;

use lanefold_llvm::{Function, Module};

use crate::{Diagnostic, Processor};
use limits::{GpuAbi, Limits};
use promotion::{Phase, Promotion};

/// Gives private arrays their homes. Returns a remark for each, and a warning for a pin that fails.
pub fn promote_alloca(module: &Module, processor: Option<&'static Processor>) -> Vec<Diagnostic> {
    if let Err(mismatch) = Processor::is_nvidia(module, processor) {
        return vec![Diagnostic::error(mismatch)];
    }
    let mut remarks = Vec::new();
    loop {
        let (needs, mut left_over) = (OnceCell::new(), Vec::new());
        for function in module.definitions() {
            let limits = Limits::of(function, processor);
            remarks.extend(conditional_writes::narrow(function, &limits));
            let report = Promotion::new(function, limits, Phase::Final(&needs)).run();
            remarks.extend(report.moved);
            left_over.extend(report.left_over);
        }
        let freed = by_value::pass_by_value(module);
        if freed.is_empty() {
            return [remarks, left_over].concat();
        }
        remarks.extend(freed);
    }
}

/// Moves those of a definition's small plain arrays to registers for which no other home can be
/// cheaper, and for NVIDIA has loops unrolled for others. This is the part that gains from running
/// inside the optimiser. Returns a remark for each such array, so none if no instruction changed.
pub fn promote_to_registers(function: Function, processor: &'static Processor) -> Vec<Diagnostic> {
    let limits = Limits::of(function, Some(processor));
    let mut remarks = Promotion::new(function, limits, Phase::Early).run().moved;
    if limits.platform == GpuAbi::Nvidia {
        remarks.extend(unroll::mark_loops(function, &limits));
    }
    remarks
}
