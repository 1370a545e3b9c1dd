//! Adding nodes to a graph, and reading and changing their parameters.

#![allow(clippy::too_many_arguments, reason = "the API has them")]

use super::copies_3d::{self, PitchedPointer};
use super::pools::{PoolProperties, freeing};
use super::prelude::*;
use super::streams::calling;
use super::{fills, symbols};
use crate::objects::memory::Reservation;
use crate::objects::{
    Dim3, Direction, Event, Graph, HostCall, Launch, LaunchShape, NodeHandle, Operation, Transfer,
};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelParameters {
    stub: Address,
    grid: Dim3,
    block: Dim3,
    shared_bytes: u32,
    arguments: In<Address>,
    extra: Address,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct FillParameters {
    start: Address,
    pitch: usize,
    value: u32,
    element_bytes: u32,
    width: usize,
    height: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct AllocationParameters {
    pool: PoolProperties,
    accesses: Address,
    access_count: usize,
    size: usize,
    start: Address,
}

#[entry(GraphAddEmptyNode)]
fn add_empty(node: Out<Address>, graph: Arc<Graph>, after: In<Address>, count: usize) -> Result {
    add(node, &graph, after, count, Operation::Empty)
}

#[entry(GraphAddKernelNode)]
fn add_kernel(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    parameters: In<KernelParameters>,
) -> Result {
    add(node, &graph, after, count, parameters.get()?.operation()?)
}

#[entry(GraphAddMemcpyNode)]
fn add_copy(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    parameters: In<copies_3d::Parameters>,
) -> Result {
    add(node, &graph, after, count, copying(parameters.get()?.transfer()?)?)
}

#[entry(GraphAddMemcpyNode1D)]
fn add_linear_copy(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
) -> Result {
    add(node, &graph, after, count, copying(Transfer::linear(to, from, size, way)?)?)
}

#[entry(GraphAddMemcpyNodeToSymbol)]
fn add_copy_to_symbol(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    symbol: Address,
    from: Address,
    size: usize,
    offset: usize,
    way: Direction,
) -> Result {
    add(node, &graph, after, count, copying(symbols::to_symbol(symbol, from, size, offset, way)?)?)
}

#[entry(GraphAddMemcpyNodeFromSymbol)]
fn add_copy_from_symbol(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    to: Address,
    symbol: Address,
    size: usize,
    offset: usize,
    way: Direction,
) -> Result {
    add(node, &graph, after, count, copying(symbols::from_symbol(to, symbol, size, offset, way)?)?)
}

#[entry(GraphAddMemsetNode)]
fn add_fill(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    parameters: In<FillParameters>,
) -> Result {
    add(node, &graph, after, count, parameters.get()?.operation()?)
}

#[entry(GraphAddHostNode)]
fn add_call(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    call: In<HostCall>,
) -> Result {
    add(node, &graph, after, count, calling(call.get()?)?)
}

#[entry(GraphAddChildGraphNode)]
fn add_child(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    child: Arc<Graph>,
) -> Result {
    add(node, &graph, after, count, child.as_child()?)
}

#[entry(GraphAddEventRecordNode)]
fn add_record(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    event: Arc<Event>,
) -> Result {
    add(node, &graph, after, count, Operation::Record(event))
}

#[entry(GraphAddEventWaitNode)]
fn add_wait(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    event: Arc<Event>,
) -> Result {
    add(node, &graph, after, count, Operation::Wait(event))
}

#[entry(GraphAddMemAllocNode)]
fn add_allocation(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    parameters: Out<AllocationParameters>,
) -> Result {
    let given = parameters.input().get()?;
    given.pool.check()?;
    let reservation = Reservation::new(given.size)?;
    let start = reservation.0;
    add(node, &graph, after, count, Operation::Allocate(reservation))?;
    parameters.fill(AllocationParameters { start, ..given })
}

#[entry(GraphAddMemFreeNode)]
fn add_free(
    node: Out<Address>,
    graph: Arc<Graph>,
    after: In<Address>,
    count: usize,
    pointer: Address,
) -> Result {
    add(node, &graph, after, count, freeing(pointer)?)
}

#[entry(GraphKernelNodeGetParams)]
fn get_kernel(node: Arc<NodeHandle>, parameters: Out<KernelParameters>) -> Result {
    node.with(|node| {
        let Operation::Launch(launch) = &mut node.operation else {
            return Err(Error::InvalidValue);
        };
        let LaunchShape { grid, block, shared_bytes, .. } = launch.shape;
        let (stub, arguments, extra) =
            (launch.stub, launch.lend_arguments().to(), Address::default());
        parameters.fill(KernelParameters {
            stub,
            grid,
            block,
            shared_bytes: shared_bytes as u32,
            arguments,
            extra,
        })
    })
}

#[entry(GraphKernelNodeSetParams)]
fn set_kernel(node: Arc<NodeHandle>, parameters: In<KernelParameters>) -> Result {
    set(&node, parameters.get()?.operation()?)
}

#[entry(GraphMemcpyNodeSetParams)]
fn set_copy(node: Arc<NodeHandle>, parameters: In<copies_3d::Parameters>) -> Result {
    set(&node, copying(parameters.get()?.transfer()?)?)
}

#[entry(GraphMemcpyNodeSetParams1D)]
fn set_linear_copy(
    node: Arc<NodeHandle>,
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
) -> Result {
    set(&node, copying(Transfer::linear(to, from, size, way)?)?)
}

#[entry(GraphMemsetNodeGetParams)]
fn get_fill(node: Arc<NodeHandle>, parameters: Out<FillParameters>) -> Result {
    node.with(|node| {
        let Operation::Fill(fill) = &node.operation else { return Err(Error::InvalidValue) };
        let (block, value, element_bytes) = fill.parts();
        let [row_bytes, height, depth] = block.region();
        ensure(depth == 1, Error::NotSupported)?;
        let (start, pitch, width) = (block.start(), block.row_pitch(), row_bytes / element_bytes);
        parameters.fill(FillParameters {
            start,
            pitch,
            value,
            element_bytes: element_bytes as u32,
            width,
            height,
        })
    })
}

#[entry(GraphMemsetNodeSetParams)]
fn set_fill(node: Arc<NodeHandle>, parameters: In<FillParameters>) -> Result {
    set(&node, parameters.get()?.operation()?)
}

#[entry(GraphHostNodeGetParams)]
fn get_call(node: Arc<NodeHandle>, result: Out<HostCall>) -> Result {
    node.with(|node| match node.operation {
        Operation::Call(call) => result.fill(call),
        _ => Err(Error::InvalidValue),
    })
}

#[entry(GraphHostNodeSetParams)]
fn set_call(node: Arc<NodeHandle>, call: In<HostCall>) -> Result {
    set(&node, calling(call.get()?)?)
}

impl KernelParameters {
    pub fn operation(self) -> Result<Operation> {
        let KernelParameters { stub, grid, block, shared_bytes, arguments, extra } = self;
        ensure(extra.is_null(), Error::NotSupported)?;
        let shape =
            LaunchShape { grid, block, shared_bytes: shared_bytes as usize, is_cooperative: false };
        Launch::new(stub, shape, arguments).map(Operation::Launch)
    }
}

impl FillParameters {
    pub fn operation(self) -> Result<Operation> {
        let element_bytes = self.element_bytes as usize;
        let region = [self.width.saturating_mul(element_bytes), self.height, 1];
        let fill = fills::pitched(
            PitchedPointer::flat(self.start, self.pitch),
            self.value,
            element_bytes,
            region,
        )?;
        fill.map(Operation::Fill).ok_or(Error::InvalidValue)
    }
}

/// A node must have something to copy.
pub(super) fn copying(transfer: Option<Transfer>) -> Result<Operation> {
    transfer.map(Operation::Copy).ok_or(Error::InvalidValue)
}

fn add(
    node: Out<Address>,
    graph: &Arc<Graph>,
    after: In<Address>,
    count: usize,
    operation: Operation,
) -> Result {
    node.fill_with(|| graph.add(operation, after.get_all(count)?))
}

fn set(node: &NodeHandle, operation: Operation) -> Result {
    node.with(|node| node.replace(operation))
}
