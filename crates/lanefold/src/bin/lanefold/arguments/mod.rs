//! Hands what the command line gave to the CPU's runtime.

pub mod seeded;

use lanefold::Arg;
use lanefold_compiler::InitialValue;
use lanefold_harness::arguments::Setting;
pub use lanefold_harness::arguments::{Buffer, Given, NO_IMAGES, numbers, read_all};
use lanefold_runtime::{Argument, Queue};

use crate::failure::Failure;

pub fn as_argument(given: &mut Given) -> Argument {
    match given {
        Given::Value(bytes) => Argument::Value(bytes.clone(), None),
        Given::Buffer(buffer) => {
            Argument::Buffer { address: buffer.bytes.as_mut_ptr(), writable: true, number: None }
        }
        Given::Local(bytes) => Argument::Local(*bytes as u64),
        Given::Queue(bytes) => Argument::Queue(Queue::new(*bytes)),
    }
}

pub fn as_arg(given: &mut Given) -> Arg<'_> {
    match given {
        Given::Value(bytes) => Arg::bytes(bytes),
        Given::Buffer(buffer) => Arg::buffer_mut(&mut buffer.bytes),
        Given::Local(bytes) => Arg::local(*bytes),
        Given::Queue(bytes) => Arg::queue(*bytes),
    }
}

/// Reads the `NAME=FILE` of `--set`.
pub fn read_setting(setting: &str) -> Result<InitialValue, Failure> {
    let Setting { name, bytes, number } = lanefold_harness::arguments::read_setting(setting)?;
    Ok(InitialValue { name, bytes, number })
}
