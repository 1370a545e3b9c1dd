//! What a function reaches: its callees at any depth, and the data that they use.
//!
//! A direct call reaches its callee, unless that is a graphics entry point. An indirect call
//! reaches every defined non-kernel function of the call's type whose address is taken. A variable
//! reaches the variables that its initialiser names. To name a function is not to reach it.
//!
//! Shared constants and function types are nodes of the graph, which keeps its size linear in the
//! module's. [`Reach::gather`] answers for all functions in one sweep, callees first.

use lanefold_llvm::{Function, Global, Module, Type, Value};
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Nodes, reachable};
use super::index_sets::{IndexSets, Set};
use super::references::{is_used_list, may_name_symbol, symbolic_operands};

/// A snapshot of a module's calls and uses of data.
pub struct Reach<'m> {
    nodes: Nodes<ReachNode<'m>>,
    graph: DiGraph<(), ()>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ReachNode<'m> {
    /// A function, variable, alias or compound constant.
    Value(Value<'m>),
    /// Whatever an indirect call of this type may call.
    Signature(Type<'m>),
}

/// For each function, the marks on all that it reaches.
pub struct Gathered<'m> {
    sets: IndexSets,
    by_function: FxHashMap<Function<'m>, Set>,
}

impl<'m> Reach<'m> {
    /// The graph of a module.
    pub fn of(module: &'m Module) -> Self {
        let mut reach = Reach { nodes: Nodes::default(), graph: DiGraph::new() };
        let mut data = Vec::new();
        for function in module.functions() {
            reach.add_code(function, &mut data);
        }
        for variable in module.variables().into_iter().filter(|it| !is_used_list(it.global())) {
            data.push(variable.value());
        }
        reach.add_data(data);
        reach
    }

    /// Adds a function's calls, and lists the constants that it uses in other ways.
    fn add_code(&mut self, function: Function<'m>, data: &mut Vec<Value<'m>>) {
        let caller = self.node(ReachNode::Value(function.value()));
        for inst in function.insts() {
            let mut operands = inst.operand_count();
            match inst.callee() {
                Some(callee) => {
                    operands -= 1;
                    if !callee.calling_convention().is_shader() {
                        self.link(caller, ReachNode::Value(callee.value()));
                    }
                }
                None if inst.is_call() && !inst.called_operand().is_inline_asm() => {
                    self.link(caller, ReachNode::Signature(inst.called_type()));
                }
                None => {}
            }
            for operand in inst.operands().take(operands).filter(|&it| may_name_symbol(it)) {
                self.link_use(caller, operand, data);
            }
        }
    }

    /// Takes constants apart. A function found among them has its address taken.
    fn add_data(&mut self, mut data: Vec<Value<'m>>) {
        let mut seen = FxHashSet::default();
        while let Some(value) = data.pop() {
            if !seen.insert(value) {
                continue;
            }
            if let Some(function) = value.as_function() {
                let convention = function.calling_convention();
                if !function.is_declaration() && !convention.is_kernel() && !convention.is_shader()
                {
                    let signature = self.node(ReachNode::Signature(function.value_type()));
                    self.link(signature, ReachNode::Value(value));
                }
            } else if value.operands().all(|operand| operand.as_block().is_none()) {
                let holder = self.node(ReachNode::Value(value));
                symbolic_operands(value).for_each(|part| self.link_use(holder, part, &mut data));
            }
        }
    }

    fn link_use(&mut self, user: NodeIndex, used: Value<'m>, data: &mut Vec<Value<'m>>) {
        if used.as_function().is_none() {
            self.link(user, ReachNode::Value(used));
        }
        data.push(used);
    }

    fn link(&mut self, from: NodeIndex, to: ReachNode<'m>) {
        let to = self.node(to);
        self.graph.add_edge(from, to, ());
    }

    fn node(&mut self, node: ReachNode<'m>) -> NodeIndex {
        match self.nodes.insert_full(node) {
            (_, true) => self.graph.add_node(()),
            (index, false) => NodeIndex::new(index),
        }
    }

    fn find(&self, value: Value<'m>) -> Option<NodeIndex> {
        self.nodes.get_index_of(&ReachNode::Value(value)).map(NodeIndex::new)
    }

    fn symbol(&self, node: NodeIndex) -> Option<Global<'m>> {
        match self.nodes[node.index()] {
            ReachNode::Value(value) => value.as_global(),
            ReachNode::Signature(_) => None,
        }
    }

    /// The functions and variables that any of the roots reaches. A root is among them only if it
    /// is called. One call takes time in proportion to all that it finds.
    pub fn beyond(&self, roots: impl IntoIterator<Item = Function<'m>>) -> FxHashSet<Global<'m>> {
        let successors = |node| self.graph.neighbors(node);
        let first =
            roots.into_iter().filter_map(|root| self.find(root.value())).flat_map(successors);
        reachable(first, successors).into_iter().filter_map(|node| self.symbol(node)).collect()
    }

    /// A shortest chain of calls and initialisers from a function to a symbol, with both ends.
    pub fn path(&self, from: Function<'m>, to: Global<'m>) -> Option<Vec<Global<'m>>> {
        let (start, end) = (self.find(from.value())?, self.find(to.value())?);
        let (_, path) = astar(&self.graph, start, |node| node == end, |_| 1, |_| 0)?;
        Some(path.into_iter().filter_map(|node| self.symbol(node)).collect())
    }

    /// Spreads numbered marks from functions, variables and constants to whatever reaches them.
    pub fn gather(&self, marks: &[(Value<'m>, usize)]) -> Gathered<'m> {
        let mut sets = IndexSets::new(marks.iter().map(|&(_, mark)| mark + 1).max().unwrap_or(0));
        let mut by_node = vec![Set::default(); self.nodes.len()];
        for &(value, mark) in marks {
            if let Some(node) = self.find(value) {
                let single = sets.single(mark);
                by_node[node.index()] = sets.union(by_node[node.index()], single);
            }
        }
        let mut by_function = FxHashMap::default();
        for cycle in kosaraju_scc(&self.graph) {
            let next = cycle.iter().flat_map(|&node| self.graph.neighbors(node));
            let sources = next.chain(cycle.iter().copied());
            let set = sources.fold(Set::default(), |set, it| sets.union(set, by_node[it.index()]));
            for node in cycle.into_iter().filter(|_| set != Set::default()) {
                by_node[node.index()] = set;
                let function = self.symbol(node).and_then(|symbol| symbol.as_function());
                by_function.extend(function.map(|function| (function, set)));
            }
        }
        Gathered { sets, by_function }
    }
}

impl<'m> Gathered<'m> {
    /// The marks on a function and on all that it reaches, ascending.
    pub fn of(&self, function: Function<'m>) -> Vec<usize> {
        self.by_function.get(&function).map(|&set| self.sets.members(set)).unwrap_or_default()
    }
}
