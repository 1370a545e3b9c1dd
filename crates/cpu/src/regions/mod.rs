//! Cuts a kernel into regions that hold no barrier.
//!
//! ```text
//! a(); for (..) { b(); barrier(); c(); }      0: a(); next = 1      2: c(); next = again ? 1 : done
//!                                             1: b(); next = 2
//! ```
//!
//! A region is the code from one cut to whichever it meets next, for one work-item. It ends by naming
//! that cut, and the work-group function runs the region that starts there once every work-item is
//! through. So a barrier may stand anywhere, and nothing has to be proved about it.
//!
//! A value that is live across a cut is recomputed if that is cheap, kept once if it is the same for
//! the whole group, and otherwise kept in an array in the frame.

mod cuts;
mod extract;
mod inductions;
mod merging;
mod recompute;
mod storage;

use lanefold_abi::Variant;
use lanefold_llvm::{Function, Opcode};
use rustc_hash::FxHashSet;

use crate::analysis::{Divergence, Liveness, Order, Shape};
use crate::frame::Frame;
use crate::inputs::Input;
use crate::waiting;
use cuts::Cuts;
use storage::SpillLayout;

pub use merging::{mark_barriers_to_merge, merge_barriers};

/// How the names of regions, and of their vector versions, start.
pub const PREFIX: &str = "lanefold.region.";

/// What a region leaves as the next one when its work-items have returned.
pub const DONE: i64 = -1;
/// What it leaves when they wait at different barriers.
pub const DIVERGED: i64 = -2;

/// A function that takes the kernel's parameters, and then the uniform values that it reads.
pub struct Region {
    pub name: String,
    /// The regions that may follow.
    pub successors: Vec<usize>,
    /// The numbers of the uniform values that it takes.
    pub reads: Vec<usize>,
    /// Those that it may write to its [`Input::Outcome`], each with its offset there. At offset 0
    /// is the `i32` number of the next region.
    pub writes: Vec<(usize, u64)>,
    /// The size of its outcome.
    pub outcome_bytes: u64,
}

/// Replaces the kernel with its regions, of which the first is the entry.
pub fn split(kernel: Function, variant: &Variant, frame: &mut Frame) -> Vec<Region> {
    let barriers = cuts::isolate_barriers(kernel);
    let order = Order::of(kernel);
    let is_barrier = |block: usize| barriers.contains(&order.blocks[block]);
    let follows_poll = waiting::reachable_from_polls(&order, is_barrier);
    let is_out_of_step = kernel.attributes().has(merging::OUT_OF_STEP);
    let unsteady: FxHashSet<_> = (0..order.blocks.len())
        .filter(|&block| is_out_of_step && is_barrier(block))
        .flat_map(|block| &order.loops[block])
        .collect();
    let analyse = || {
        let looped = order
            .insts()
            .filter(|&(block, _)| order.loops[block].iter().any(|it| unsteady.contains(it)));
        let carried =
            looped.filter(|(_, inst)| inst.opcode() == Opcode::Phi || inst.reads_memory());
        let divergent = Input::all().filter(|input| input.is_divergent(variant));
        // Work-items that take turns under a lock read different values from one address, with no race.
        let guarded = order.blocks.iter().zip(&follows_poll).filter(|(_, follows)| **follows);
        let loads = guarded.flat_map(|(block, _)| block.insts());
        let loads = loads.filter(|inst| inst.opcode() == Opcode::Load).map(|load| load.value());
        let varying = divergent
            .map(|input| input.of(kernel))
            .chain(loads)
            .chain(carried.map(|(_, inst)| inst.value()));
        Divergence::of(&order, varying.map(|value| (value, Shape::Varying)), 1, None)
    };
    inductions::split_off_progress(&analyse(), &barriers);
    let divergence = analyse();
    let cuts = Cuts::choose(&divergence, &barriers);
    let starts: Vec<_> = cuts.all.iter().map(|cut| cut.start).collect();
    let is_uniform = |value| divergence.shape(value).is_uniform();
    recompute::recompute_cheap_values(&Liveness::across(kernel, &starts), is_uniform);
    let liveness = Liveness::across(kernel, &starts);
    let storage = SpillLayout::assign(&liveness, &cuts, is_uniform, variant, frame);
    let regions = extract::extract_all(kernel, variant, &cuts, &liveness, &storage);
    kernel.erase();
    regions
}
