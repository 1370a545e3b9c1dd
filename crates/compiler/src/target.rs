//! What can be compiled for.

use std::str::FromStr;

use lanefold_passes::Processor;

use crate::Error;

/// A device to compile for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// The processor that this program runs on.
    Cpu,
    /// An AMD GPU.
    Amd(&'static Processor),
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Target, Error> {
        if name == "cpu" {
            return Ok(Target::Cpu);
        }
        Processor::named(name).map(Target::Amd).ok_or_else(|| {
            Error::Request(format!(
                "unknown target '{name}': give 'cpu' or an AMD processor, such as 'gfx90a'"
            ))
        })
    }
}
