//! The language of generated kernels.
//!
//! It leaves little room for data races. A work-item writes only its own slots and commutative
//! counters, and reads those of others only within [`Statement::Share`], where nobody writes.

use crate::operations::{Atomic, Comparison, Operation};
use crate::types::{Number, Type, UINT};

pub const INPUT_BYTES: usize = 4096;
/// The length of a table of counters.
pub const COUNTERS: usize = 8;
/// How far below zero [`Bound::ShiftedTest`] reaches.
pub const SHIFT: Number = 9;

#[derive(Clone)]
pub struct Kernel {
    pub seed: u64,
    pub range: Range,
    /// Whether the source states the size of a group.
    pub requires_size: bool,
    /// Whether it gives up occupancy on AMD GPUs, which lets large arrays move to LDS.
    pub wants_few_waves: bool,
    pub has_generic_pointers: bool,
    /// Whether counters are updated by loops that retry a compare-exchange.
    pub retries: bool,
    /// Whether some work-items print in each branch, which makes their lanes part.
    pub prints: bool,
    pub parameter: u32,
    pub input: Vec<u8>,
    /// They start as zero.
    pub variables: Vec<Type>,
    pub arrays: Vec<Array>,
    pub tables: Vec<Table>,
    /// Each may call those before it.
    pub helpers: Vec<Helper>,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: [usize; 3],
    pub offset: [usize; 3],
}

/// In private memory.
#[derive(Clone)]
pub struct Array {
    /// A row is a struct of these, unless there is just one with a single column.
    pub fields: Vec<Field>,
    pub rows: usize,
    pub start: Start,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub ty: Type,
    pub columns: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Undefined,
    Zeros,
    /// Each row, a scalar, holds the square of its number.
    Squares,
}

/// Memory that work-items share. Its numbers start as 0, 1, 2..., except in local slots.
#[derive(Clone, Copy)]
pub struct Table {
    pub ty: Type,
    pub space: Space,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    Local,
    LocalArgument,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// Each work-item has a slot of its own.
    Slots {
        stride: usize,
        is_reversed: bool,
    },
    Counters(Atomic),
    /// Counters in pairs. An update draws a number from the first and adds it to the second.
    Tickets,
}

/// It gets copies of its caller's variables, and pointers to the arrays and tables.
#[derive(Clone)]
pub struct Helper {
    /// The variable that it returns, and that its caller sets.
    pub result: usize,
    pub is_inlined: bool,
    pub body: Block,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub enum Statement {
    /// The first is a place. If it is a whole row, so is the second.
    Assign(Expr, Expr),
    Update {
        table: usize,
        index: Expr,
        value: Expr,
    },
    If(Expr, Block, Block),
    /// On the two low bits. Cases fall through, and the last is the default.
    Switch(Expr, Vec<Block>),
    Loop(Box<Loop>),
    /// The label follows the block.
    Labelled(usize, Block),
    Goto(usize),
    Break,
    Continue,
    Return,
    Call(usize),
    Barrier,
    /// A block between two barriers.
    Share(Block),
}

#[derive(Clone)]
pub struct Loop {
    pub counter: usize,
    pub first: Expr,
    pub test: Expr,
    pub next: Expr,
    pub side_entry: Option<SideEntry>,
    pub body: Block,
}

/// A jump into the middle of a loop's first round, which makes the loop irreducible.
#[derive(Clone)]
pub struct SideEntry {
    pub label: usize,
    pub test: Expr,
    pub skipped: Block,
}

/// It has no side effects.
#[derive(Clone)]
pub struct Expr {
    pub ty: Type,
    pub form: Form,
    pub operands: Vec<Expr>,
}

/// Indices are of any integer type, and are brought into range by a remainder unless stated otherwise.
#[derive(Clone, Copy)]
pub enum Form {
    Constant(Number),
    Query(Query),
    Convert,
    /// Those of a float, or zero for a NaN.
    Bits,
    Apply(Operation),
    Compare(Comparison),
    /// Operands: a test and two alternatives, of which only one is evaluated.
    Select,
    /// A vector of one scalar, or of one for each lane.
    Compose,
    /// A vector with its lanes in the opposite order.
    Reverse,
    /// Operands: a vector and an index. It is a place if the vector is.
    Component,
    /// Operand: an index.
    Input(Bound),
    Place(Place),
}

#[derive(Clone, Copy)]
pub enum Place {
    Variable(usize),
    /// Operands: the row, the column, and a test that chooses the twin if there is one. Without a
    /// field, it is the whole row.
    Element {
        array: usize,
        twin: Option<usize>,
        field: Option<usize>,
    },
    /// Operand: an index into the bytes of an array.
    Byte(usize),
    /// The work-item's slot in a table.
    Own(usize),
    /// Operand: the index of a counter, or of a work-item of the group (of its row, in global memory).
    Shared(usize),
}

#[derive(Clone, Copy)]
pub enum Query {
    GlobalId(usize),
    LocalId(usize),
    GroupId(usize),
    LocalSize(usize),
    GlobalSize(usize),
    Parameter,
    /// The work-item's number in the launch.
    Item,
    /// Its number in its group.
    Own,
    /// The work-items of its group.
    Size,
}

/// How an index is brought into the input. Where a test fails, the result is zero.
#[derive(Clone, Copy)]
pub enum Bound {
    Mask,
    Remainder,
    Clamp,
    Test,
    ShiftedTest,
}

impl Range {
    pub fn items(&self) -> usize {
        self.global.iter().product()
    }

    pub fn group_items(&self) -> usize {
        self.local.iter().product()
    }

    /// With whole groups and no offset, which is all that some devices can launch.
    pub fn plain(&self) -> Range {
        let global = [0, 1, 2].map(|at| self.global[at].next_multiple_of(self.local[at]));
        Range { global, offset: [0; 3], ..*self }
    }
}

impl Array {
    pub fn is_struct(&self) -> bool {
        !matches!(self.fields[..], [Field { columns: 1, .. }])
    }

    /// Where a field starts if nothing is padded. The number of fields gives the size of a row.
    pub fn offset(&self, field: usize) -> usize {
        self.fields[..field].iter().map(|field| field.columns * field.ty.size()).sum()
    }

    pub fn size(&self) -> usize {
        self.rows * self.offset(self.fields.len())
    }
}

impl Table {
    pub fn has_slots(&self) -> bool {
        matches!(self.role, Role::Slots { .. })
    }
    pub fn length(&self, range: &Range) -> usize {
        match self.role {
            Role::Slots { stride, .. } if self.space == Space::Global => stride * range.items(),
            Role::Slots { stride, .. } => stride * range.group_items(),
            _ => COUNTERS,
        }
    }

    pub fn size(&self, range: &Range) -> usize {
        self.length(range) * self.ty.size()
    }

    pub fn initial_bytes(&self, range: &Range) -> Vec<u8> {
        let numbers = 0..(self.length(range) * self.ty.lanes) as Number;
        numbers.flat_map(|number| self.ty.encode(self.ty.convert(UINT, number))).collect()
    }
}

/// The elements of the input that can be read as a type: a power of two.
pub fn input_length(ty: Type) -> Number {
    (INPUT_BYTES / ty.size().next_power_of_two()) as Number
}

impl Expr {
    pub fn new(ty: Type, form: Form, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { ty, form, operands: operands.into() }
    }

    /// In every lane.
    pub fn constant(ty: Type, integer: Number) -> Expr {
        let scalar = ty.scalar();
        Expr::new(scalar, Form::Constant(scalar.convert(UINT, integer)), []).to(ty)
    }

    pub fn apply(self, operation: Operation, other: Expr) -> Expr {
        Expr::new(self.ty, Form::Apply(operation), [self, other])
    }

    /// Converts to any type. Of a vector of another length, the first lane is taken.
    pub fn to(self, ty: Type) -> Expr {
        match self.ty {
            same if same == ty => self,
            Type { lanes, .. } if lanes == ty.lanes => Expr::new(ty, Form::Convert, [self]),
            Type { lanes: 1, .. } => Expr::new(ty, Form::Compose, [self.to(ty.scalar())]),
            _ => self.component(Expr::constant(UINT, 0)).to(ty),
        }
    }

    pub fn component(self, index: Expr) -> Expr {
        Expr::new(self.ty.scalar(), Form::Component, [self, index])
    }

    pub fn is_row(&self) -> bool {
        matches!(self.form, Form::Place(Place::Element { field: None, .. }))
    }
}
