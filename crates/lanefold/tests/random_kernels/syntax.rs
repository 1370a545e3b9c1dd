//! A small language of 32-bit words, and its spelling in OpenCL C.

use std::fmt::{self, Display, Formatter};

pub const INPUT_WORDS: usize = 1024;
pub const VARIABLES: usize = 4;
pub const PRIVATE_WORDS: usize = 6;
/// The words at the start of the output that are updated atomically.
pub const COUNTERS: usize = 8;
/// The words of output for each work-item: four in each [`Layout`], and then its variables.
pub const OUTPUT_SLOTS: usize = 12 + VARIABLES;

pub struct Kernel {
    pub global: [usize; 2],
    pub local: [usize; 2],
    pub offset: [usize; 2],
    pub parameter: u32,
    pub body: Vec<Statement>,
}

pub enum Statement {
    Assign(usize, Expr),
    SetPrivate(Expr, Expr),
    Output(Layout, usize, Expr),
    OutputVector(Expr),
    Count(Expr, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Switch(Expr, [Vec<Statement>; 3]),
    /// Counts from 0 at this nesting depth, and is left by `Break`.
    Loop(usize, Expr, Vec<Statement>),
    Break,
    Continue,
    Return,
    /// Each work-item publishes a value, and then reads that of another into a variable.
    Exchange {
        variable: usize,
        value: Expr,
        from: Expr,
    },
}

/// How the slots of neighbouring work-items lie.
#[derive(Clone, Copy)]
pub enum Layout {
    Interleaved,
    Adjacent,
    Reversed,
}

pub enum Expr {
    Constant(u32),
    Parameter,
    GroupId,
    GlobalId(usize),
    LocalId(usize),
    Variable(usize),
    Counter(usize),
    Private(Box<Expr>),
    Input(Bound, Box<Expr>),
    Binary(Op, Box<Expr>, Box<Expr>),
    Select(Box<[Expr; 3]>),
}

/// How an index is brought into the input.
#[derive(Clone, Copy)]
pub enum Bound {
    Mask,
    Remainder,
    Clamp,
    Test,
    SignedTest,
    Vector,
    Byte,
}

/// An operation: its spelling, with `A` and `B` for the operands, and its meaning.
#[derive(Clone, Copy)]
pub struct Op(pub &'static str, pub fn(u32, u32) -> u32);

impl Kernel {
    pub fn items(&self) -> usize {
        self.global[0] * self.global[1]
    }

    pub fn group_items(&self) -> usize {
        self.local[0] * self.local[1]
    }
}

impl Layout {
    pub fn index(self, items: usize, item: usize, slot: usize) -> usize {
        COUNTERS
            + match self {
                Layout::Interleaved => 4 * item + slot,
                Layout::Adjacent => (4 + slot) * items + item,
                Layout::Reversed => (9 + slot) * items - 1 - item,
            }
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Kernel { global, local, offset, parameter, .. } = self;
        let (items, group) = (self.items(), self.group_items());
        let exchanges = self.body.iter().any(Statement::exchanges);
        writeln!(f, "// global {global:?}, local {local:?}, offset {offset:?}, p = {parameter}")?;
        writeln!(
            f,
            "uint tested(global const uint *in, uint i) {{ return i < {INPUT_WORDS} ? in[i] : 7; }}"
        )?;
        writeln!(
            f,
            "uint signed_tested(global const uint *in, int i) {{ return i >= -9 && i < 900 ? in[i + 9] : 7; }}"
        )?;
        writeln!(f, "kernel void random(global const uint *in, global uint *counters, uint p) {{")?;
        writeln!(
            f,
            "local uint board[{group}]; global uint *out = counters + {COUNTERS}; const int items = {items};"
        )?;
        writeln!(
            f,
            "int item = (get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);"
        )?;
        writeln!(f, "uint own = get_local_id(1) * get_local_size(0) + get_local_id(0);")?;
        writeln!(f, "uint v0 = 0, v1 = 0, v2 = 0, v3 = 0, mine[{PRIVATE_WORDS}] = {{0}};")?;
        if exchanges {
            writeln!(f, "board[own] = 0; barrier(CLK_LOCAL_MEM_FENCE);")?;
        }
        write!(f, "{}", Block(&self.body))?;
        (0..VARIABLES)
            .try_for_each(|at| writeln!(f, "out[{} * items + item] = v{at};", 12 + at))?;
        writeln!(f, "}}")
    }
}

impl Statement {
    fn exchanges(&self) -> bool {
        let any = |block: &Vec<Statement>| block.iter().any(Statement::exchanges);
        match self {
            Statement::If(_, yes, no) => any(yes) || any(no),
            Statement::Switch(_, cases) => cases.iter().any(any),
            Statement::Loop(_, _, body) => any(body),
            other => matches!(other, Statement::Exchange { .. }),
        }
    }
}

struct Block<'a>(&'a [Statement]);

impl Display for Block<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|statement| writeln!(f, "{statement}"))
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Statement::Assign(variable, value) => write!(f, "v{variable} = {value};"),
            Statement::SetPrivate(index, value) => {
                write!(f, "mine[{index} % {PRIVATE_WORDS}] = {value};")
            }
            Statement::Output(Layout::Interleaved, slot, value) => {
                write!(f, "out[4 * item + {slot}] = {value};")
            }
            Statement::Output(Layout::Adjacent, slot, value) => {
                write!(f, "out[{} * items + item] = {value};", 4 + slot)
            }
            Statement::Output(Layout::Reversed, slot, value) => {
                write!(f, "out[{} * items - 1 - item] = {value};", 9 + slot)
            }
            Statement::OutputVector(value) => {
                write!(f, "vstore4((uint4)(v0, v1, v2, v3) + {value}, item, out);")
            }
            Statement::Count(index, value) => {
                write!(f, "atomic_add(counters + {index} % {COUNTERS}, {value});")
            }
            Statement::If(test, yes, no) => {
                write!(f, "if ({test}) {{\n{}}} else {{\n{}}}", Block(yes), Block(no))
            }
            Statement::Switch(value, cases) => {
                let [first, second, rest] = cases.each_ref().map(|case| Block(case));
                write!(
                    f,
                    "switch ({value} & 3) {{\ncase 0:;\n{first}break;\ncase 1:;\n{second}default:;\n{rest}}}"
                )
            }
            Statement::Loop(depth, end, body) => {
                write!(
                    f,
                    "for (uint i{depth} = 0, end{depth} = {end}; i{depth} < end{depth}; i{depth}++) {{\n{}}}",
                    Block(body)
                )
            }
            Statement::Break => write!(f, "break;"),
            Statement::Continue => write!(f, "continue;"),
            Statement::Return => write!(f, "return;"),
            Statement::Exchange { variable, value, from } => write!(
                f,
                "board[own] = {value}; barrier(CLK_LOCAL_MEM_FENCE);\n\
                 v{variable} = board[{from} % (sizeof board / 4)]; barrier(CLK_LOCAL_MEM_FENCE);"
            ),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Constant(value) => write!(f, "{value}u"),
            Expr::Parameter => write!(f, "p"),
            Expr::GroupId => write!(f, "(uint)get_group_id(0)"),
            Expr::GlobalId(dimension) => write!(f, "(uint)get_global_id({dimension})"),
            Expr::LocalId(dimension) => write!(f, "(uint)get_local_id({dimension})"),
            Expr::Variable(number) => write!(f, "v{number}"),
            Expr::Counter(depth) => write!(f, "i{depth}"),
            Expr::Private(index) => write!(f, "mine[{index} % {PRIVATE_WORDS}]"),
            Expr::Input(Bound::Mask, index) => write!(f, "in[{index} & 1023]"),
            Expr::Input(Bound::Remainder, index) => write!(f, "in[{index} % 1021]"),
            Expr::Input(Bound::Clamp, index) => write!(f, "in[clamp((int){index}, 0, 200)]"),
            Expr::Input(Bound::Test, index) => write!(f, "tested(in, {index})"),
            Expr::Input(Bound::SignedTest, index) => write!(f, "signed_tested(in, {index})"),
            Expr::Input(Bound::Vector, index) => write!(f, "vload4({index} & 255, in)[p & 3]"),
            Expr::Input(Bound::Byte, index) => {
                write!(f, "(uint)((global const uchar *)in)[min({index}, 4095u)]")
            }
            Expr::Binary(op, left, right) => {
                let spell = |letter| match letter {
                    'A' => left.to_string(),
                    'B' => right.to_string(),
                    other => other.to_string(),
                };
                write!(f, "(uint)({})", op.0.chars().map(spell).collect::<String>())
            }
            Expr::Select(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}
