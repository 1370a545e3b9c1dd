//! The reference, which shares no code with the compiler. It runs a group statement by statement, each
//! for all the work-items that have reached it.
//!
//! It gives `None` for a kernel whose result is undefined: one that overflows a signed integer, reads
//! what was never written, has a data race or a divergent barrier, or runs for too long. So neither the
//! generator nor the reducer has to rule those out.

use std::mem;

use crate::syntax::{
    Array, Bound, COUNTERS, Expr, Form, Kernel, Loop, Place, Query, Range, Role, SHIFT, Space,
    Start, Statement, Table, input_length,
};
use crate::types::{INT, Number, Type, UINT, real};

/// The most rounds that the loops of one group may take together.
const MAX_ROUNDS: usize = 400;

/// The bytes that each table in global memory ends with.
pub fn run(kernel: &Kernel, range: &Range) -> Option<Vec<Vec<u8>>> {
    let is_global = |table: &Table| table.space == Space::Global;
    let fresh = |table: &Table| match table.role {
        Role::Slots { .. } if !is_global(table) => vec![None; table.size(range)],
        _ => table.initial_bytes(range).into_iter().map(Some).collect(),
    };
    let mut tables: Vec<_> = kernel.tables.iter().map(fresh).collect();
    for id in positions([0, 1, 2].map(|at| range.global[at].div_ceil(range.local[at]))) {
        let locals = tables.iter_mut().zip(&kernel.tables).filter(|(_, it)| !is_global(it));
        locals.for_each(|(bytes, table)| *bytes = fresh(table));
        let size =
            [0, 1, 2].map(|at| range.local[at].min(range.global[at] - id[at] * range.local[at]));
        let items: Vec<_> = positions(size).map(|id| Item::new(kernel, id)).collect();
        let everyone: Vec<_> = (0..items.len()).collect();
        let tables = &mut tables;
        Group { kernel, range, id, size, items, tables, is_sharing: false, calls: 0, rounds: 0 }
            .run(&kernel.body, &everyone)?;
    }
    let globals = tables.into_iter().zip(&kernel.tables).filter(|(_, table)| is_global(table));
    globals.map(|(bytes, _)| bytes.into_iter().collect()).collect()
}

fn positions([x, y, z]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..x * y * z).map(move |number| [number % x, number / x % y, number / x / y])
}

/// A byte that was never written is `None`.
type Memory = Vec<Option<u8>>;

#[derive(Clone, Copy)]
enum Object {
    Variable(usize),
    Array(usize),
    Table(usize),
}

/// An object, and an offset in bytes.
type Address = (Object, usize);

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    Continuing,
    Breaking,
    GoingTo(usize),
    Returning,
    Finished,
}

struct Item {
    id: [usize; 3],
    variables: Vec<Memory>,
    arrays: Vec<Memory>,
    state: State,
}

impl Item {
    fn new(kernel: &Kernel, id: [usize; 3]) -> Item {
        let start = |array: &Array| match array.start {
            Start::Undefined => vec![None; array.size()],
            Start::Zeros => vec![Some(0); array.size()],
            Start::Squares => {
                let (ty, rows) = (array.fields[0].ty, 0..array.rows as Number);
                rows.flat_map(|at| ty.encode(ty.convert(UINT, at * at))).map(Some).collect()
            }
        };
        Item {
            id,
            variables: kernel.variables.iter().map(|ty| vec![Some(0); ty.size()]).collect(),
            arrays: kernel.arrays.iter().map(start).collect(),
            state: State::Running,
        }
    }
}

/// A work-item is named by its number in the group, `own`.
struct Group<'a> {
    kernel: &'a Kernel,
    range: &'a Range,
    id: [usize; 3],
    size: [usize; 3],
    items: Vec<Item>,
    tables: &'a mut [Memory],
    is_sharing: bool,
    /// How many helpers are being called.
    calls: usize,
    rounds: usize,
}

impl Group<'_> {
    fn run(&mut self, block: &[Statement], among: &[usize]) -> Option<()> {
        block.iter().try_for_each(|statement| match self.running(among) {
            nobody if nobody.is_empty() => Some(()),
            active => self.step(statement, &active),
        })
    }

    fn step(&mut self, statement: &Statement, active: &[usize]) -> Option<()> {
        match statement {
            Statement::Assign(place, value) => {
                active.iter().try_for_each(|&own| self.assign(own, place, value))?
            }
            Statement::Update { table, index, value } => {
                active.iter().try_for_each(|&own| self.update(own, *table, index, value))?
            }
            Statement::If(test, yes, no) => {
                let (passed, failed) = self.divide(active, test)?;
                self.run(yes, &passed)?;
                self.run(no, &failed)?;
            }
            Statement::Switch(value, cases) => self.switch(value, cases, active)?,
            Statement::Loop(it) => self.repeat(it, active)?,
            Statement::Labelled(label, body) => {
                self.run(body, active)?;
                self.resume(active, State::GoingTo(*label));
            }
            Statement::Goto(label) => self.leave(active, State::GoingTo(*label)),
            Statement::Break => self.leave(active, State::Breaking),
            Statement::Continue => self.leave(active, State::Continuing),
            Statement::Return if self.calls > 0 => self.leave(active, State::Returning),
            Statement::Return => self.leave(active, State::Finished),
            Statement::Call(helper) => self.call(*helper, active)?,
            Statement::Barrier => self.meet(active)?,
            Statement::Share(body) => {
                self.meet(active)?;
                let was_sharing = mem::replace(&mut self.is_sharing, true);
                self.run(body, active)?;
                self.meet(&self.running(active))?;
                self.is_sharing = was_sharing;
            }
        }
        Some(())
    }

    fn running(&self, among: &[usize]) -> Vec<usize> {
        among.iter().copied().filter(|&own| self.items[own].state == State::Running).collect()
    }

    fn leave(&mut self, active: &[usize], state: State) {
        active.iter().for_each(|&own| self.items[own].state = state);
    }

    fn resume(&mut self, among: &[usize], from: State) {
        for &own in among {
            if self.items[own].state == from {
                self.items[own].state = State::Running;
            }
        }
    }

    /// Those that pass a test, and those that fail it.
    fn divide(&self, active: &[usize], test: &Expr) -> Option<(Vec<usize>, Vec<usize>)> {
        let (mut passed, mut failed) = (Vec::new(), Vec::new());
        for &own in active {
            if self.value(own, test, 0)? != 0 { &mut passed } else { &mut failed }.push(own);
        }
        Some((passed, failed))
    }

    /// A barrier must be reached by all that have not finished.
    fn meet(&self, active: &[usize]) -> Option<()> {
        let unfinished = self.items.iter().filter(|item| item.state != State::Finished);
        (unfinished.count() == active.len()).then_some(())
    }

    fn switch(&mut self, value: &Expr, cases: &[Vec<Statement>], active: &[usize]) -> Option<()> {
        let entry = |&own: &usize| Some((own, self.index(own, value, 4)?.min(cases.len() - 1)));
        let entries = active.iter().map(entry).collect::<Option<Vec<_>>>()?;
        for (at, case) in cases.iter().enumerate() {
            let within = entries.iter().filter(|&&(_, entry)| entry <= at).map(|&(own, _)| own);
            self.run(case, &within.collect::<Vec<_>>())?;
        }
        self.resume(active, State::Breaking);
        Some(())
    }

    fn repeat(&mut self, it: &Loop, active: &[usize]) -> Option<()> {
        let counter = Expr::new(it.first.ty, Form::Place(Place::Variable(it.counter)), []);
        active.iter().try_for_each(|&own| self.assign(own, &counter, &it.first))?;
        let (mut entering, mut within) = match &it.side_entry {
            Some(entry) => self.divide(active, &entry.test)?,
            None => (Vec::new(), active.to_vec()),
        };
        while !(entering.is_empty() && within.is_empty()) {
            self.rounds = Some(self.rounds + 1).filter(|&rounds| rounds <= MAX_ROUNDS)?;
            within = self.divide(&within, &it.test)?.0;
            it.side_entry.iter().try_for_each(|entry| self.run(&entry.skipped, &within))?;
            within.append(&mut entering);
            self.run(&it.body, &within)?;
            self.resume(&within, State::Continuing);
            within = self.running(&within);
            within.iter().try_for_each(|&own| self.assign(own, &counter, &it.next))?;
        }
        self.resume(active, State::Breaking);
        Some(())
    }

    fn call(&mut self, helper: usize, active: &[usize]) -> Option<()> {
        let helper = &self.kernel.helpers[helper];
        let saved: Vec<_> = active.iter().map(|&own| self.items[own].variables.clone()).collect();
        self.calls += 1;
        self.run(&helper.body, active)?;
        self.calls -= 1;
        self.resume(active, State::Returning);
        for (&own, saved) in active.iter().zip(saved) {
            let variables = &mut self.items[own].variables;
            variables[helper.result] = mem::replace(variables, saved).swap_remove(helper.result);
        }
        Some(())
    }

    fn assign(&mut self, own: usize, place: &Expr, value: &Expr) -> Option<()> {
        let mut bytes = Memory::new();
        if let Form::Place(Place::Element { array, field: None, .. }) = value.form {
            let (array, (object, offset)) = (&self.kernel.arrays[array], self.locate(own, value)?);
            bytes.extend(&self.memory(own, object)[offset..][..array.size() / array.rows]);
        } else {
            for lane in 0..value.ty.lanes {
                bytes.extend(value.ty.encode(self.value(own, value, lane)?).map(Some));
            }
        }
        self.write(own, self.locate(own, place)?, &bytes)
    }

    fn update(&mut self, own: usize, number: usize, index: &Expr, value: &Expr) -> Option<()> {
        let Table { ty, role, .. } = self.kernel.tables[number];
        let counter = |at: usize| (Object::Table(number), at * ty.size());
        let change = |group: &mut Self, at, change: &dyn Fn(Number) -> Number| {
            let old = group.read(own, counter(at), ty)?;
            group.write(own, counter(at), &ty.encode(change(old)).map(Some).collect::<Memory>())?;
            Some(old)
        };
        if let Role::Counters(atomic) = role {
            let (at, value) = (self.index(own, index, COUNTERS)?, self.value(own, value, 0)?);
            return change(self, at, &|old| (atomic.meaning)(old, value)).map(drop);
        }
        let pair = 2 * self.index(own, index, COUNTERS / 2)?;
        let ticket = change(self, pair, &|old| old + 3)?;
        change(self, pair + 1, &|old| old + ticket).map(drop)
    }

    fn memory(&self, own: usize, object: Object) -> &Memory {
        match object {
            Object::Variable(number) => &self.items[own].variables[number],
            Object::Array(number) => &self.items[own].arrays[number],
            Object::Table(number) => &self.tables[number],
        }
    }

    fn read(&self, own: usize, (object, offset): Address, ty: Type) -> Option<Number> {
        let (stored, mut bytes) = (&self.memory(own, object)[offset..], [0; 8]);
        for at in 0..ty.scalar().size() {
            bytes[at] = stored[at]?;
        }
        Some(ty.decode(&bytes))
    }

    fn write(&mut self, own: usize, (object, offset): Address, bytes: &[Option<u8>]) -> Option<()> {
        let memory = match object {
            Object::Variable(number) => &mut self.items[own].variables[number],
            Object::Array(number) => &mut self.items[own].arrays[number],
            Object::Table(_) if self.is_sharing => return None,
            Object::Table(number) => &mut self.tables[number],
        };
        memory[offset..][..bytes.len()].copy_from_slice(bytes);
        Some(())
    }

    fn locate(&self, own: usize, expr: &Expr) -> Option<Address> {
        let index = |at: usize, length| self.index(own, &expr.operands[at], length);
        let Form::Place(place) = expr.form else {
            let (object, offset) = self.locate(own, &expr.operands[0])?;
            return Some((object, offset + index(1, expr.operands[0].ty.lanes)? * expr.ty.size()));
        };
        Some(match place {
            Place::Variable(number) => (Object::Variable(number), 0),
            Place::Element { array: number, twin, field } => {
                let array = &self.kernel.arrays[number];
                let mut offset = index(0, array.rows)? * array.size() / array.rows;
                if let Some(at) = field.filter(|_| array.is_struct()) {
                    offset +=
                        array.offset(at) + index(1, array.fields[at].columns)? * expr.ty.size();
                }
                match twin {
                    Some(twin) if self.value(own, &expr.operands[2], 0)? != 0 => {
                        (Object::Array(twin), offset)
                    }
                    _ => (Object::Array(number), offset),
                }
            }
            Place::Byte(array) => {
                (Object::Array(array), index(0, self.kernel.arrays[array].size())?)
            }
            Place::Shared(_) if !self.is_sharing => return None,
            Place::Own(table) | Place::Shared(table) => {
                let slot = self.slot(own, self.kernel.tables[table], expr.operands.first())?;
                (Object::Table(table), slot * expr.ty.size())
            }
        })
    }

    fn slot(&self, own: usize, table: Table, index: Option<&Expr>) -> Option<usize> {
        let Role::Slots { stride, is_reversed } = table.role else {
            return self.index(own, index?, COUNTERS);
        };
        let (owner, owners) = if table.space == Space::Global {
            let column = self.items[own].id[0];
            let wanted =
                index.map_or(Some(column), |index| self.index(own, index, self.size[0]))?;
            (self.query(own, Query::Item) - column + wanted, self.range.items())
        } else {
            let owners = self.items.len();
            (index.map_or(Some(own), |index| self.index(own, index, owners))?, owners)
        };
        Some(stride * if is_reversed { owners - 1 - owner } else { owner })
    }

    fn index(&self, own: usize, index: &Expr, length: usize) -> Option<usize> {
        Some(self.value(own, index, 0)? as u32 as usize % length)
    }

    /// One lane of an expression.
    fn value(&self, own: usize, expr: &Expr, lane: usize) -> Option<Number> {
        let (ty, operands) = (expr.ty, &expr.operands);
        let operand = |at: usize, lane| self.value(own, &operands[at], lane);
        Some(match expr.form {
            Form::Constant(number) => number,
            Form::Query(query) => self.query(own, query) as Number,
            Form::Convert => ty.convert(operands[0].ty, operand(0, lane)?),
            Form::Bits => match operand(0, 0)? {
                float if real(float).is_nan() => 0,
                float => ty.decode(&operands[0].ty.encode(float).collect::<Vec<_>>()),
            },
            Form::Apply(operation) => {
                let result = (operation.meaning)(ty, operand(0, lane)?, operand(1, lane)?)?;
                if ty.is_float() { result } else { ty.wrap(result) }
            }
            Form::Compare(it) => {
                (it.holds)(operands[0].ty.compare(operand(0, 0)?, operand(1, 0)?)).into()
            }
            Form::Select => operand(if operand(0, 0)? != 0 { 1 } else { 2 }, lane)?,
            Form::Compose => operand(lane % operands.len(), 0)?,
            Form::Reverse => operand(0, ty.lanes - 1 - lane)?,
            Form::Component => {
                // What is undefined in one lane makes the whole kernel so.
                let lanes = (0..operands[0].ty.lanes).map(|lane| operand(0, lane));
                let lanes = lanes.collect::<Option<Vec<_>>>()?;
                lanes[self.index(own, &operands[1], lanes.len())?]
            }
            Form::Input(bound) => self.input(ty, bound, operand(0, 0)?, lane),
            Form::Place(_) => {
                let (object, offset) = self.locate(own, expr)?;
                self.read(own, (object, offset + lane * ty.scalar().size()), ty)?
            }
        })
    }

    fn input(&self, ty: Type, bound: Bound, index: Number, lane: usize) -> Number {
        let last = input_length(ty) - 1;
        let at = match bound {
            Bound::Mask => index & last,
            Bound::Remainder => UINT.wrap(index) % last,
            Bound::Clamp => INT.wrap(index).clamp(0, last),
            Bound::Test => index,
            Bound::ShiftedTest => INT.wrap(index) + SHIFT,
        };
        let offset = || at as usize * ty.size() + lane * ty.scalar().size();
        if (0..=last).contains(&at) { ty.decode(&self.kernel.input[offset()..]) } else { 0 }
    }

    fn query(&self, own: usize, query: Query) -> usize {
        let Range { global, local, offset, .. } = self.range;
        let position = |at: usize| self.id[at] * local[at] + self.items[own].id[at];
        match query {
            Query::GlobalId(at) => offset[at] + position(at),
            Query::LocalId(at) => self.items[own].id[at],
            Query::GroupId(at) => self.id[at],
            Query::LocalSize(at) => self.size[at],
            Query::GlobalSize(at) => global[at],
            Query::Parameter => self.kernel.parameter as usize,
            Query::Item => (position(2) * global[1] + position(1)) * global[0] + position(0),
            Query::Own => own,
            Query::Size => self.items.len(),
        }
    }
}
