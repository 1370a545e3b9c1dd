//! LLVM's code generators for the CPU. Those for the host are used again, since to make one and its subtarget takes
//! a sixth of the time of a small kernel.

use std::sync::Mutex;

use lanefold_llvm::Machine;

use super::Foreign;
use crate::Error;

const LEVEL: u8 = 2;

/// Lends out a generator for the processor, or else for the host.
pub(super) fn with_machine<T>(
    processor: &Option<Foreign>,
    work: impl FnOnce(&Machine) -> Result<T, Error>,
) -> Result<T, Error> {
    if let Some(Foreign { triple, processor, features }) = processor {
        return work(&Machine::new(triple, processor, features, LEVEL)?);
    }
    let machine = with_idle(Vec::pop).flatten().map_or_else(|| Machine::host(LEVEL), Ok)?;
    // A failure may have left it in any state.
    let result = work(&machine)?;
    with_idle(|idle| idle.push(machine));
    Ok(result)
}

/// It does not wait, since a fork, or a compilation that is cut short, may leave the lock taken.
fn with_idle<T>(work: impl FnOnce(&mut Vec<Machine>) -> T) -> Option<T> {
    static IDLE: Mutex<Vec<Machine>> = Mutex::new(Vec::new());
    IDLE.try_lock().ok().map(|mut idle| work(&mut idle))
}
