//! Statements. Most add to a variable that the kernel stores in the end, so little of them is dead.

use super::{DATA_VARIABLES, Generator, MAX_NESTING, Scope};
use crate::operations::{ADD, AND, LESS, MULTIPLY, SHIFT_RIGHT, XOR};
use crate::syntax::{
    Block, Expr, Form, Loop, Place, Query, SideEntry, Space, Start, Statement, Table,
};
use crate::types::{INT, Kind, Number, Type, UINT};

impl Generator {
    /// Gives values to the variables, and to all that would be undefined.
    pub(super) fn prologue(&mut self) -> Block {
        let (scope, mut block) = (Scope::default(), Block::new());
        for variable in (0..DATA_VARIABLES).map(|number| self.variable(number)).collect::<Vec<_>>()
        {
            let value = if self.one_in(3) { self.uniform(UINT, scope) } else { self.index(scope) };
            block.push(Statement::Assign(variable.clone(), value.to(variable.ty)));
        }
        for (number, table) in self.kernel.tables.clone().into_iter().enumerate() {
            if table.space != Space::Global && table.has_slots() {
                let value = self.index(scope).to(table.ty);
                block.push(Statement::Assign(self.own_slot(number), value));
            }
        }
        for array in 0..self.kernel.arrays.len() {
            if self.kernel.arrays[array].start == Start::Undefined {
                block.push(self.fill(array));
            }
        }
        block
    }

    fn fill(&mut self, array: usize) -> Statement {
        let (counter, shape) = (self.variable(DATA_VARIABLES), self.kernel.arrays[array].clone());
        let addend = if self.one_in(4) { Expr::constant(UINT, 7) } else { self.query(Query::Item) };
        let value = counter.clone().to(UINT).apply(XOR, addend.to(UINT));
        let mut body = Block::new();
        for (at, field) in shape.fields.iter().enumerate() {
            for column in 0..field.columns {
                let place = Form::Place(Place::Element { array, twin: None, field: Some(at) });
                let indices = [counter.clone(), Expr::constant(UINT, column as Number)];
                let place = Expr::new(field.ty, place, indices);
                body.push(Statement::Assign(place, value.clone().to(field.ty)));
            }
        }
        let [first, end, step] = [0, shape.rows as Number, 1].map(|it| Expr::constant(UINT, it));
        Statement::Loop(self.counted(DATA_VARIABLES, [first, end, step], body).into())
    }

    /// Stores a hash of the variables and of some elements.
    pub(super) fn epilogue(&mut self) -> Statement {
        let mut parts: Vec<_> = (0..DATA_VARIABLES).map(|number| self.variable(number)).collect();
        for array in 0..self.kernel.arrays.len() {
            parts.push(self.element(array, Scope::default()));
        }
        let lanes = parts.into_iter().flat_map(|part| {
            (0..part.ty.lanes as Number).map(move |lane| match part.ty.lanes {
                1 => part.clone(),
                _ => part.clone().component(Expr::constant(UINT, lane)),
            })
        });
        let hash = lanes.fold(self.own_slot(0), |hash, lane| {
            let unsigned = Type { kind: Kind::Unsigned, ..lane.ty };
            let bits =
                if lane.ty.is_float() { Expr::new(unsigned, Form::Bits, [lane]) } else { lane };
            hash.apply(MULTIPLY, Expr::constant(UINT, 3)).apply(ADD, fold(bits))
        });
        Statement::Assign(self.own_slot(0), hash)
    }

    pub(super) fn block(&mut self, scope: Scope) -> Block {
        let count = self.random.usize(1..4).min(self.budget.max(1));
        (0..count).map(|_| self.statement(scope)).collect()
    }

    pub(super) fn statement(&mut self, scope: Scope) -> Statement {
        self.budget = self.budget.saturating_sub(1);
        loop {
            let may_nest = scope.nesting < MAX_NESTING && self.budget > 0;
            let is_compound = may_nest && self.random.u32(..5) < 3;
            let statement = if is_compound { self.compound(scope) } else { self.simple(scope) };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    /// Fails if the kind that it draws has no place here.
    fn simple(&mut self, scope: Scope) -> Option<Statement> {
        let variable = self.random.usize(..DATA_VARIABLES);
        Some(match self.random.u32(..24) {
            0..=3 => self.accumulate(variable, scope),
            4 => self.assign(self.variable(variable), scope),
            5 => {
                let step = self.uniform(UINT, scope);
                increase(self.variable(variable), step)
            }
            6 if self.kernel.variables[variable].lanes > 1 => {
                let lane = self.subscript(scope);
                self.assign(self.variable(variable).component(lane), scope)
            }
            7..=10 => {
                let array = self.random.choice(0..self.kernel.arrays.len())?;
                self.change_array(array, scope)
            }
            11..=13 if !scope.is_sharing => {
                let table = self.table(Table::has_slots)?;
                self.assign(self.own_slot(table), scope)
            }
            14..=16 if !scope.is_sharing => {
                let table = self.table(|table| !table.has_slots())?;
                let value = self.value(self.kernel.tables[table].ty, 1, scope);
                Statement::Update { table, index: self.subscript(scope), value }
            }
            17..=19 if !scope.is_sharing => {
                let helper = self.random.choice(0..self.kernel.helpers.len())?;
                let fits = scope.is_together || !self.collective_helpers[helper];
                fits.then_some(Statement::Call(helper))?
            }
            20..=22 => {
                let exits = [
                    scope.may_break.then_some(Statement::Break),
                    scope.may_continue.then_some(Statement::Continue),
                    scope.label.map(Statement::Goto),
                    (scope.may_return && self.one_in(3)).then_some(Statement::Return),
                ];
                let exit = self.random.choice(exits.into_iter().flatten().collect::<Vec<_>>())?;
                let before = self.one_in(3).then(|| self.accumulate(variable, scope));
                Statement::If(self.test(scope), before.into_iter().chain([exit]).collect(), vec![])
            }
            23 if scope.is_together => Statement::Barrier,
            _ => return None,
        })
    }

    fn compound(&mut self, scope: Scope) -> Option<Statement> {
        let together = Scope { nesting: scope.nesting + 1, ..scope };
        let apart = Scope { is_together: false, ..together };
        Some(match self.random.u32(..16) {
            0..=2 => {
                let (test, yes) = (self.test(scope), self.block(apart));
                Statement::If(
                    test,
                    yes,
                    if self.random.bool() { self.block(apart) } else { vec![] },
                )
            }
            3 => {
                let bit = Expr::constant(UINT, 1 << self.random.u32(..3));
                let test = self.uniform(UINT, scope).apply(AND, bit);
                Statement::If(test, self.block(together), self.block(together))
            }
            4 => {
                let (value, cases) = (self.subscript(scope), 0..self.random.usize(2..5));
                let case = |_| {
                    let mut case = self.block(Scope { may_break: true, ..apart });
                    case.extend((!self.one_in(3)).then_some(Statement::Break));
                    case
                };
                Statement::Switch(value, cases.map(case).collect())
            }
            5 => {
                let label = self.label();
                Statement::Labelled(label, self.block(Scope { label: Some(label), ..apart }))
            }
            6..=9 => self.repetition(together),
            10.. if scope.is_together && !scope.is_sharing => {
                let (may_break, may_continue, label) = (false, false, None);
                let inner = Scope { is_sharing: true, may_break, may_continue, label, ..together };
                let variable = self.random.usize(..DATA_VARIABLES);
                let mut body = vec![increase(self.variable(variable), self.shared(inner)?)];
                body.extend(self.random.bool().then(|| self.statement(inner)));
                Statement::Share(body)
            }
            _ => return None,
        })
    }

    fn repetition(&mut self, scope: Scope) -> Statement {
        let constant = |number| Expr::constant(UINT, number);
        let few = |count: Expr, least| count.apply(AND, constant(3)).apply(ADD, constant(least));
        let (least, kind) = (self.random.i128(0..2), self.random.u32(..8));
        let bounds = match kind {
            0 => [constant(0), constant(self.pick(&[2, 3, 9, 20])), constant(1)],
            1 | 2 => [constant(0), few(self.uniform(UINT, scope), least), constant(1)],
            3 => [
                self.query(Query::Own),
                constant(self.random.i128(1..200)),
                self.query(Query::Size),
            ],
            4 => [few(self.index(scope).to(UINT), 0), constant(7), constant(1 + least)],
            _ => [constant(0), few(self.value(UINT, 1, scope), least), constant(1)],
        };
        let is_together = scope.is_together && kind < 3;
        let (may_break, may_continue) = (!is_together, !is_together);
        let inner = Scope { loops: scope.loops + 1, is_together, may_break, may_continue, ..scope };
        let mut body = self.block(inner);
        if is_together && self.one_in(3) {
            let exit = if self.random.bool() { Statement::Break } else { Statement::Continue };
            let test = self.uniform(UINT, inner).apply(AND, constant(2));
            body.insert(self.random.usize(..body.len()), Statement::If(test, vec![exit], vec![]));
        }
        let side_entry = (!is_together && self.one_in(8)).then(|| SideEntry {
            label: self.label(),
            test: self.test(scope),
            skipped: vec![self.statement(inner)],
        });
        let counted = self.counted(DATA_VARIABLES + scope.loops, bounds, body);
        Statement::Loop(Loop { side_entry, ..counted }.into())
    }

    fn counted(&self, counter: usize, bounds: [Expr; 3], body: Block) -> Loop {
        let variable = self.variable(counter);
        let [first, end, step] = bounds.map(|bound| bound.to(variable.ty));
        let test = Expr::new(INT, Form::Compare(LESS), [variable.clone(), end]);
        Loop { counter, first, test, next: variable.apply(ADD, step), side_entry: None, body }
    }

    fn change_array(&mut self, array: usize, scope: Scope) -> Statement {
        if self.kernel.arrays[array].is_struct() && self.one_in(3) {
            return Statement::Assign(self.row(array, None, scope), self.row(array, None, scope));
        }
        let place = self.element(array, scope);
        self.assign(place, scope)
    }

    fn assign(&mut self, place: Expr, scope: Scope) -> Statement {
        let value = self.value(place.ty, 2, scope);
        if self.one_in(3) { increase(place, value) } else { Statement::Assign(place, value) }
    }

    pub(super) fn accumulate(&mut self, variable: usize, scope: Scope) -> Statement {
        let value = self.value(self.kernel.variables[variable], 2, scope);
        increase(self.variable(variable), value)
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }
}

fn increase(place: Expr, by: Expr) -> Statement {
    let operation = if (ADD.suits)(place.ty) { ADD } else { XOR };
    Statement::Assign(place.clone(), place.clone().apply(operation, by.to(place.ty)))
}

/// An integer as a `uint` that depends on all of its bits.
fn fold(integer: Expr) -> Expr {
    let high = integer.clone().apply(SHIFT_RIGHT, Expr::constant(integer.ty, 32));
    if integer.ty.bits > 32 { integer.apply(XOR, high) } else { integer }.to(UINT)
}
