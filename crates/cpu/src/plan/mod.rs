//! Chooses how each region runs over the work-items of a group.
//!
//! [`Legality`] says what may be done. Each tile that is left gets a [`Version`], with a [`Lowering`] for
//! every instruction, and the one of least [cost] becomes the [`Plan`].

mod cost;
mod legality;
mod lowering;
mod summary;
mod version;

use lanefold_abi::{MAX_LANES, Variant};
use lanefold_ir::space::LOCAL;

use crate::analysis::{Divergence, GroupAxes, Order, Tile};
use crate::model::CpuModel;

pub use legality::Legality;
pub use lowering::{Access, Lowering, Masking, Reduction};
pub use summary::{Fallback, FallbackKind, Mode, RegionSummary, ScalarCause};
pub use version::Version;

/// A tile has no more registers than keep the code below this, since compiling takes time in proportion.
const MAX_WIDENED_INSTS: usize = 1200;

pub enum Plan<'a, 'm> {
    /// Once for the whole group.
    Once,
    /// For one work-item after another.
    Scalar(ScalarCause),
    /// Tile by tile.
    Vector {
        fast: Box<Version<'a, 'm>>,
        /// It takes the tiles that `fast` gives up on, and the end of each row.
        general: Option<Box<Version<'a, 'm>>>,
        /// Whether tiles follow each other down the columns of the group, and not along its rows.
        goes_down: bool,
    },
}

pub fn plan<'a, 'm>(
    order: &'a Order<'m>,
    legality: Legality,
    variant: &Variant,
    cpu: CpuModel,
) -> Plan<'a, 'm> {
    let grid = GroupAxes::of(variant);
    let fast = match (&legality, variant.width) {
        (Legality::Once, _) => return Plan::Once,
        (Legality::Scalar(cause), _) => return Plan::Scalar(cause.clone()),
        (&Legality::SubGroup(tile), _) => Version::fast(order, tile, cpu),
        (Legality::Free, Some(lanes)) => Version::fast(order, widest_rows(grid, lanes), cpu),
        (Legality::Free, None) => match cheapest(order, grid, cpu) {
            Some(version) => version,
            None => return Plan::Scalar(ScalarCause::Cheaper),
        },
    };
    let narrow = match legality {
        Legality::SubGroup(tile) => tile,
        _ => fast.tile.grid.tile(fast.tile.columns.min(cpu.lanes()), 1),
    };
    let needs_general = fast.divergence.may_restart() || !fast.tile.divides_rows();
    Plan::Vector {
        general: needs_general.then(|| Version::general(order, narrow, cpu).into()),
        goes_down: shares_columns(&fast),
        fast: fast.into(),
    }
}

/// The version that costs least for each work-item, unless scalar code costs less still.
fn cheapest<'a, 'm>(
    order: &'a Order<'m>,
    grid: GroupAxes,
    cpu: CpuModel,
) -> Option<Version<'a, 'm>> {
    let region = order.function();
    let registers = (MAX_WIDENED_INSTS / region.insts().len()).max(1) as u32;
    let grids = [grid].into_iter().chain(grid.transposed());
    let tiles = grids.flat_map(|grid| candidates(grid, cpu));
    let tiles = tiles.filter(|tile| tile.lanes() <= registers * cpu.lanes());
    let mut versions = tiles.map(|tile| Version::fast(order, tile, cpu)).peekable();
    let scalar = cost::scalar(versions.peek()?);
    tracing::trace!("{}: {scalar:.1} for each work-item as scalar code", region.name());
    let price = |version: Version<'a, 'm>| {
        let cost = cost::vector(&version);
        tracing::trace!(
            "{}: {cost:.1} for each work-item in tiles of {}",
            region.name(),
            version.tile
        );
        (cost, version)
    };
    let (cost, version) = versions.map(price).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (cost < scalar).then_some(version)
}

/// Whether a loop reads memory that is the same for all rows, as one factor of a matrix product is.
/// It then stays in the cache for as long as the columns do not change.
fn shares_columns(version: &Version) -> bool {
    let (order, grid) = (version.divergence.order, version.tile.grid);
    if grid.sizes[1] == 1 {
        return false;
    }
    let inputs = grid.tile(2, 2).input_shapes(order.function());
    let divergence = Divergence::of(order, inputs, 2, version.speculation.as_ref());
    let looped = order.insts().filter(|&(block, _)| !order.loops[block].is_empty());
    let mut shapes = looped
        .filter_map(|(_, inst)| inst.address())
        .filter(|it| it.ty().address_space() != Some(LOCAL))
        .filter_map(|it| divergence.shape(it).linear());
    shapes.any(|shape| shape.stride != 0 && !shape.per_row)
}

/// The tile of at most this many lanes that has the longest rows.
fn widest_rows(grid: GroupAxes, lanes: u32) -> Tile {
    let [length, height, _] = grid.sizes;
    let columns = lanes.min(1 << length.ilog2());
    grid.tile(columns, (lanes / columns).min(1 << height.trailing_zeros()))
}

/// Tiles of one register or more, in every shape whose rows fill a register.
fn candidates(grid: GroupAxes, cpu: CpuModel) -> Vec<Tile> {
    let mut tiles = Vec::new();
    for lanes in (cpu.lanes().ilog2()..=MAX_LANES.ilog2()).map(|power| 1 << power) {
        let widest = widest_rows(grid, lanes);
        let fold = |tile: &Tile| Some(grid.tile(tile.columns / 2, tile.rows * 2));
        let fits =
            |tile: &Tile| tile.columns >= cpu.lanes() && grid.sizes[1].is_multiple_of(tile.rows);
        tiles.push(widest);
        tiles.extend(std::iter::successors(fold(&widest), fold).take_while(fits));
    }
    tiles.dedup();
    tiles
}
