//! Chooses how each region runs over the work-items of a group.

mod cost;
mod summary;

use lanefold_llvm::{Function, Inst, Opcode};

use crate::analysis::{Divergence, Order, Speculation};
use crate::builtins::CALLS_HOST;
use crate::combine::combine_fields;
use crate::inputs::Input;
use crate::tile::{Grid, Tile};
use crate::vectorise::{self, Version, can_widen};
use crate::{Simd, Variant};
pub use summary::{Fallback, FallbackKind, Mode, RegionSummary, ScalarCause};

/// The most work-items that run at the same time.
pub const MAX_LANES: u32 = 64;
/// A larger region gets one version, one register wide. More would take long to compile and gain little.
const MAX_TUNED_INSTS: usize = 4000;
/// An id is tested against a constant only if its range spans this many tiles.
const MIN_TILES_PER_THRESHOLD: u32 = 4;

pub enum Plan<'m> {
    /// It does the same for every work-item and touches no memory of theirs, so it runs once.
    Once,
    /// For one work-item after another.
    Scalar(ScalarCause),
    /// Tile by tile. `general` takes the tiles that `fast` gives up on, and the end of each row.
    Vector { fast: Vectorised<'m>, general: Option<Vectorised<'m>>, lane_by_lane: Vec<Fallback> },
}

#[derive(Clone, Copy)]
pub struct Vectorised<'m> {
    pub tile: Tile,
    pub function: Function<'m>,
}

/// Decides, and makes the vector versions that the decision calls for.
pub fn plan<'m>(region: Function<'m>, variant: &Variant, simd: Simd) -> Plan<'m> {
    let (order, grid) = (Order::of(region), Grid::of(variant));
    if is_impersonal(region, variant) {
        return Plan::Once;
    }
    if let Some(cause) = must_stay_scalar(&order, variant) {
        return Plan::Scalar(cause);
    }
    let planner =
        Planner { region, order: &order, simd, is_huge: region.insts().len() > MAX_TUNED_INSTS };
    let row = grid.tile(simd.lanes(), 1);
    combine_fields(&planner.analyse(row, Some(&planner.speculation(row))));
    let tile = match variant.width {
        Some(lanes) => widest_rows(grid, lanes),
        None => match planner.cheapest(grid) {
            Some(tile) => tile,
            None => return Plan::Scalar(ScalarCause::Cheaper),
        },
    };
    let grid = tile.grid;
    let make = |tile: Tile, speculation: Option<&Speculation<'m>>| {
        let divergence = planner.analyse(tile, speculation);
        let is_partial = speculation.is_none() && !grid.sizes[0].is_multiple_of(tile.columns);
        let version = Version { region, tile, divergence: &divergence, speculation, is_partial };
        (Vectorised { tile, function: vectorise::vectorise(&version) }, divergence)
    };
    let (fast, divergence) = make(tile, Some(&planner.speculation(tile)));
    let needs_general = divergence.may_restart() || !grid.sizes[0].is_multiple_of(tile.columns);
    let general = needs_general.then(|| make(grid.tile(tile.columns.min(simd.lanes()), 1), None).0);
    Plan::Vector { fast, general, lane_by_lane: summary::lane_by_lane(&divergence) }
}

fn is_impersonal(region: Function, variant: &Variant) -> bool {
    let outcome = Input::Outcome.of(region);
    let is_private = |inst: Inst| {
        !inst.has_side_effects() || inst.address().map(crate::analysis::object) == Some(outcome)
    };
    Input::all().all(|input| !input.is_personal(variant) || !input.of(region).is_used())
        && region.insts().into_iter().all(is_private)
}

fn must_stay_scalar(order: &Order, variant: &Variant) -> Option<ScalarCause> {
    if variant.width == Some(1) {
        return Some(ScalarCause::Requested);
    }
    if variant.items() == 1 {
        return Some(ScalarCause::SingleItem);
    }
    let objection = |block: usize, inst: Inst| {
        // Lanes that wait for one another, as for a lock, would wait for ever if they ran in step.
        let may_spin = !order.loops[block].is_empty()
            && (inst.is_atomic() || inst.is_volatile())
            && inst.is_used();
        // One work-item's lines of output belong together.
        let may_print = inst.is_call() && inst.attributes().has(CALLS_HOST);
        let is_unwieldy = |value: lanefold_llvm::Value| !can_widen(value.ty());
        let has_odd_type =
            inst.opcode() != Opcode::Br && inst.operands().chain([inst.value()]).any(is_unwieldy);
        if may_spin {
            Some(ScalarCause::MaySpin(inst.location()))
        } else if may_print {
            Some(ScalarCause::Prints(inst.location()))
        } else {
            has_odd_type.then(|| ScalarCause::OddType(inst.location()))
        }
    };
    order
        .blocks
        .iter()
        .enumerate()
        .find_map(|(at, block)| block.insts().into_iter().find_map(|inst| objection(at, inst)))
}

struct Planner<'a, 'm> {
    region: Function<'m>,
    order: &'a Order<'m>,
    simd: Simd,
    is_huge: bool,
}

impl<'a, 'm> Planner<'a, 'm> {
    fn speculation(&self, tile: Tile) -> Speculation<'m> {
        if self.is_huge {
            return Speculation::default();
        }
        let transient = [Input::Transient, Input::Outcome].map(|input| input.of(self.region));
        let sweeps = |axis: &usize| {
            [tile.columns, tile.rows][*axis] * MIN_TILES_PER_THRESHOLD > tile.grid.sizes[*axis]
        };
        let ids = (0..2)
            .filter(sweeps)
            .map(|axis| Input::LocalId(tile.grid.dimensions[axis]).of(self.region));
        Speculation::of(self.order, &transient, &ids.collect::<Vec<_>>())
    }

    fn analyse(&self, tile: Tile, speculation: Option<&Speculation<'m>>) -> Divergence<'a, 'm> {
        Divergence::of(self.order, tile.input_shapes(self.region), tile.columns, speculation)
    }

    /// The tile that costs least for each work-item, unless scalar code costs less still.
    fn cheapest(&self, grid: Grid) -> Option<Tile> {
        let grids = [grid].into_iter().chain(grid.transposed());
        let mut candidates: Vec<_> = grids.flat_map(|grid| candidates(grid, self.simd)).collect();
        candidates.retain(|tile| !self.is_huge || tile.lanes() <= self.simd.lanes());
        let price = |tile: Tile| {
            let cost =
                cost::vector(&self.analyse(tile, Some(&self.speculation(tile))), tile, self.simd);
            tracing::trace!(
                "{}: {cost:.1} for each work-item in tiles of {tile}",
                self.region.name()
            );
            (cost, tile)
        };
        let narrowest = self.analyse(candidates[0], Some(&self.speculation(candidates[0])));
        let scalar = cost::scalar(&narrowest);
        tracing::trace!("{}: {scalar:.1} for each work-item as scalar code", self.region.name());
        let (cost, tile) = candidates.into_iter().map(price).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (cost < scalar).then_some(tile)
    }
}

/// The tile of at most this many lanes that has the longest rows.
fn widest_rows(grid: Grid, lanes: u32) -> Tile {
    let [length, height, _] = grid.sizes;
    let columns = lanes.min(1 << length.ilog2());
    grid.tile(columns, (lanes / columns).min(1 << height.trailing_zeros()))
}

/// Tiles of one register or more, in every shape whose rows fill a register.
fn candidates(grid: Grid, simd: Simd) -> Vec<Tile> {
    let mut tiles = Vec::new();
    for lanes in (simd.lanes().ilog2()..=MAX_LANES.ilog2()).map(|power| 1 << power) {
        let widest = widest_rows(grid, lanes);
        let fold = |tile: &Tile| Some(grid.tile(tile.columns / 2, tile.rows * 2));
        let fits =
            |tile: &Tile| tile.columns >= simd.lanes() && grid.sizes[1].is_multiple_of(tile.rows);
        tiles.push(widest);
        tiles.extend(std::iter::successors(fold(&widest), fold).take_while(fits));
    }
    tiles.dedup();
    tiles
}
