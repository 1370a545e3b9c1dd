//! The block of work-items that run at the same time.

use std::fmt;

use lanefold_abi::{PREFERRED_GROUP_MULTIPLE, Variant};
use lanefold_ir::names::attribute::WARP_SIZE;
use lanefold_llvm::{Function, Value};

use super::{Linear, Shape};
use crate::inputs::Input;

/// Some rows of neighbouring work-items. Lanes are numbered row by row.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Tile {
    pub columns: u32,
    pub rows: u32,
    pub grid: GroupAxes,
}

/// A group's dimensions, in the order in which its work-items are run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct GroupAxes {
    /// The dimension along a row, the one from row to row, and the remaining one.
    pub dimensions: [usize; 3],
    /// The group's size in each of them.
    pub sizes: [u32; 3],
    /// What a work-item's number within the group gains from a step in each of them.
    pub item_steps: [u32; 3],
}

/// The threads in a warp of a kernel of HIP or CUDA, or of a region that must run in warps.
pub fn warp_size(function: Function) -> Option<u32> {
    let size = function.attributes().text(WARP_SIZE)?.parse().ok();
    size.filter(|size| matches!(size, 32 | 64))
}

impl GroupAxes {
    /// Dimensions of size 1 go last, so that rows are as long as can be.
    pub fn of(variant: &Variant) -> GroupAxes {
        let mut dimensions = [0, 1, 2];
        dimensions.sort_by_key(|&dimension| variant.local_size[dimension] == 1);
        let sizes = dimensions.map(|dimension| variant.local_size[dimension]);
        GroupAxes { dimensions, sizes, item_steps: [1, sizes[0], sizes[0] * sizes[1]] }
    }

    /// The same group with its columns as rows, unless it has just one row.
    pub fn transposed(self) -> Option<GroupAxes> {
        fn swap<T>([along, across, other]: [T; 3]) -> [T; 3] {
            [across, along, other]
        }
        let GroupAxes { dimensions, sizes, item_steps } = self;
        (sizes[1] > 1).then(|| GroupAxes {
            dimensions: swap(dimensions),
            sizes: swap(sizes),
            item_steps: swap(item_steps),
        })
    }

    /// The tile of `rows` consecutive work-items, each in a row of its own. They then keep their own vectors,
    /// and merely take turns instruction by instruction.
    pub fn interleaved(self, rows: u32) -> Option<Tile> {
        fn rotate<T>([first, second, third]: [T; 3]) -> [T; 3] {
            [third, first, second]
        }
        let GroupAxes { dimensions, sizes, item_steps } = self;
        let column = GroupAxes {
            dimensions: rotate(dimensions),
            sizes: rotate(sizes),
            item_steps: rotate(item_steps),
        };
        (sizes[2] == 1 && sizes[0].is_multiple_of(rows)).then(|| column.tile(1, rows))
    }

    /// The tile whose lanes are `size` consecutive work-items, if such tiles cover the group exactly.
    pub fn sub_group(self, size: u32) -> Option<Tile> {
        let [length, height, _] = self.sizes;
        let columns = length.min(size);
        let fits = length.is_multiple_of(columns)
            && size.is_multiple_of(columns)
            && height.is_multiple_of(size / columns);
        fits.then(|| self.tile(columns, size / columns))
    }

    /// The same, or else in a group of one row a tile that hangs over its end.
    pub fn warp(self, size: u32) -> Option<Tile> {
        let overhanging = self.tile(size.min(self.sizes[0].next_power_of_two()), 1);
        self.sub_group(size).or((self.sizes[1] == 1).then_some(overhanging))
    }

    /// Whether the work-items are so few that they are likely to be long.
    pub fn has_few_items(self) -> bool {
        self.sizes.iter().product::<u32>() <= PREFERRED_GROUP_MULTIPLE
    }

    pub fn tile(self, columns: u32, rows: u32) -> Tile {
        Tile { columns, rows, grid: self }
    }
}

impl Tile {
    pub fn lanes(self) -> u32 {
        self.columns * self.rows
    }

    /// Whether no tile hangs over the end of a row.
    pub fn divides_rows(self) -> bool {
        self.grid.sizes[0].is_multiple_of(self.columns)
    }

    /// Its size in each dimension of the group.
    pub fn extent(self) -> [u32; 3] {
        let ([along, across, _], mut extent) = (self.grid.dimensions, [1; 3]);
        (extent[along], extent[across]) = (self.columns, self.rows);
        extent
    }

    /// What an input gains from one column to the next, and from one row to the next.
    pub fn steps(self, input: Input) -> (i64, i64) {
        let [along, across, _] = self.grid.dimensions;
        match input {
            Input::LocalId(dimension) | Input::GlobalId(dimension) => {
                ((dimension == along).into(), (dimension == across).into())
            }
            Input::Item => (self.grid.item_steps[0].into(), self.grid.item_steps[1].into()),
            Input::Lane => (1, self.columns.into()),
            _ => (0, 0),
        }
    }

    /// The shapes of a region's inputs.
    pub fn input_shapes(self, region: Function<'_>) -> impl Iterator<Item = (Value<'_>, Shape)> {
        Input::all().zip(region.params()).map(move |(input, param)| {
            let (stride, row_step) = self.steps(input);
            let stride = if self.columns > 1 { stride } else { 0 };
            let per_row = self.rows > 1 && row_step != 0;
            (param, Shape::Linear(Linear { stride, per_row, guarded: false }))
        })
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.columns, self.rows)
    }
}
