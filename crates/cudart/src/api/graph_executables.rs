//! Instantiating graphs, and launching and updating the results.

use super::copies_3d;
use super::graph_nodes::{FillParameters, KernelParameters, copying};
use super::prelude::*;
use super::streams::calling;
use crate::objects::{Direction, Executable, Graph, HostCall, Mismatch, Transfer};

const AUTO_FREE_ON_LAUNCH: u64 = 1;
const USE_NODE_PRIORITY: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum UpdateResult {
    Success = 0,
    TopologyChanged = 2,
    NodeTypeChanged = 3,
}

#[repr(C)]
struct UpdateInfo {
    result: UpdateResult,
    node: Address,
    from_node: Address,
}

#[entry(GraphInstantiateWithFlags, cudaGraphInstantiate)]
fn instantiate(executable: Out<Address>, graph: Arc<Graph>, flags: u64) -> Result {
    ensure(flags & !(AUTO_FREE_ON_LAUNCH | USE_NODE_PRIORITY) == 0, Error::InvalidValue)?;
    executable.fill_with(|| {
        Executable::new(&graph, flags & AUTO_FREE_ON_LAUNCH != 0).map(handles::publish)
    })
}

#[entry(hipGraphInstantiate)]
fn hip_instantiate(
    executable: Out<Address>,
    graph: Arc<Graph>,
    culprit: Out<Address>,
    log: Out<u8>,
    room: usize,
) -> Result {
    culprit.set(Address::default());
    log.set_all((room > 0).then_some(0));
    instantiate(executable, graph, 0)
}

#[entry(GraphExecDestroy)]
fn destroy(executable: Address) -> Result {
    handles::withdraw::<Executable>(executable).map(drop)
}

/// It is in the device's memory already.
#[entry(GraphUpload)]
fn upload(_: Arc<Executable>, _: Arc<Stream>) -> Result {
    Ok(())
}

#[entry(GraphLaunch)]
fn launch(executable: Arc<Executable>, stream: Arc<Stream>) -> Result {
    executable.launch(&stream)
}

#[entry(cudaGraphExecUpdate)]
fn update(executable: Arc<Executable>, graph: Arc<Graph>, info: Out<UpdateInfo>) -> Result {
    update_and_report(&executable, &graph, |result, node| {
        info.set(UpdateInfo { result, node, from_node: Address::default() })
    })
}

#[entry(hipGraphExecUpdate)]
fn hip_update(
    executable: Arc<Executable>,
    graph: Arc<Graph>,
    culprit: Out<Address>,
    outcome: Out<UpdateResult>,
) -> Result {
    update_and_report(&executable, &graph, |result, node| {
        outcome.set(result);
        culprit.set(node);
    })
}

#[entry(GraphExecKernelNodeSetParams)]
fn set_kernel(
    executable: Arc<Executable>,
    node: Address,
    parameters: In<KernelParameters>,
) -> Result {
    executable.replace(node, parameters.get()?.operation()?)
}

#[entry(GraphExecMemcpyNodeSetParams)]
fn set_copy(
    executable: Arc<Executable>,
    node: Address,
    parameters: In<copies_3d::Parameters>,
) -> Result {
    executable.replace(node, copying(parameters.get()?.transfer()?)?)
}

#[entry(GraphExecMemcpyNodeSetParams1D)]
fn set_linear_copy(
    executable: Arc<Executable>,
    node: Address,
    to: Address,
    from: Address,
    size: usize,
    way: Direction,
) -> Result {
    executable.replace(node, copying(Transfer::linear(to, from, size, way)?)?)
}

#[entry(GraphExecMemsetNodeSetParams)]
fn set_fill(executable: Arc<Executable>, node: Address, parameters: In<FillParameters>) -> Result {
    executable.replace(node, parameters.get()?.operation()?)
}

#[entry(GraphExecHostNodeSetParams)]
fn set_call(executable: Arc<Executable>, node: Address, call: In<HostCall>) -> Result {
    executable.replace(node, calling(call.get()?)?)
}

#[entry(GraphExecChildGraphNodeSetParams)]
fn set_child(executable: Arc<Executable>, node: Address, child: Arc<Graph>) -> Result {
    executable.replace(node, child.as_child()?)
}

#[entry(GraphNodeGetEnabled)]
fn get_enabled(executable: Arc<Executable>, node: Address, is_enabled: Out<u32>) -> Result {
    is_enabled.fill(executable.is_enabled(node)?.into())
}

#[entry(GraphNodeSetEnabled)]
fn set_enabled(executable: Arc<Executable>, node: Address, is_enabled: u32) -> Result {
    executable.enable(node, is_enabled != 0)
}

fn update_and_report(
    executable: &Executable,
    graph: &Graph,
    report: impl FnOnce(UpdateResult, Address),
) -> Result {
    let (result, node) = match executable.update(graph) {
        Ok(()) => (UpdateResult::Success, None),
        Err(Mismatch::Topology(node)) => (UpdateResult::TopologyChanged, node),
        Err(Mismatch::NodeType(node)) => (UpdateResult::NodeTypeChanged, Some(node)),
    };
    report(result, node.unwrap_or_default());
    ensure(result == UpdateResult::Success, Error::GraphExecUpdateFailure)
}
