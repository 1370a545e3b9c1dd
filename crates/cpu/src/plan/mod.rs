//! Chooses how each region runs over the work-items of a group.
//!
//! [`Legality`] says what may be done. Each tile that is left gets a [`Version`], with a [`Lowering`] for
//! every instruction, and the one of least [cost] becomes the [`Plan`].

mod cost;
mod legality;
mod lowering;
mod small_array;
mod summary;
mod version;

use std::cmp::Ordering;

use lanefold_abi::{MAX_LANES, Preference, Variant};
use lanefold_ir::space::LOCAL;

use crate::analysis::{Divergence, GroupAxes, Order, Tile};
use crate::inputs::Input;
use crate::model::CpuModel;

pub use legality::{Legality, prints, size_if_vectorisable, takes_and_gives_numbers};
pub use lowering::{Access, Lowering, Masking, RETRY_LOOP, Reduction, SMALL_FRAME, VECTORISABLE};
pub use small_array::SmallArray;
pub use summary::{Fallback, FallbackKind, Mode, RegionSummary, ScalarCause};
pub use version::Version;

/// A tile has no more registers than keep the code below this, since compiling takes time in proportion.
const MAX_WIDENED_INSTS: usize = 1200;

/// Likewise for work-items that are interleaved.
const MAX_INTERLEAVED_INSTS: usize = 16_000;
/// Lanes across work-items multiply the code of a kernel in wide vectors, so they must gain this much.
const OWN_VECTORS_BIAS: f64 = 1.3;

/// A plan that is estimated to take this many times as long as another is taken to be slower in fact.
const MAX_ERROR: f64 = 2.5;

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

/// Adds to `alternatives` the preferences for which the plan would be another.
pub fn plan<'a, 'm>(
    order: &'a Order<'m>,
    legality: Legality,
    variant: &Variant,
    cpu: CpuModel,
    alternatives: &mut Vec<Preference>,
) -> Plan<'a, 'm> {
    let grid = GroupAxes::of(variant);
    let mut choose = |tiles: Vec<Tile>, cause: &ScalarCause| {
        choose(order, tiles, variant.preference, cpu, alternatives).ok_or(cause.clone())
    };
    let exactly = |tile| Version::fast(order, tile, cpu);
    let fast = match (&legality, variant.width) {
        (Legality::Once, _) => return Plan::Once,
        (Legality::Scalar(cause), _) => Err(cause.clone()),
        (&Legality::SubGroup(tile), _) => Ok(exactly(tile)),
        (Legality::OwnVectors, _) => choose(interleavings(order, grid), &ScalarCause::OwnVectors),
        (Legality::Suspendable(cause), Some(lanes)) => {
            grid.sub_group(lanes).map(exactly).ok_or(cause.clone())
        }
        (Legality::Suspendable(cause), None) => {
            let tiles = [1, 2].into_iter().filter_map(|count| grid.sub_group(count * cpu.lanes()));
            choose(tiles.collect(), cause)
        }
        (Legality::Free, Some(lanes)) => Ok(exactly(widest_rows(grid, lanes))),
        (Legality::Free, None) => {
            let grids = [grid].into_iter().chain(grid.transposed());
            choose(grids.flat_map(|it| candidates(order, it, cpu)).collect(), &ScalarCause::Cheaper)
        }
    };
    let fast = match fast {
        Ok(version) => version,
        Err(cause) => return Plan::Scalar(cause),
    };
    let Tile { columns, rows, grid } = fast.tile;
    let narrow = match legality {
        // A loop that needs so many registers in flight needs some at the end of a row too.
        Legality::Free if fast.tile.lanes() > MAX_LANES => {
            grid.tile(columns.min(cpu.lanes()), rows.min(4))
        }
        Legality::Free => grid.tile(columns.min(cpu.lanes()), 1),
        _ => fast.tile,
    };
    let needs_general = fast.divergence.may_restart() || !fast.tile.divides_rows();
    Plan::Vector {
        general: needs_general.then(|| Version::general(order, narrow, cpu).into()),
        // Output comes in the order of the work-items.
        goes_down: matches!(legality, Legality::Free | Legality::SubGroup(_))
            && shares_columns(&fast),
        fast: fast.into(),
    }
}

/// Whether a kernel that is written in wide vectors is better left so than split into lanes. `order` is that
/// of the whole kernel, since the choice decides how it is optimised and how its private arrays lie.
pub fn prefers_own_vectors(order: &Order, variant: &Variant, cpu: CpuModel) -> bool {
    let version = Version::fast(order, widest_rows(GroupAxes::of(variant), cpu.lanes()), cpu);
    let interleaved = interleavings(order, version.tile.grid).into_iter();
    let interleaved = interleaved.map(|tile| cost::vector(&Version::fast(order, tile, cpu)));
    let (own, across) =
        (interleaved.fold(cost::scalar(&version), f64::min), cost::vector(&version));
    tracing::trace!("{own:.1} for each work-item in its own vectors, and {across:.1} in lanes");
    own < OWN_VECTORS_BIAS * across
}

/// The preferred version among some tiles, or `None` for scalar code.
fn choose<'a, 'm>(
    order: &'a Order<'m>,
    tiles: Vec<Tile>,
    preference: Preference,
    cpu: CpuModel,
    alternatives: &mut Vec<Preference>,
) -> Option<Version<'a, 'm>> {
    let region = order.function();
    let registers = (MAX_WIDENED_INSTS / region.insts().len()).max(1) as u32;
    let has_private_arrays = Input::Transient.of(region).is_used();
    let most = (registers * cpu.lanes()).min(if has_private_arrays { MAX_LANES } else { u32::MAX });
    let price = |tile| {
        let version = Version::fast(order, tile, cpu);
        (cost::vector(&version), Some(version))
    };
    let mut ranking: Vec<_> =
        tiles.into_iter().filter(|tile| tile.lanes() <= most).map(price).collect();
    ranking.insert(0, (cost::scalar(ranking.first()?.1.as_ref()?), None));
    ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
    let extents: Vec<_> =
        ranking.iter().map(|it| it.1.as_ref().map_or([1; 3], |it| it.tile.extent())).collect();
    for ((cost, _), extent) in ranking.iter().zip(&extents) {
        tracing::trace!("{}: {cost:.2} for each work-item in tiles of {extent:?}", region.name());
    }
    let lanes = |at: usize| extents[at].iter().product::<u32>();
    let find = |preference| {
        let relation = match preference {
            Preference::Estimated => return None,
            Preference::Wider => Ordering::Greater,
            Preference::Narrower => Ordering::Less,
            Preference::Reshaped => Ordering::Equal,
        };
        let mut close = (1..ranking.len()).filter(|&at| ranking[at].0 < MAX_ERROR * ranking[0].0);
        close.find(|&at| lanes(at).cmp(&lanes(0)) == relation && extents[at] != extents[0])
    };
    let others = [Preference::Wider, Preference::Narrower, Preference::Reshaped];
    alternatives.extend(others.into_iter().filter(|&other| find(other).is_some()));
    let chosen = find(preference).unwrap_or(0);
    ranking.swap_remove(chosen).1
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

/// Tiles in which a few work-items hide one another's latencies.
fn interleavings(order: &Order, grid: GroupAxes) -> Vec<Tile> {
    let most = MAX_INTERLEAVED_INSTS / order.function().insts().len();
    [2, 4]
        .into_iter()
        .filter(|&rows| rows as usize <= most)
        .filter_map(|rows| grid.interleaved(rows))
        .collect()
}

/// Tiles of one register or more, in every shape whose rows fill a register.
fn candidates(order: &Order, grid: GroupAxes, cpu: CpuModel) -> Vec<Tile> {
    let mut tiles = Vec::new();
    // The sums of a loop may fill half the registers.
    let has_loops = order.loops.iter().any(|around| !around.is_empty());
    let most = if has_loops { cpu.lanes() * cpu.registers / 2 } else { MAX_LANES };
    for lanes in (cpu.lanes().ilog2()..=most.max(MAX_LANES).ilog2()).map(|power| 1 << power) {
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
