//! One way to run a region in tiles: all that the vectoriser needs to know.

use lanefold_llvm::{Function, Inst};
use rustc_hash::FxHashMap;

use super::lowering::{Lowering, Site};
use crate::analysis::{Divergence, Order, Speculation, Tile};
use crate::inputs::Input;
use crate::model::CpuModel;

/// A larger region speculates on nothing. A second version would take long to compile and gain little.
const MAX_SPECULATING_INSTS: usize = 4000;
/// An id is tested against a constant only if its range spans this many tiles.
const MIN_TILES_PER_THRESHOLD: u32 = 4;

pub struct Version<'a, 'm> {
    pub tile: Tile,
    pub cpu: CpuModel,
    pub divergence: Divergence<'a, 'm>,
    pub speculation: Option<Speculation<'m>>,
    /// Whether the tile may hang over the end of its row.
    pub is_partial: bool,
    lowerings: FxHashMap<Inst<'m>, Lowering>,
}

impl<'a, 'm> Version<'a, 'm> {
    /// One for whole tiles, which gives up on a tile where what it assumes turns out false.
    pub fn fast(order: &'a Order<'m>, tile: Tile, cpu: CpuModel) -> Self {
        Version::new(order, tile, cpu, Some(speculate(order, tile)))
    }

    /// One that can run any tile.
    pub fn general(order: &'a Order<'m>, tile: Tile, cpu: CpuModel) -> Self {
        Version::new(order, tile, cpu, None)
    }

    fn new(
        order: &'a Order<'m>,
        tile: Tile,
        cpu: CpuModel,
        speculation: Option<Speculation<'m>>,
    ) -> Self {
        let inputs = tile.input_shapes(order.function());
        let divergence = Divergence::of(order, inputs, tile.columns, speculation.as_ref());
        let is_partial = speculation.is_none() && !tile.divides_rows();
        let (mut lowerings, mut masked) = (FxHashMap::default(), Vec::new());
        for (at, block) in order.blocks.iter().enumerate() {
            let is_masked = match order.rejoins(at) {
                _ if divergence.is_converged(at) => is_partial,
                anchor => anchor.is_none_or(|anchor| masked[anchor]),
            };
            masked.push(is_masked);
            let site = Site { divergence: &divergence, tile, cpu, is_masked };
            lowerings.extend(block.insts().into_iter().map(|it| (it, Lowering::of(it, &site))));
        }
        Version { tile, cpu, divergence, speculation, is_partial, lowerings }
    }

    pub fn region(&self) -> Function<'m> {
        self.divergence.order.function()
    }

    pub fn lowering(&self, inst: Inst<'m>) -> Lowering {
        self.lowerings[&inst]
    }
}

fn speculate<'m>(order: &Order<'m>, tile: Tile) -> Speculation<'m> {
    let region = order.function();
    if region.insts().len() > MAX_SPECULATING_INSTS {
        return Speculation::default();
    }
    let transient = [Input::Transient, Input::Outcome].map(|input| input.of(region));
    let sweeps = |axis: &usize| {
        [tile.columns, tile.rows][*axis] * MIN_TILES_PER_THRESHOLD > tile.grid.sizes[*axis]
    };
    let ids =
        (0..2).filter(sweeps).map(|axis| Input::LocalId(tile.grid.dimensions[axis]).of(region));
    Speculation::of(order, &transient, &ids.collect::<Vec<_>>())
}
