//! A function's control-flow graph, with its dominators and natural loops.
//!
//! Reachable blocks are numbered in reverse post-order, so a block's dominators have smaller
//! numbers, and only an edge that closes a cycle leads to a number that is not larger.

use std::cell::RefCell;
use std::iter::{repeat, zip};

use lanefold_llvm::{Block, Function, Inst, Opcode};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::graph::post_order;

/// A snapshot of the graph. Every vector is indexed by block number, and the entry is 0.
pub struct Cfg<'m> {
    /// The reachable blocks.
    pub blocks: Vec<Block<'m>>,
    /// The target of each edge out, in the terminator's order.
    pub successors: Vec<Vec<usize>>,
    /// The source of each edge in, ascending.
    pub predecessors: Vec<Vec<usize>>,
    /// The immediate dominator. The entry is its own.
    pub dominator: Vec<usize>,
    /// The header of the innermost loop that holds the block. A header is in its own loop.
    pub loop_of: Vec<Option<usize>>,
    /// For a header, the header of the next loop out.
    pub outer_loop: Vec<Option<usize>>,
    /// Whether every cycle is a natural loop, entered only at its header.
    pub is_reducible: bool,
    numbers: FxHashMap<Block<'m>, usize>,
}

impl<'m> Cfg<'m> {
    /// The graph of a definition.
    pub fn of(function: Function<'m>) -> Self {
        let blocks = reverse_post_order(function.entry(), |_| true);
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let targets = |block: &Block<'m>| block.successors().iter().map(|it| numbers[it]).collect();
        let successors: Vec<Vec<usize>> = blocks.iter().map(targets).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (source, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(source));
        }
        let edges = successors.iter().enumerate().flat_map(|(from, to)| zip(repeat(from), to));
        let dominator = dominators(0, edges.map(|(from, &to)| (from, to)));
        let mut cfg = Cfg {
            dominator: dominator.into_iter().map(|parent| parent.unwrap_or(0)).collect(),
            loop_of: vec![None; blocks.len()],
            outer_loop: vec![None; blocks.len()],
            is_reducible: true,
            blocks,
            successors,
            predecessors,
            numbers,
        };
        cfg.find_loops();
        cfg
    }

    /// The number of a block, if it is reachable.
    pub fn number(&self, block: Block<'m>) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    /// Whether every path to `block` passes `candidate`.
    pub fn dominates(&self, candidate: usize, mut block: usize) -> bool {
        while block > candidate {
            block = self.dominator[block];
        }
        block == candidate
    }

    /// The headers of the loops that hold a block, innermost first.
    pub fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loop_of[block], |&header| self.outer_loop[header])
    }

    /// For each block, the first other that all its paths to a return pass, if there is one.
    pub fn post_dominators(&self) -> Vec<Option<usize>> {
        let exit = self.blocks.len();
        let sources =
            |block: usize| self.predecessors[block].iter().map(move |&from| (block, from));
        let returns = (0..exit).filter(|&it| self.blocks[it].terminator().opcode() == Opcode::Ret);
        let edges = (0..exit).flat_map(sources).chain(returns.map(|block| (exit, block)));
        let parents = dominators(exit, edges);
        (0..exit).map(|block| parents[block].filter(|&it| it != exit)).collect()
    }

    /// Whether any block can run twice.
    pub fn has_cycles(&self) -> bool {
        !self.is_reducible || self.loop_of.iter().any(Option::is_some)
    }

    /// Whether a block lies in the loop with this header.
    pub fn is_in_loop(&self, block: usize, header: usize) -> bool {
        self.loops_around(block).any(|around| around == header)
    }

    /// The blocks that branch back to a header.
    pub fn latches(&self, header: usize) -> impl Iterator<Item = usize> {
        self.predecessors[header].iter().copied().filter(move |&source| source >= header)
    }

    /// The terminators that can leave a loop, each with the header of that loop.
    pub fn loop_exits(&self) -> impl Iterator<Item = (usize, Inst<'m>)> {
        self.successors.iter().enumerate().flat_map(move |(block, targets)| {
            let is_left = move |&it: &usize| targets.iter().any(|&to| !self.is_in_loop(to, it));
            zip(self.loops_around(block).filter(is_left), repeat(self.blocks[block].terminator()))
        })
    }

    /// Walks back from each latch. Inner loops come first, and are then stepped over whole.
    fn find_loops(&mut self) {
        for header in (0..self.blocks.len()).rev() {
            let (mut stack, side_entries): (Vec<_>, Vec<_>) =
                self.latches(header).partition(|&source| self.dominates(header, source));
            self.is_reducible &= side_entries.is_empty();
            if !stack.is_empty() {
                self.loop_of[header] = Some(header);
            }
            while let Some(block) = stack.pop() {
                let outermost = self.loops_around(block).last();
                match outermost {
                    Some(inner) if inner == header => continue,
                    Some(inner) => self.outer_loop[inner] = Some(header),
                    None => self.loop_of[block] = Some(header),
                }
                stack.extend(&self.predecessors[outermost.unwrap_or(block)]);
            }
        }
    }
}

/// The instruction before which an operand must be ready. A phi's comes from a predecessor.
pub fn point_of_use(user: Inst<'_>, index: usize) -> Inst<'_> {
    if user.opcode() == Opcode::Phi { user.incoming_block(index).terminator() } else { user }
}

/// For each of `count` nodes, whether it is one of `starts` or a path leads to it from one.
pub fn flood<I: Iterator<Item = usize>>(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    neighbours: impl Fn(usize) -> I,
) -> Vec<bool> {
    let (mut is_reached, mut stack) = (vec![false; count], Vec::from_iter(starts));
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            stack.extend(neighbours(node));
        }
    }
    is_reached
}

/// The blocks that `entry` leads to. `follows` is asked about the target of each edge.
pub fn reverse_post_order<'m>(
    entry: Block<'m>,
    follows: impl FnMut(Block<'m>) -> bool,
) -> Vec<Block<'m>> {
    let follows = RefCell::new(follows);
    let mut order = post_order([entry], |block| {
        block.successors().into_iter().rev().filter(|&target| follows.borrow_mut()(target))
    });
    order.reverse();
    order
}

/// The immediate dominator of each node but the root, if the root leads to it.
fn dominators(root: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Option<usize>> {
    // The added edge makes the root a node even if it has no other.
    let graph = DiGraph::<(), (), usize>::from_edges(edges.chain([(root, root)]));
    let tree = simple_fast(&graph, NodeIndex::new(root));
    graph.node_indices().map(|node| tree.immediate_dominator(node).map(NodeIndex::index)).collect()
}
