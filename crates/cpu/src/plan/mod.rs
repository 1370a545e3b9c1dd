//! Chooses how each region runs over the work-items of a group.

mod cost;
mod summary;

use lanefold_abi::{MAX_LANES, Variant};
use lanefold_ir::CrossLane;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Function, Inst, Opcode};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::spin::may_poll;

use crate::Simd;
use crate::analysis::{Divergence, Order, Speculation};
use crate::combine::combine_fields;
use crate::frame::Frame;
use crate::inputs::Input;
use crate::tile::{Grid, Tile};
use crate::vectorise::{self, Version, can_widen};
use crate::waiting::Suspension;
use crate::words::access_as_words;

pub use summary::{Fallback, FallbackKind, Mode, RegionSummary, ScalarCause};

/// A larger region gets one version. More would take long to compile and gain little.
const MAX_TUNED_INSTS: usize = 4000;
/// A tile has no more registers than keep the code below this, since compiling takes time in proportion.
const MAX_WIDENED_INSTS: usize = 1200;
/// An id is tested against a constant only if its range spans this many tiles.
const MIN_TILES_PER_THRESHOLD: u32 = 4;

pub struct Plan<'m> {
    pub execution: Execution<'m>,
    /// If its work-items may have to wait for one another.
    pub suspension: Option<Suspension<'m>>,
    /// The suspension's continuation for a whole sub-group, if it needs one.
    pub vector_continuation: Option<Function<'m>>,
}

pub enum Execution<'m> {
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
    /// Whether tiles follow each other down the columns of the group, and not along its rows.
    pub goes_down: bool,
}

impl<'m> From<Execution<'m>> for Plan<'m> {
    fn from(execution: Execution<'m>) -> Self {
        Plan { execution, suspension: None, vector_continuation: None }
    }
}

/// Decides, and makes the vector versions that the decision calls for. Suspended work-items get room in
/// the frame.
pub fn plan<'m>(
    region: Function<'m>,
    variant: &Variant,
    simd: Simd,
    frame: &mut Frame,
) -> Result<Plan<'m>, Diagnostic> {
    let (order, grid) = (Order::of(region), Grid::of(variant));
    if is_impersonal(region, variant) {
        return Ok(Execution::Once.into());
    }
    let sub_group = sub_group_tile(region, grid)?;
    if let Some(cause) = must_stay_scalar(&order, variant).filter(|_| sub_group.is_none()) {
        let suspension = Suspension::plan(&order, &[], variant.items(), frame);
        suspension.iter().for_each(Suspension::add_scalar_exits);
        return Ok(Plan { suspension, ..Execution::Scalar(cause).into() });
    }
    let planner =
        Planner { region, order: &order, simd, is_huge: region.insts().len() > MAX_TUNED_INSTS };
    let row = grid.tile(simd.lanes(), 1);
    combine_fields(&planner.analyse(row, Some(&planner.speculation(row))));
    access_as_words(region);
    let requested = sub_group.or(variant.width.map(|lanes| widest_rows(grid, lanes)));
    let Some(tile) = requested.or_else(|| planner.cheapest(grid)) else {
        return Ok(Execution::Scalar(ScalarCause::Cheaper).into());
    };
    let (grid, speculation) = (tile.grid, planner.speculation(tile));
    let divergence = planner.analyse(tile, Some(&speculation));
    let needs_general = divergence.may_restart() || !grid.sizes[0].is_multiple_of(tile.columns);
    let narrow = sub_group.unwrap_or(grid.tile(tile.columns.min(simd.lanes()), 1));
    let general = needs_general.then(|| planner.analyse(narrow, None));
    let versions: Vec<_> = [&divergence].into_iter().chain(&general).collect();
    let suspension =
        sub_group.and_then(|_| Suspension::plan(&order, &versions, variant.items(), frame));
    let make = |tile: Tile, divergence, speculation: Option<&Speculation<'m>>| {
        let is_partial = speculation.is_none() && !grid.sizes[0].is_multiple_of(tile.columns);
        let suspension = suspension.as_ref();
        let version =
            Version { region, tile, simd, divergence, speculation, suspension, is_partial };
        let goes_down = shares_columns(region, grid, &order, speculation);
        Vectorised { tile, function: vectorise::vectorise(&version), goes_down }
    };
    let execution = Execution::Vector {
        fast: make(tile, &divergence, Some(&speculation)),
        general: general.as_ref().map(|general| make(narrow, general, None)),
        lane_by_lane: summary::lane_by_lane(&divergence),
    };
    let in_lockstep = suspension.as_ref().filter(|it| it.needs_lockstep);
    let vector_continuation = in_lockstep.map(|it| vectorise_plainly(it.continuation, tile, simd));
    Ok(Plan { execution, suspension, vector_continuation })
}

/// A version that assumes nothing, for whole tiles.
fn vectorise_plainly(region: Function<'_>, tile: Tile, simd: Simd) -> Function<'_> {
    let order = Order::of(region);
    let divergence = &Divergence::of(&order, tile.input_shapes(region), tile.columns, None);
    vectorise::vectorise(&Version {
        region,
        tile,
        simd,
        divergence,
        speculation: None,
        suspension: None,
        is_partial: false,
    })
}

/// Whether a loop reads memory that is the same for all rows, as one factor of a matrix product is.
/// It then stays in the cache for as long as the columns do not change.
fn shares_columns<'m>(
    region: Function<'m>,
    grid: Grid,
    order: &Order<'m>,
    speculation: Option<&Speculation<'m>>,
) -> bool {
    if grid.sizes[1] == 1 || speculation.is_none() {
        return false;
    }
    let divergence = Divergence::of(order, grid.tile(2, 2).input_shapes(region), 2, speculation);
    let looped = order.blocks.iter().zip(&order.loops).filter(|(_, loops)| !loops.is_empty());
    let addresses = looped.flat_map(|(block, _)| block.insts()).filter_map(|inst| inst.address());
    let mut shapes = addresses
        .filter(|it| it.ty().address_space() != Some(LOCAL))
        .filter_map(|it| divergence.shape(it).linear());
    shapes.any(|shape| shape.stride != 0 && !shape.per_row)
}

/// The tile that a region must run in, if its sub-groups exchange anything.
fn sub_group_tile(region: Function, grid: Grid) -> Result<Option<Tile>, Diagnostic> {
    let insts = region.insts();
    let exchanges =
        insts.iter().any(|&inst| CrossLane::of(inst).is_some_and(|it| it != CrossLane::Yield));
    let size = exchanges.then(|| CrossLane::sub_group_size(region.module()));
    let Some(size) = size.flatten() else { return Ok(None) };
    if let Some(inst) = insts.into_iter().find(|&inst| has_odd_type(inst)) {
        let message = "so large a value cannot be used on the CPU beside a sub-group function";
        return Err(Diagnostic::error(message).at(inst));
    }
    Ok(Some(grid.sub_group(size).expect("binding has arranged the group to suit")))
}

fn precedes_fault(inst: Inst) -> bool {
    let group = Input::Group.of(inst.function());
    std::iter::successors(inst.next(), |inst| inst.next()).any(|later| {
        later.opcode() == Opcode::Store && crate::analysis::object(later.operand(1)) == group
    })
}

fn has_odd_type(inst: Inst) -> bool {
    inst.opcode() != Opcode::Br
        && inst.operands().chain([inst.value()]).any(|value| !can_widen(value.ty()))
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
        // One work-item's lines of output belong together. A failed assertion has only one.
        let may_print =
            inst.is_call() && inst.attributes().has(CALLS_HOST) && !precedes_fault(inst);
        let is_poll = may_poll(inst) && !order.loops[block].is_empty();
        // Work-items that wait for one another are suspended one by one.
        if is_poll || CrossLane::of(inst) == Some(CrossLane::Yield) {
            Some(ScalarCause::MaySpin(inst.location()))
        } else if may_print {
            Some(ScalarCause::Prints(inst.location()))
        } else {
            has_odd_type(inst).then(|| ScalarCause::OddType(inst.location()))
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
        let registers = (MAX_WIDENED_INSTS / self.region.insts().len()).max(1) as u32;
        candidates.retain(|tile| tile.lanes() <= registers * self.simd.lanes());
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
