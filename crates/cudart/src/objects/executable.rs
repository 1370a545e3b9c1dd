//! An instantiated graph. A launch puts its nodes in the stream one after another, since each can use all cores.

use std::sync::Arc;

use lanefold_device::stream::Demand;
use lanefold_threads::sync::Mutex;
use rustc_hash::FxHashSet;

use super::graph::Nodes;
use super::timeline::Completion;
use super::{Graph, Operation, Stream, capture};
use crate::boundary::{Address, Object};
use crate::error::{Error, Result, ensure};

pub struct Executable {
    /// Whether a launch frees what the last one has left allocated.
    frees_on_launch: bool,
    state: Mutex<State>,
}

struct State {
    nodes: Nodes,
    order: Vec<usize>,
    disabled: FxHashSet<Address>,
    /// The stream of the last launch, and that launch's end.
    last: Option<(u64, Arc<Completion>)>,
}

/// Why a graph cannot update an executable one. A node is the new graph's.
pub enum Mismatch {
    Topology(Option<Address>),
    NodeType(Address),
}

impl Object for Executable {
    const INVALID: Error = Error::InvalidValue;
}

impl Executable {
    pub fn new(graph: &Graph, frees_on_launch: bool) -> Result<Executable> {
        let nodes = graph.nodes().clone();
        let state =
            State { order: nodes.order()?, nodes, disabled: FxHashSet::default(), last: None };
        Ok(Executable { frees_on_launch, state: state.into() })
    }

    pub fn launch(&self, stream: &Stream) -> Result {
        let mut state = self.state.lock();
        if capture::is_capturing(stream)? {
            return capture::add(stream, Operation::Sequence(state.steps().cloned().collect()));
        }
        let has_leftover =
            |step: &Operation| matches!(step, Operation::Allocate(it) if it.is_live());
        ensure(self.frees_on_launch || !state.steps().any(has_leftover), Error::InvalidValue)?;
        // Launches of one graph never overlap.
        if let Some((_, end)) =
            state.last.take().filter(|(id, end)| *id != stream.id() && !end.is_done())
        {
            stream.timeline.submit(Some(end), Demand::default(), || {})?;
        }
        let outcome = state.steps().try_for_each(|step| step.clone().submit(stream));
        // The graph's allocations must outlast the launch.
        let allocations = Vec::from_iter(
            state.steps().filter(|it| matches!(it, Operation::Allocate(_))).cloned(),
        );
        let end = stream.timeline.submit(None, Demand::default(), || drop(allocations))?;
        state.last = Some((stream.id(), end));
        outcome
    }

    /// Takes the parameters of a graph whose nodes were added in the same way.
    pub fn update(&self, graph: &Graph) -> std::result::Result<(), Mismatch> {
        let (new, mut state) = (graph.nodes().clone(), self.state.lock());
        let old = &mut state.nodes;
        if old.0.len() != new.0.len() {
            return Err(Mismatch::Topology(None));
        }
        for (index, (&handle, node)) in new.0.iter().enumerate() {
            if !old.predecessors(index).eq(new.predecessors(index)) {
                return Err(Mismatch::Topology(Some(handle)));
            }
            if old.0[index].operation.node_type() != node.operation.node_type() {
                return Err(Mismatch::NodeType(handle));
            }
        }
        old.0
            .values_mut()
            .zip(new.0.into_values())
            .for_each(|(old, new)| old.operation = new.operation);
        Ok(())
    }

    /// Here and below, a node is one of the graph that was instantiated.
    pub fn replace(&self, node: Address, operation: Operation) -> Result {
        self.state.lock().nodes.0.get_mut(&node).ok_or(Error::InvalidValue)?.replace(operation)
    }

    pub fn is_enabled(&self, node: Address) -> Result<bool> {
        let state = self.state.lock();
        state.check_switch(node).map(|()| !state.disabled.contains(&node))
    }

    pub fn enable(&self, node: Address, is_enabled: bool) -> Result {
        let mut state = self.state.lock();
        state.check_switch(node)?;
        _ = if is_enabled { state.disabled.remove(&node) } else { state.disabled.insert(node) };
        Ok(())
    }
}

impl State {
    fn steps(&self) -> impl Iterator<Item = &Operation> {
        let nodes = self.order.iter().filter_map(|&index| self.nodes.0.get_index(index));
        nodes.filter(|(handle, _)| !self.disabled.contains(handle)).map(|(_, node)| &node.operation)
    }

    /// Fails unless the node is one that can be disabled.
    fn check_switch(&self, node: Address) -> Result {
        match self.nodes.0.get(&node).map(|node| &node.operation) {
            Some(
                Operation::Launch(_)
                | Operation::Compute(..)
                | Operation::Copy(_)
                | Operation::Fill(_),
            ) => Ok(()),
            _ => Err(Error::InvalidValue),
        }
    }
}
