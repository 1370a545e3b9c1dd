//! A graph of operations, as the host program builds it.

use std::fmt::Write;
use std::sync::{Arc, Weak};

use indexmap::IndexMap;
use lanefold_threads::sync::{Mutex, MutexGuard};
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::Operation;
use crate::boundary::{Address, Object, handles};
use crate::error::{Error, Result, ensure};

pub struct Graph {
    handle: Address,
    nodes: Mutex<Nodes>,
}

/// By their handles, in the order that they were added.
#[derive(Clone, Default)]
pub struct Nodes(pub(super) IndexMap<Address, Node>);

#[derive(Clone)]
pub struct Node {
    pub operation: Operation,
    pub dependencies: Vec<Address>,
    /// The node that it is a clone of.
    original: Option<Address>,
}

/// What a node's handle stands for.
pub struct NodeHandle {
    pub handle: Address,
    graph: Weak<Graph>,
}

impl Object for Graph {
    const INVALID: Error = Error::InvalidValue;
}

impl Object for NodeHandle {
    const INVALID: Error = Error::InvalidValue;
}

impl Graph {
    pub fn new() -> Arc<Graph> {
        Arc::new(Graph { handle: handles::fresh(), nodes: Mutex::default() })
    }

    /// Gives the same handle each time.
    pub fn publish(self: Arc<Graph>) -> Address {
        handles::publish_as::<Graph>(self.handle, self)
    }

    pub fn nodes(&self) -> MutexGuard<'_, Nodes> {
        self.nodes.lock()
    }

    /// Gives the new node's handle.
    pub fn add(
        self: &Arc<Graph>,
        operation: Operation,
        dependencies: Vec<Address>,
    ) -> Result<Address> {
        let mut nodes = self.nodes();
        nodes.check_members(&dependencies)?;
        let handle = self.new_handle();
        nodes.0.insert(handle, Node { operation, dependencies, original: None });
        Ok(handle)
    }

    /// CUDA has no clones of graphs that allocate or free.
    pub fn duplicate(&self) -> Result<Arc<Graph>> {
        let (clone, nodes) = (Graph::new(), self.nodes().clone());
        ensure(!nodes.has_memory_nodes(), Error::NotSupported)?;
        let handles = Vec::from_iter(nodes.0.keys().map(|_| clone.new_handle()));
        for (index, (&original, node)) in nodes.0.iter().enumerate() {
            let dependencies = nodes.predecessors(index).map(|it| handles[it]).collect();
            let (operation, original) = (node.operation.clone(), Some(original));
            clone.nodes().0.insert(handles[index], Node { operation, dependencies, original });
        }
        Ok(clone)
    }

    /// What it does now, as the node of another.
    pub fn as_child(&self) -> Result<Operation> {
        let nodes = self.nodes();
        ensure(!nodes.has_memory_nodes(), Error::NotSupported)?;
        let order = nodes.order()?.into_iter();
        Ok(Operation::Sequence(order.map(|index| nodes.0[index].operation.clone()).collect()))
    }

    fn new_handle(self: &Arc<Graph>) -> Address {
        let handle = handles::fresh();
        handles::publish_as(handle, NodeHandle { handle, graph: Arc::downgrade(self) })
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.nodes.get_mut().0.keys().for_each(|&node| _ = handles::withdraw::<NodeHandle>(node));
    }
}

impl Nodes {
    pub fn handles(&self) -> Vec<Address> {
        self.0.keys().copied().collect()
    }

    pub fn roots(&self) -> Vec<Address> {
        self.handles_where(|node| node.dependencies.is_empty())
    }

    pub fn dependents(&self, of: Address) -> Vec<Address> {
        self.handles_where(|node| node.dependencies.contains(&of))
    }

    pub fn clone_of(&self, original: Address) -> Option<Address> {
        self.handles_where(|node| node.original == Some(original)).pop()
    }

    /// Each is a node, and one that waits for it.
    pub fn edges(&self) -> impl Iterator<Item = (Address, Address)> {
        self.0.iter().flat_map(|(&to, node)| node.dependencies.iter().map(move |&from| (from, to)))
    }

    /// Adds edges that are not there or removes some that are, either all of them or none.
    pub fn set_edges(&mut self, edges: &[(Address, Address)], are_wanted: bool) -> Result {
        let can_change = |&(from, to): &(Address, Address)| {
            let is_there = self.0.get(&to).map(|node| node.dependencies.contains(&from));
            from != to && self.0.contains_key(&from) && is_there == Some(!are_wanted)
        };
        ensure(edges.iter().all(can_change), Error::InvalidValue)?;
        for (from, to) in edges {
            let dependencies = &mut self.0[to].dependencies;
            dependencies.retain(|other| other != from);
            dependencies.extend(are_wanted.then_some(from));
        }
        Ok(())
    }

    /// In the language of Graphviz.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph {\n");
        for (index, node) in self.0.values().enumerate() {
            let label = match &node.operation {
                Operation::Launch(launch) => launch.kernel_name(),
                other => other.title(),
            };
            _ = writeln!(text, "    {index} [label={label:?}];");
            self.predecessors(index).for_each(|from| _ = writeln!(text, "    {from} -> {index};"));
        }
        text + "}\n"
    }

    /// The positions of the nodes, each after those that it waits for. Fails if there is a cycle.
    pub(super) fn order(&self) -> Result<Vec<usize>> {
        let count = self.0.len();
        // The order in which the host program gave the work is the best for the caches.
        if (0..count).all(|index| self.predecessors(index).all(|from| from < index)) {
            return Ok((0..count).collect());
        }
        let mut graph = DiGraph::<(), (), usize>::default();
        (0..count).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(
            (0..count).flat_map(|to| self.predecessors(to).map(move |from| (from, to))),
        );
        let sorted = toposort(&graph, None).map_err(|_| Error::InvalidValue)?;
        Ok(sorted.into_iter().map(|node| node.index()).collect())
    }

    /// The positions of the nodes that the one at a position waits for.
    pub(super) fn predecessors(&self, index: usize) -> impl Iterator<Item = usize> {
        self.0[index].dependencies.iter().filter_map(|it| self.0.get_index_of(it))
    }

    pub(super) fn check_members(&self, handles: &[Address]) -> Result {
        ensure(handles.iter().all(|it| self.0.contains_key(it)), Error::InvalidValue)
    }

    fn has_memory_nodes(&self) -> bool {
        self.0
            .values()
            .any(|it| matches!(it.operation, Operation::Allocate(_) | Operation::Free(_)))
    }

    fn handles_where(&self, is_wanted: impl Fn(&Node) -> bool) -> Vec<Address> {
        self.0.iter().filter(|(_, node)| is_wanted(node)).map(|(&handle, _)| handle).collect()
    }
}

impl NodeHandle {
    pub fn graph(&self) -> Result<Arc<Graph>> {
        self.graph.upgrade().ok_or(Error::InvalidValue)
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
        work(self.graph()?.nodes().0.get_mut(&self.handle).ok_or(Error::InvalidValue)?)
    }

    /// Takes the node and its edges out of its graph.
    pub fn destroy(&self) -> Result {
        let graph = self.graph()?;
        let mut nodes = graph.nodes();
        nodes.0.shift_remove(&self.handle);
        nodes.0.values_mut().for_each(|node| node.dependencies.retain(|&it| it != self.handle));
        handles::withdraw::<NodeHandle>(self.handle).map(drop)
    }
}

impl Node {
    /// Gives it another operation of the same type.
    pub fn replace(&mut self, mut operation: Operation) -> Result {
        ensure(operation.node_type() == self.operation.node_type(), Error::InvalidValue)?;
        // A kernel's parameters do not say whether it is cooperative.
        if let (Operation::Launch(old), Operation::Launch(new)) = (&self.operation, &mut operation)
        {
            new.shape.is_cooperative = old.shape.is_cooperative;
        }
        self.operation = operation;
        Ok(())
    }
}
