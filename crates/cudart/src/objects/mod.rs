//! What handles stand for, and the rules that order work.

mod allocator;
pub mod array;
pub mod attributes;
pub mod capture;
pub mod device;
mod event;
mod executable;
mod graph;
mod kernel;
mod launch;
pub mod memory;
mod operation;
mod output;
mod pool;
pub mod programs;
pub mod references;
mod stream;
pub mod texture;
mod timeline;
mod transfer;

pub use event::Event;
pub use executable::{Executable, Mismatch};
pub use graph::{Graph, NodeHandle};
pub use kernel::{Function, Kernel};
pub use launch::{Dim3, Launch, LaunchShape};
pub use operation::{HostCall, Operation};
pub use pool::Pool;
pub use stream::{DefaultStream, Stream};
pub use transfer::{Direction, Fill, Transfer};
