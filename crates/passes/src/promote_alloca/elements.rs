//! Reads and writes the elements of an array in registers.

use lanefold_llvm::{Builder, Inst, IntPredicate, Type, Value};

use super::layout::{Form, Part, RegisterLayout};

/// Where an element is. Only its row can vary.
#[derive(Clone, Copy)]
pub(super) struct Position<'m> {
    pub row: Value<'m>,
    pub column: u64,
}

/// The allocas that stand for an array's registers.
pub(super) struct Elements<'m> {
    element: Type<'m>,
    form: Form,
    /// Whether a vector starts with arbitrary contents, and not undefined ones.
    freezes: bool,
    columns: Vec<Vec<Registers<'m>>>,
}

/// One part of one column.
#[derive(Clone, Copy)]
struct Registers<'m> {
    alloca: Inst<'m>,
    first_row: u64,
    part: Part,
}

impl<'m> Elements<'m> {
    /// Makes the registers for the array that starts with `slot`.
    pub fn new(slot: Inst<'m>, layout: &RegisterLayout<'m>, freezes: bool) -> Self {
        let builder = Builder::at_start(slot.function());
        let registers = |next_row: &mut u64, &part: &Part| {
            let alloca = builder.alloca(match part.length {
                1 => layout.element,
                length => layout.element.vector(length as u32),
            });
            alloca.set_name(&slot.name());
            let first_row = std::mem::replace(next_row, *next_row + part.rows);
            Some(Registers { alloca, first_row, part })
        };
        let column = |_| layout.parts.iter().scan(0, registers).collect();
        let columns = (0..layout.columns).map(column).collect();
        let elements = Elements { element: layout.element, form: layout.form, freezes, columns };
        elements.forget(&builder);
        elements
    }

    /// The value of an element. Outside the array, where a read is undefined, it may be poison.
    pub fn read(&self, builder: &Builder<'m>, at: Position<'m>) -> Value<'m> {
        match self.candidates(at) {
            [] => self.element.poison(),
            [only] => only.read(builder, only.lane(builder, at.row)),
            parts if self.form == Form::Tree => choose(builder, parts, at.row),
            [others @ .., last] => {
                let read = |it: &Registers<'m>| it.read(builder, it.clamped_lane(builder, at.row));
                others.iter().fold(read(last), |otherwise, part| {
                    builder.select(part.holds(builder, at.row), read(part), otherwise)
                })
            }
        }
    }

    /// Changes an element.
    pub fn write(&self, builder: &Builder<'m>, at: Position<'m>, value: Value<'m>) {
        let parts = self.candidates(at);
        if let [only] = parts {
            return only.write(builder, only.lane(builder, at.row), value);
        }
        // Every part is written. One that the row misses gets its own value back, or its padding set.
        for it in parts {
            let lane = it.clamped_lane(builder, at.row);
            let value = match it.part.length > it.part.rows {
                true => value,
                false => builder.select(it.holds(builder, at.row), value, it.read(builder, lane)),
            };
            it.write(builder, lane, value);
        }
    }

    /// Makes the contents undefined.
    pub fn forget(&self, builder: &Builder<'m>) {
        for alloca in self.allocas() {
            let undefined = alloca.allocated_type().undef();
            let is_frozen = self.freezes && undefined.ty() != self.element;
            let contents = if is_frozen { builder.freeze(undefined) } else { undefined };
            builder.store(contents, alloca.value());
        }
    }

    /// The allocas, which are only loaded and stored whole.
    pub fn allocas(&self) -> impl Iterator<Item = Inst<'m>> {
        self.columns.iter().flatten().map(|registers| registers.alloca)
    }

    /// The parts in which an element may lie.
    fn candidates(&self, at: Position<'m>) -> &[Registers<'m>] {
        let column = self.columns.get(at.column as usize).map_or(&[][..], Vec::as_slice);
        let Some(row) = at.row.as_uint() else { return column };
        let holder = column.iter().find(|it| row < it.first_row + it.part.rows);
        holder.map_or(&[], std::slice::from_ref)
    }
}

impl<'m> Registers<'m> {
    fn lane(&self, builder: &Builder<'m>, row: Value<'m>) -> Value<'m> {
        match self.first_row {
            0 => row,
            first => builder.sub(row, row.ty().const_int(first as i64)),
        }
    }

    /// The lane of a row that it holds, and its last lane for any other row.
    fn clamped_lane(&self, builder: &Builder<'m>, row: Value<'m>) -> Value<'m> {
        let last = row.ty().const_int(self.part.length as i64 - 1);
        match self.part.length {
            1 => last,
            _ => builder.intrinsic("llvm.umin", row.ty(), &[self.lane(builder, row), last]).value(),
        }
    }

    /// Whether a row is among its lanes. The back end would fuse a comparison with the bounds into
    /// the subtraction, for which it has only a vector instruction, and then loop over the lanes.
    fn holds(&self, builder: &Builder<'m>, row: Value<'m>) -> Value<'m> {
        let (left, right) = match self.part.length {
            1 => (row, row.ty().const_int(self.first_row as i64)),
            _ => (self.clamped_lane(builder, row), self.lane(builder, row)),
        };
        builder.icmp(IntPredicate::Eq, left, right)
    }

    fn read(&self, builder: &Builder<'m>, lane: Value<'m>) -> Value<'m> {
        let whole = self.load(builder);
        if self.part.length == 1 { whole } else { builder.extract_element(whole, lane) }
    }

    fn write(&self, builder: &Builder<'m>, lane: Value<'m>, value: Value<'m>) {
        let whole = match self.part.length {
            1 => value,
            _ => builder.insert_element(self.load(builder), value, lane),
        };
        builder.store(whole, self.alloca.value());
    }

    fn load(&self, builder: &Builder<'m>) -> Value<'m> {
        builder.load(self.alloca.allocated_type(), self.alloca.value()).value()
    }
}

/// Reads `scalars[index]` with a tree of selects, one level for each bit of the index. It is built
/// depth first, so that few partial results are live at once.
fn choose<'m>(builder: &Builder<'m>, scalars: &[Registers<'m>], index: Value<'m>) -> Value<'m> {
    let [only] = scalars else {
        let half = scalars.len().next_power_of_two() / 2;
        let (low, high) = scalars.split_at(half);
        let (low, high) = (choose(builder, low, index), choose(builder, high, index));
        let bit = builder.and(index, index.ty().const_int(half as i64));
        return builder.select(builder.is_zero(bit), low, high);
    };
    only.load(builder)
}
