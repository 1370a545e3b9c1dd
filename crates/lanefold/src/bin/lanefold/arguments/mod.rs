//! Hands what the command line gave to the device.

pub mod seeded;

pub use lanefold_cli_support::arguments::{
    Buffer, Given, NO_IMAGES, numbers, read_all, read_setting,
};
use lanefold_device::{Argument, DeviceQueue};

pub fn for_device(given: &mut Given) -> Argument {
    match given {
        Given::Value(bytes) => Argument::Value(bytes.clone()),
        Given::Buffer(buffer) => Argument::Buffer {
            address: buffer.bytes.as_mut_ptr(),
            bytes: Some(buffer.bytes.len() as u64),
            writable: true,
        },
        Given::Local(bytes) => Argument::Local(*bytes as u64),
        Given::Queue(bytes) => Argument::Queue(DeviceQueue::new(*bytes)),
    }
}
