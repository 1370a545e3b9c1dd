//! Graphs and their edges.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use super::prelude::*;
use crate::objects::{Graph, NodeHandle};

#[entry(GraphCreate)]
fn graph_create(graph: Out<Address>, flags: u32) -> Result {
    check_flags(flags, 0).and_then(|()| graph.fill_with(|| Ok(Graph::new().publish())))
}

#[entry(GraphClone)]
fn graph_clone(clone: Out<Address>, original: Arc<Graph>) -> Result {
    clone.fill_with(|| Ok(original.duplicate()?.publish()))
}

#[entry(GraphDestroy)]
fn graph_destroy(graph: Address) -> Result {
    handles::withdraw::<Graph>(graph).map(drop)
}

/// The flags ask for details, of which there are none.
#[entry(GraphDebugDotPrint)]
fn graph_debug_dot_print(graph: Arc<Graph>, path: In<c_char>, _flags: u32) -> Result {
    let path =
        path.length().and_then(|length| path.address().bytes(length)).ok_or(Error::InvalidValue)?;
    std::fs::write(OsStr::from_bytes(&path), graph.nodes().to_dot())
        .map_err(|_| Error::OperatingSystem)
}

#[entry(GraphGetNodes)]
fn graph_get_nodes(graph: Arc<Graph>, nodes: Out<Address>, count: Out<usize>) -> Result {
    deliver(&graph.nodes().handles(), nodes, count)
}

#[entry(GraphGetRootNodes)]
fn graph_get_root_nodes(graph: Arc<Graph>, nodes: Out<Address>, count: Out<usize>) -> Result {
    deliver(&graph.nodes().roots(), nodes, count)
}

#[entry(GraphGetEdges)]
fn graph_get_edges(
    graph: Arc<Graph>,
    from: Out<Address>,
    to: Out<Address>,
    count: Out<usize>,
) -> Result {
    ensure(from.is_null() == to.is_null(), Error::InvalidValue)?;
    let (starts, ends): (Vec<_>, Vec<_>) = graph.nodes().edges().unzip();
    let room = count.input().get()?;
    deliver(&starts, from, count)?;
    count.set(room);
    deliver(&ends, to, count)
}

#[entry(GraphAddDependencies)]
fn graph_add_dependencies(
    graph: Arc<Graph>,
    from: In<Address>,
    to: In<Address>,
    count: usize,
) -> Result {
    graph.nodes().set_edges(&edges(from, to, count)?, true)
}

#[entry(GraphRemoveDependencies)]
fn graph_remove_dependencies(
    graph: Arc<Graph>,
    from: In<Address>,
    to: In<Address>,
    count: usize,
) -> Result {
    graph.nodes().set_edges(&edges(from, to, count)?, false)
}

#[entry(GraphDestroyNode)]
fn graph_destroy_node(node: Arc<NodeHandle>) -> Result {
    node.destroy()
}

#[entry(GraphNodeGetType)]
fn graph_node_get_type(node: Arc<NodeHandle>, result: Out<u32>) -> Result {
    node.with(|node| result.fill(node.operation.node_type()))
}

#[entry(GraphNodeGetDependencies)]
fn graph_node_get_dependencies(
    node: Arc<NodeHandle>,
    nodes: Out<Address>,
    count: Out<usize>,
) -> Result {
    node.with(|node| deliver(&node.dependencies, nodes, count))
}

#[entry(GraphNodeGetDependentNodes)]
fn graph_node_get_dependent_nodes(
    node: Arc<NodeHandle>,
    nodes: Out<Address>,
    count: Out<usize>,
) -> Result {
    deliver(&node.graph()?.nodes().dependents(node.handle), nodes, count)
}

#[entry(GraphNodeFindInClone)]
fn graph_node_find_in_clone(node: Out<Address>, original: Address, clone: Arc<Graph>) -> Result {
    node.fill(clone.nodes().clone_of(original).ok_or(Error::InvalidValue)?)
}

fn edges(from: In<Address>, to: In<Address>, count: usize) -> Result<Vec<(Address, Address)>> {
    Ok(from.get_all(count)?.into_iter().zip(to.get_all(count)?).collect())
}

/// With no list, gives the count. Otherwise that is the list's length on entry, and what is left over becomes null.
fn deliver(nodes: &[Address], list: Out<Address>, count: Out<usize>) -> Result {
    if list.is_null() {
        return count.fill(nodes.len());
    }
    let room = count.input().get()?;
    list.set_all((0..room).map(|index| nodes.get(index).copied().unwrap_or_default()));
    count.fill(room.min(nodes.len()))
}
