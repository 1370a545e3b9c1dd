//! One way to run a region in tiles: all that the vectoriser needs to know.

use lanefold_llvm::{Function, Inst};
use rustc_hash::FxHashMap;

use super::lowering::{Lowering, LoweringContext};
use crate::analysis::{Divergence, Order, Shape, Speculation, Tile};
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
    /// Whether lanes may be inactive from the start, as where the tile hangs over the end of its row.
    pub is_partial: bool,
    lowerings: FxHashMap<Inst<'m>, Lowering>,
}

impl<'a, 'm> Version<'a, 'm> {
    /// One for whole tiles, which gives up on a tile where what it assumes turns out false.
    pub fn fast(order: &'a Order<'m>, tile: Tile, cpu: CpuModel) -> Self {
        let (speculation, inputs) =
            (Some(speculate(order, tile)), tile.input_shapes(order.function()));
        let divergence = Divergence::of(order, inputs, tile.columns, speculation.as_ref());
        Version { speculation, ..Version::lower(divergence, tile, cpu, false) }
    }

    /// One that can run any tile.
    pub fn general(order: &'a Order<'m>, tile: Tile, cpu: CpuModel) -> Self {
        let divergence =
            Divergence::of(order, tile.input_shapes(order.function()), tile.columns, None);
        Version::lower(divergence, tile, cpu, !tile.divides_rows())
    }

    /// The vector variant of a function that is no region. Its arguments all vary, and it runs under a mask.
    pub fn variant_of_callee(order: &'a Order<'m>, tile: Tile, cpu: CpuModel) -> Self {
        let inputs = order.function().params().into_iter().map(|param| (param, Shape::Varying));
        Version::lower(Divergence::of(order, inputs, tile.columns, None), tile, cpu, true)
    }

    fn lower(divergence: Divergence<'a, 'm>, tile: Tile, cpu: CpuModel, is_partial: bool) -> Self {
        let order = divergence.order;
        let (mut lowerings, mut masked) = (FxHashMap::default(), Vec::new());
        for (at, block) in order.blocks.iter().enumerate() {
            let is_masked = match order.rejoins(at) {
                _ if divergence.is_converged(at) => is_partial,
                anchor => anchor.is_none_or(|anchor| masked[anchor]),
            };
            masked.push(is_masked);
            let context = LoweringContext { divergence: &divergence, tile, cpu, is_masked };
            lowerings.extend(block.insts().into_iter().map(|it| (it, Lowering::of(it, &context))));
        }
        Version { tile, cpu, divergence, speculation: None, is_partial, lowerings }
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
