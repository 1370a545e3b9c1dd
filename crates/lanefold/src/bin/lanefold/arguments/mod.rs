//! Hands what the command line gave to the CPU's runtime.

pub mod seeded;

use lanefold::Arg;
pub use lanefold_cli_support::arguments::{
    Buffer, Given, NO_IMAGES, numbers, read_all, read_setting,
};
use lanefold_device::{Argument, Queue};

pub fn for_runtime(given: &mut Given) -> Argument {
    match given {
        Given::Value(bytes) => Argument::Value(bytes.clone()),
        Given::Buffer(buffer) => {
            Argument::Buffer { address: buffer.bytes.as_mut_ptr(), writable: true }
        }
        Given::Local(bytes) => Argument::Local(*bytes as u64),
        Given::Queue(bytes) => Argument::Queue(Queue::new(*bytes)),
    }
}

pub fn for_library(given: &mut Given) -> Arg<'_> {
    match given {
        Given::Value(bytes) => Arg::bytes(bytes),
        Given::Buffer(buffer) => Arg::raw_buffer_mut(&mut buffer.bytes),
        Given::Local(bytes) => Arg::local(*bytes),
        Given::Queue(bytes) => Arg::queue(*bytes),
    }
}
