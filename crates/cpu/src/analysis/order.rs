//! The order in which lanes that disagree take turns through a function's blocks.
//!
//! It is topological but for back edges, and keeps together both the blocks of a loop and the blocks
//! that one block dominates within its loop. So a loop's latch is its last block, and skipping a
//! block that no lane has reached can skip all that depends on it.

use lanefold_llvm::{Block, Function, Inst};
use lanefold_passes::analysis::cfg::{Cfg, flood};

/// A function's blocks by position. Its loops must be natural, with a preheader, one latch and
/// exits that nothing else leads to.
pub struct Order<'m> {
    pub blocks: Vec<Block<'m>>,
    /// The target of each edge out, in the terminator's order.
    pub successors: Vec<Vec<usize>>,
    /// The headers of the loops around a block, innermost first.
    pub loops: Vec<Vec<usize>>,
    /// The nearest strict dominator in the same loop. It runs once before each run of the block.
    /// The entry and loop headers have none.
    pub anchor: Vec<Option<usize>>,
}

impl<'m> Order<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let cfg = Cfg::of(function);
        assert!(cfg.is_reducible, "the control flow has been made reducible");
        let sequence = sequence(&cfg);
        let mut position = vec![0; sequence.len()];
        for (at, &block) in sequence.iter().enumerate() {
            position[block] = at;
        }
        let anchor = |block: usize| {
            let dominators =
                std::iter::successors(Some(block), |&b| (b > 0).then(|| cfg.dominator[b]));
            let is_header = cfg.loop_of[block] == Some(block);
            let mut candidates = dominators.skip(1).take_while(|_| !is_header);
            candidates.find(|&above| cfg.loop_of[above] == cfg.loop_of[block])
        };
        let each = || sequence.iter().copied();
        Order {
            blocks: each().map(|b| cfg.blocks[b]).collect(),
            successors: each()
                .map(|b| cfg.successors[b].iter().map(|&s| position[s]).collect())
                .collect(),
            loops: each().map(|b| cfg.loops_around(b).map(|h| position[h]).collect()).collect(),
            anchor: each().map(|b| anchor(b).map(|above| position[above])).collect(),
        }
    }

    pub fn function(&self) -> Function<'m> {
        self.blocks[0].function()
    }

    /// The instructions, each with the position of its block.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (usize, Inst<'m>)> {
        let blocks = self.blocks.iter().enumerate();
        blocks.flat_map(|(at, block)| block.insts().into_iter().map(move |inst| (at, inst)))
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.loops[block].first() == Some(&block)
    }

    /// The block's anchor, if every lane that passes it comes on to the block.
    pub fn rejoins(&self, block: usize) -> Option<usize> {
        let stays_behind = |between: usize| self.successors[between].iter().all(|&to| to <= block);
        self.anchor[block].filter(|&anchor| (anchor..block).all(stays_behind))
    }

    /// Whether every path from the entry to the end passes the block.
    pub fn is_unconditional(&self, block: usize) -> bool {
        self.successors[..block].iter().flatten().all(|&to| to <= block)
    }

    /// For each block, whether a path leads to it from one of `starts`, through blocks that are open.
    pub fn reachable_from(
        &self,
        starts: impl IntoIterator<Item = usize>,
        is_open: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let open = |block: usize| self.successors[block].iter().copied().filter(|&to| is_open(to));
        flood(self.blocks.len(), starts, open)
    }

    /// For each block, whether a path leads from it to one of `ends`, through blocks that are open.
    pub fn reaching(
        &self,
        ends: impl IntoIterator<Item = usize>,
        is_open: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.blocks.len()];
        for (block, targets) in self.successors.iter().enumerate() {
            targets.iter().filter(|&&to| is_open(to)).for_each(|&to| sources[to].push(block));
        }
        flood(self.blocks.len(), ends, |block| sources[block].iter().copied())
    }

    /// Whether an edge from the block leaves its innermost loop.
    pub fn exits_loop(&self, block: usize) -> bool {
        let leaves =
            |header| self.successors[block].iter().any(|&to| !self.loops[to].contains(header));
        self.loops[block].first().is_some_and(leaves)
    }
}

/// Walks the dominator tree, with the blocks that follow a loop moved behind its body.
fn sequence(cfg: &Cfg) -> Vec<usize> {
    let count = cfg.blocks.len();
    let (mut inside, mut after) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for block in 1..count {
        let parent = cfg.dominator[block];
        match cfg.loops_around(parent).filter(|&header| !cfg.is_in_loop(block, header)).last() {
            Some(left) => after[left].push(block),
            None => inside[parent].push(block),
        }
    }
    let (mut sequence, mut stack) = (Vec::with_capacity(count), vec![0]);
    while let Some(block) = stack.pop() {
        sequence.push(block);
        stack.extend(inside[block].iter().chain(&after[block]).rev());
    }
    sequence
}
