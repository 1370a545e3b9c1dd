//! Launching kernels.
//!
//! Clang turns `kernel<<<...>>>(...)` into a push of the configuration and a call of the kernel's stub, which pops it and
//! calls `cudaLaunchKernel`. The arguments are evaluated in between, and may launch kernels themselves.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::prelude::*;
use crate::objects::{Dim3, Launch, LaunchShape, Operation};

const COOPERATIVE: u32 = 2;
/// The other launch attributes that the header has. Each allows something, or is a hint for a GPU.
const HINTS: [u32; 5] = [0, 1, 3, 6, 8];

pub type AttributeValue = [u8; 64];

/// It is `cudaLaunchConfig_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct ExtendedConfiguration {
    grid: Dim3,
    block: Dim3,
    shared_bytes: usize,
    stream: Address,
    attributes: In<Attribute>,
    attribute_count: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Attribute {
    id: u32,
    /// Its start holds the value of any that is a number.
    value: [u64; 8],
}

struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared_bytes: usize,
    stream: Address,
    outer: Option<Box<Configuration>>,
}

thread_local! {
    /// It has no destructor, so the destructors of other variables may launch kernels.
    static PUSHED: Cell<ManuallyDrop<Option<Configuration>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

/// It never fails, or the launch would be skipped in silence.
#[entry(__cudaPushCallConfiguration)]
fn push_call_configuration(
    grid: Dim3,
    block: Dim3,
    shared_bytes: usize,
    stream: Address,
    default: DefaultStream,
) -> i32 {
    // The stub cannot tell which stream is the default where it was called.
    let stream = if stream.is_null() { default.handle } else { stream };
    let outer = replace_pushed(None).map(Box::new);
    replace_pushed(Some(Configuration { grid, block, shared_bytes, stream, outer }));
    0
}

/// The stub ignores a failure, so without a configuration it gets one that no launch can have.
#[entry(__cudaPopCallConfiguration, despite_fault)]
fn pop_call_configuration(
    grid: Out<Dim3>,
    block: Out<Dim3>,
    shared_bytes: Out<usize>,
    stream: Out<Address>,
) -> Result {
    let pushed = replace_pushed(None);
    grid.set(pushed.as_ref().map_or(Dim3([0; 3]), |it| it.grid));
    block.set(pushed.as_ref().map_or(Dim3([0; 3]), |it| it.block));
    shared_bytes.set(pushed.as_ref().map_or(0, |it| it.shared_bytes));
    stream.set(pushed.as_ref().map_or(Address::default(), |it| it.stream));
    replace_pushed(pushed.ok_or(Error::MissingConfiguration)?.outer.map(|outer| *outer));
    Ok(())
}

#[entry(LaunchKernel)]
fn launch_kernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: In<Address>,
    shared_bytes: usize,
    stream: Arc<Stream>,
) -> Result {
    let shape = LaunchShape { grid, block, shared_bytes, is_cooperative: false };
    stream.enqueue(Operation::Launch(Launch::new(stub, shape, arguments)?))
}

#[entry(LaunchCooperativeKernel)]
fn launch_cooperative_kernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: In<Address>,
    shared_bytes: usize,
    stream: Arc<Stream>,
) -> Result {
    let shape = LaunchShape { grid, block, shared_bytes, is_cooperative: true };
    stream.enqueue(Operation::Launch(Launch::new(stub, shape, arguments)?))
}

#[entry(LaunchKernelExC)]
fn launch_kernel_ex(
    configuration: In<ExtendedConfiguration>,
    stub: Address,
    arguments: In<Address>,
    default: DefaultStream,
) -> Result {
    let ExtendedConfiguration { grid, block, shared_bytes, stream, attributes, attribute_count } =
        configuration.get()?;
    let mut shape = LaunchShape { grid, block, shared_bytes, is_cooperative: false };
    for Attribute { id, value } in attributes.get_all(attribute_count as usize)? {
        match id {
            COOPERATIVE => shape.is_cooperative = value[0] as u32 != 0,
            _ => ensure(HINTS.contains(&id), Error::InvalidValue)?,
        }
    }
    default.unless(stream)?.enqueue(Operation::Launch(Launch::new(stub, shape, arguments)?))
}

fn replace_pushed(configuration: Option<Configuration>) -> Option<Configuration> {
    ManuallyDrop::into_inner(PUSHED.replace(ManuallyDrop::new(configuration)))
}
