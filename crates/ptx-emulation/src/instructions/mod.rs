//! The instructions, in a table for each family. Their meanings are those of NVIDIA's "Parallel Thread Execution ISA".

mod addresses;
mod barriers;
mod bits;
mod comparisons;
mod control;
mod conversions;
mod floats;
mod integers;
mod memory;
mod moves;
mod video;
mod warps;

use crate::operation::Operation;
use crate::refusal::{Refusal, Result};
use crate::types::PtxType;

pub use barriers::prepare_counted_barriers;

/// Names, each with what emits the instruction.
type Table = &'static [(&'static str, fn(&Operation) -> Result<()>)];

const FAMILIES: [Table; 11] = [
    integers::TABLE,
    bits::TABLE,
    comparisons::TABLE,
    conversions::TABLE,
    moves::TABLE,
    addresses::TABLE,
    memory::TABLE,
    warps::TABLE,
    barriers::TABLE,
    control::TABLE,
    video::TABLE,
];

pub fn emit(operation: Operation) -> Result<()> {
    let instruction = operation.instruction;
    // Names such as `add` have a row for integers and one for floats.
    let has_float = instruction.modifiers().filter_map(PtxType::named).any(PtxType::is_float);
    let mut rows = has_float.then_some(floats::TABLE).into_iter().chain(FAMILIES).flatten();
    let (_, emit) = rows.find(|row| row.0 == instruction.name()).ok_or(Refusal::Unsupported)?;
    emit(&operation)?;
    operation.finish()
}
