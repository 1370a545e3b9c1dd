//! What handles stand for, and the parts that those are made of.

mod block;
mod cache;
mod context;
pub mod device;
mod device_queue;
mod event;
mod host;
pub mod image;
mod kernel;
mod memory;
pub mod options;
mod program;
mod queue;
mod sampler;

pub use block::{Block, Shape};
pub use context::Context;
pub use device::{Device, Platform};
pub use device_queue::DeviceCommandQueue;
pub use event::{EventObject, code_of, status_of};
pub use host::HOST;
pub use kernel::{KernelObject, Setting};
pub use memory::{Flags, Memory, Origin};
pub use program::{Built, ProgramObject};
pub use queue::{CommandQueue, QueueCommand};
pub use sampler::Sampler;
