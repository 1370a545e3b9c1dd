//! Expressions. Indices lean towards sums of ids, and constants towards the points where they wrap.

use super::{DATA_VARIABLES, Generator, MAX_NESTING, Scope};
use crate::operations::{ADD, AND, COMPARISONS, MULTIPLY, OTHERS, PIECEWISE, SUBTRACT};
use crate::syntax::{Bound, Expr, Form, Place, Query, Space, Table};
use crate::types::{INT, Kind, LONG, Number, Type, UCHAR, UINT, ULONG, USHORT};

const BOUNDS: [Bound; 5] =
    [Bound::Mask, Bound::Remainder, Bound::Clamp, Bound::Test, Bound::ShiftedTest];

impl Generator {
    pub(super) fn constant(&mut self) -> Number {
        match self.random.u32(..8) {
            0 | 1 => self.random.i128(0..8),
            2 => 1 << self.random.u32(..9),
            3 => (2 << self.random.u32(..8)) - 1,
            4 | 5 => self.random.i128(0..80),
            _ => self.pick(&[128, 256, 1024, 1 << 31, 1 << 32]) + self.random.i128(-40..40),
        }
    }

    /// A scalar that is the same throughout a group whose work-items have stayed together.
    pub(super) fn uniform(&mut self, ty: Type, scope: Scope) -> Expr {
        let dimension = self.dimension();
        let value = match self.random.u32(..16) {
            0..=3 => self.query(Query::Parameter),
            4..=6 if scope.loops > 0 => {
                let depth = self.random.usize(..scope.loops);
                self.variable(DATA_VARIABLES + depth)
            }
            7 => self.query(Query::GlobalSize(dimension)),
            8 if self.has_barriers || self.one_in(3) => {
                let query = self.pick(&[Query::GroupId, Query::LocalSize]);
                self.query(query(dimension))
            }
            9 => Expr::new(UINT, Form::Input(Bound::Mask), [self.uniform(UINT, scope)]),
            // It takes more than shapes to tell that this is uniform.
            10 if self.has_barriers => {
                let [global, local] = [Query::GlobalId, Query::LocalId].map(|id| id(dimension));
                self.query(global).apply(SUBTRACT, self.query(local))
            }
            _ => return Expr::constant(ty, self.constant()),
        };
        value.to(ty)
    }

    /// An integer that is linear in the ids, at least piece by piece.
    pub(super) fn index(&mut self, scope: Scope) -> Expr {
        let ty =
            self.pick(&[UINT, UINT, UINT, UINT, INT, INT, INT, INT, ULONG, LONG, UCHAR, USHORT]);
        let mut index = self.id().to(ty);
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            let other = self.uniform(ty, scope);
            index = match self.random.u32(..10) {
                0 | 1 => index.apply(MULTIPLY, Expr::constant(ty, self.pick(&[2, 2, 3, 4, 5, 20]))),
                2 => other.apply(SUBTRACT, index),
                3 => index.apply(MULTIPLY, other).apply(ADD, self.id().to(ty)),
                4 | 5 => match self.pick(&PIECEWISE) {
                    operation if (operation.suits)(ty) => index.apply(operation, other),
                    _ => index,
                },
                _ => index.apply(ADD, other),
            };
        }
        index
    }

    fn id(&mut self) -> Expr {
        let dimension = if self.random.bool() { 0 } else { self.dimension() };
        let sees_groups = self.has_barriers || self.one_in(4);
        let variable = self.random.usize(..DATA_VARIABLES + MAX_NESTING);
        match self.random.u32(..10) {
            0 | 1 if sees_groups => self.query(Query::LocalId(dimension)),
            2 if sees_groups => self.query(Query::Own),
            3 => self.query(Query::Item),
            4 | 5 => self.variable(variable),
            _ => self.query(Query::GlobalId(dimension)),
        }
    }

    fn dimension(&mut self) -> usize {
        self.random.usize(..self.kernel.range.dimensions)
    }

    /// An index into something small.
    pub(super) fn subscript(&mut self, scope: Scope) -> Expr {
        match self.random.u32(..6) {
            0 | 1 => self.uniform(UINT, scope),
            2 => self.input(UINT, 0, scope),
            _ => self.index(scope),
        }
    }

    pub(super) fn test(&mut self, scope: Scope) -> Expr {
        let operands = match self.random.u32(..8) {
            0 => {
                let mut arms = [self.test(scope), Expr::constant(INT, self.random.bool().into())];
                self.random.shuffle(&mut arms);
                let [yes, no] = arms;
                return Expr::new(INT, Form::Select, [self.test(scope), yes, no]);
            }
            1 => {
                let ty = self.ty().scalar();
                [self.value(ty, 1, scope), self.value(ty, 1, scope)]
            }
            // These divide the lanes often.
            2 | 3 => {
                let low = self.value(UINT, 1, scope).apply(AND, Expr::constant(UINT, 3));
                [low, Expr::constant(UINT, self.random.i128(1..3))]
            }
            _ => {
                let index = self.index(scope);
                let bound = self.uniform(index.ty, scope);
                [index, bound]
            }
        };
        Expr::new(INT, Form::Compare(self.pick(&COMPARISONS)), operands)
    }

    pub(super) fn value(&mut self, ty: Type, depth: u32, scope: Scope) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, scope) };
        match self.random.u32(..16) {
            0..=2 => self.input(ty, depth, scope),
            3..=5 if !self.kernel.arrays.is_empty() => {
                let array = self.random.usize(..self.kernel.arrays.len());
                self.element(array, scope).to(ty)
            }
            6 | 7 if scope.is_sharing => self.shared(scope).expect("there are slots").to(ty),
            6 => {
                let table = self.table(Table::has_slots).expect("there are slots");
                self.own_slot(table).to(ty)
            }
            8 if depth > 0 => {
                let [yes, no] = [(); 2].map(|()| self.value(ty, depth, scope));
                Expr::new(ty, Form::Select, [self.test(scope), yes, no])
            }
            9 if ty.lanes > 1 => {
                let lanes: Vec<_> = (0..ty.lanes).map(|_| self.leaf(ty.scalar(), scope)).collect();
                Expr::new(ty, Form::Compose, lanes)
            }
            9 => match self.ty() {
                other if other.lanes == 1 => self.value(other, depth, scope).to(ty),
                other => self.value(other, depth, scope).component(self.subscript(scope)).to(ty),
            },
            10 if ty.lanes > 1 => Expr::new(ty, Form::Reverse, [self.value(ty, depth, scope)]),
            _ => {
                let suitable = OTHERS.into_iter().chain(PIECEWISE).filter(|it| (it.suits)(ty));
                let operation = self.pick(&suitable.collect::<Vec<_>>());
                let other = match self.random.bool() {
                    true => self.value(ty, depth, scope),
                    false => self.uniform(ty.scalar(), scope).to(ty),
                };
                self.value(ty, depth, scope).apply(operation, other)
            }
        }
    }

    fn leaf(&mut self, ty: Type, scope: Scope) -> Expr {
        let variable = self.random.usize(..DATA_VARIABLES);
        if self.random.bool() { self.variable(variable) } else { self.index(scope) }.to(ty)
    }

    fn input(&mut self, ty: Type, depth: u32, scope: Scope) -> Expr {
        let is_indirect = depth > 0 && self.one_in(3);
        let index = if is_indirect { self.value(UINT, depth, scope) } else { self.index(scope) };
        // As floats, nearly all of the input is too small to matter.
        let is_converted = ty.is_float() && !self.one_in(4);
        let stored = if is_converted { Type { kind: Kind::Signed, ..ty } } else { ty };
        Expr::new(stored, Form::Input(self.pick(&BOUNDS)), [index]).to(ty)
    }

    pub(super) fn element(&mut self, number: usize, scope: Scope) -> Expr {
        let array = &self.kernel.arrays[number];
        // Neither padding nor the bits of a NaN are defined.
        let Type { kind, lanes, .. } = array.fields[0].ty;
        let has_bytes = !array.is_struct() && kind != Kind::Float && lanes != 3;
        let field = self.random.usize(..array.fields.len());
        if has_bytes && self.one_in(8) {
            return Expr::new(UCHAR, Form::Place(Place::Byte(number)), [self.subscript(scope)]);
        }
        self.row(number, Some(field), scope)
    }

    pub(super) fn row(&mut self, array: usize, field: Option<usize>, scope: Scope) -> Expr {
        let arrays = &self.kernel.arrays;
        let shape = |at: usize| (&arrays[at].fields, arrays[at].rows);
        let ty = arrays[array].fields[field.unwrap_or(0)].ty;
        let twin = (0..arrays.len()).find(|&at| at != array && shape(at) == shape(array));
        let twin = twin.filter(|_| self.random.bool());
        let mut operands = vec![self.subscript(scope), self.subscript(scope)];
        operands.extend(twin.map(|_| self.test(scope)));
        Expr::new(ty, Form::Place(Place::Element { array, twin, field }), operands)
    }

    /// What another work-item has written.
    pub(super) fn shared(&mut self, scope: Scope) -> Option<Expr> {
        let is_global_wanted = self.one_in(4);
        let table = self.table(|table| match table.space {
            Space::Global => is_global_wanted && table.has_slots(),
            _ => true,
        })?;
        let (ty, place) = (self.kernel.tables[table].ty, Form::Place(Place::Shared(table)));
        Some(Expr::new(ty, place, [self.subscript(scope)]))
    }

    pub(super) fn own_slot(&self, table: usize) -> Expr {
        Expr::new(self.kernel.tables[table].ty, Form::Place(Place::Own(table)), [])
    }

    pub(super) fn variable(&self, number: usize) -> Expr {
        Expr::new(self.kernel.variables[number], Form::Place(Place::Variable(number)), [])
    }

    pub(super) fn query(&self, query: Query) -> Expr {
        let ty = match query {
            Query::Item => INT,
            Query::Parameter | Query::Own | Query::Size => UINT,
            _ => ULONG,
        };
        Expr::new(ty, Form::Query(query), [])
    }
}
