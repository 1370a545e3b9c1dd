//! Reads and writes the cells of an array in registers.

use lanefold_llvm::{Builder, Inst, IntPredicate, Type, Value};

use super::layout::Layout;

/// Where a cell is. Only its row can vary.
#[derive(Clone, Copy)]
pub(super) struct Position<'m> {
    pub row: Value<'m>,
    pub column: u64,
}

/// The allocas that stand for an array's registers.
pub(super) struct Cells<'m> {
    cell: Type<'m>,
    columns: Vec<Column<'m>>,
}

enum Column<'m> {
    Vector(Inst<'m>),
    /// One for each row, where there is a single row or no vector is long enough.
    Scalars(Vec<Inst<'m>>),
}

impl<'m> Cells<'m> {
    /// Makes the registers for the array that starts with `slot`.
    pub fn new(slot: Inst<'m>, layout: &Layout<'m>) -> Self {
        let builder = Builder::before(slot.function().entry().first_insertion_point());
        let register = |ty| {
            let alloca = builder.alloca(ty);
            alloca.set_name(&slot.name());
            alloca
        };
        let column = |_| match layout.vector_length {
            Some(length) => Column::Vector(register(layout.cell.vector(length as u32))),
            None => Column::Scalars((0..layout.rows).map(|_| register(layout.cell)).collect()),
        };
        Cells { cell: layout.cell, columns: (0..layout.columns).map(column).collect() }
    }

    /// The value of a cell. Outside the array, where a read is undefined, it is poison.
    pub fn read(&self, builder: &Builder<'m>, at: Position<'m>) -> Value<'m> {
        match (self.columns.get(at.column as usize), at.row.as_uint()) {
            (None, _) => self.cell.poison(),
            (Some(Column::Vector(vector)), _) => {
                builder.extract_element(load(builder, *vector), at.row)
            }
            (Some(Column::Scalars(rows)), Some(row)) => {
                rows.get(row as usize).map_or(self.cell.poison(), |&cell| load(builder, cell))
            }
            (Some(Column::Scalars(rows)), None) => choose(builder, rows, at.row),
        }
    }

    /// Changes a cell.
    pub fn write(&self, builder: &Builder<'m>, at: Position<'m>, value: Value<'m>) {
        match (self.columns.get(at.column as usize), at.row.as_uint()) {
            (None, _) => {}
            (Some(Column::Vector(vector)), _) => {
                let updated = builder.insert_element(load(builder, *vector), value, at.row);
                builder.store(updated, vector.value());
            }
            (Some(Column::Scalars(rows)), Some(row)) => {
                if let Some(cell) = rows.get(row as usize) {
                    builder.store(value, cell.value());
                }
            }
            (Some(Column::Scalars(rows)), None) => {
                for (&cell, row) in rows.iter().zip(0..) {
                    let is_hit = builder.icmp(IntPredicate::Eq, at.row, at.row.ty().const_int(row));
                    builder.store(builder.select(is_hit, value, load(builder, cell)), cell.value());
                }
            }
        }
    }

    /// Makes the contents undefined.
    pub fn forget(&self, builder: &Builder<'m>) {
        for alloca in self.allocas() {
            builder.store(alloca.allocated_type().undef(), alloca.value());
        }
    }

    /// The allocas, which are only loaded and stored whole.
    pub fn allocas(&self) -> impl Iterator<Item = Inst<'m>> {
        self.columns.iter().flat_map(|column| match column {
            Column::Vector(vector) => std::slice::from_ref(vector).iter().copied(),
            Column::Scalars(rows) => rows.iter().copied(),
        })
    }
}

fn load<'m>(builder: &Builder<'m>, alloca: Inst<'m>) -> Value<'m> {
    builder.load(alloca.allocated_type(), alloca.value()).value()
}

/// Reads `cells[index]` with a tree of selects, one level for each bit of the index. It is built
/// depth first, so that few partial results are live at once.
fn choose<'m>(builder: &Builder<'m>, cells: &[Inst<'m>], index: Value<'m>) -> Value<'m> {
    let [only] = cells else {
        let half = cells.len().next_power_of_two() / 2;
        let (low, high) = cells.split_at(half);
        let (low, high) = (choose(builder, low, index), choose(builder, high, index));
        let bit = builder.and(index, index.ty().const_int(half as i64));
        return builder.select(builder.icmp(IntPredicate::Eq, bit, index.ty().zero()), low, high);
    };
    load(builder, *only)
}
