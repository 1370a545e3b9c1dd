//! Makes kernels. Indices lean towards sums of ids, and constants towards the points where they wrap.

use fastrand::Rng;

use crate::syntax::{Bound, Expr, Kernel, Layout, Op, Statement, VARIABLES};

const MAX_NESTING: usize = 3;

const ADD: Op = Op("A + B", u32::wrapping_add);
const SUBTRACT: Op = Op("A - B", u32::wrapping_sub);
const MULTIPLY: Op = Op("A * B", u32::wrapping_mul);
const AND: Op = Op("A & B", |a, b| a & b);
const COMPARISONS: [Op; 6] = [
    Op("A < B", |a, b| (a < b).into()),
    Op("A >= B", |a, b| (a >= b).into()),
    Op("A == B", |a, b| (a == b).into()),
    Op("A != B", |a, b| (a != b).into()),
    Op("(int)A < (int)B", |a, b| ((a as i32) < b as i32).into()),
    Op("(int)A > (int)B", |a, b| (a as i32 > b as i32).into()),
];
const OTHERS: [Op; 19] = [
    ADD,
    MULTIPLY,
    AND,
    Op("A | B", |a, b| a | b),
    Op("A ^ B", |a, b| a ^ b),
    Op("A & (B - 1)", |a, b| a & b.wrapping_sub(1)),
    Op("A << (B & 31)", u32::wrapping_shl),
    Op("A >> (B & 31)", u32::wrapping_shr),
    Op("(int)A >> (B & 31)", |a, b| (a as i32).wrapping_shr(b) as u32),
    Op("A / max(B, 1u)", |a, b| a / b.max(1)),
    Op("A % max(B, 1u)", |a, b| a % b.max(1)),
    Op("(int)A / max((int)B, 1)", |a, b| (a as i32 / (b as i32).max(1)) as u32),
    Op("(int)A % max((int)B, 1)", |a, b| (a as i32 % (b as i32).max(1)) as u32),
    Op("min(A, B)", u32::min),
    Op("max((int)A, (int)B)", |a, b| (a as i32).max(b as i32) as u32),
    Op("((ulong)A + B) >> 3", |a, b| ((u64::from(a) + u64::from(b)) >> 3) as u32),
    Op("((long)(int)A - B) >> 3", |a, b| ((i64::from(a as i32) - i64::from(b)) >> 3) as u32),
    Op("(char)A + B / 2", |a, b| (a as i8 as u32).wrapping_add(b / 2)),
    Op("as_uint(as_uchar4(A).wzyx) - B", |a, b| a.swap_bytes().wrapping_sub(b)),
];

pub fn kernel(random: &mut Rng) -> Kernel {
    let local = pick(
        random,
        [[64, 1], [32, 2], [16, 4], [8, 8], [20, 3], [77, 1], [1, 16], [4, 4], [128, 1]],
    );
    let global = [local[0] * random.usize(1..4), local[1] * random.usize(1..3)];
    let offset = [
        pick(random, [0, 0, 0, 5, (1 << 31) - 300, (1 << 31) - 21, (1 << 32) - 37]),
        random.usize(0..2),
    ];
    let (has_barriers, mut generator) = (random.bool(), Generator(random));
    let scope = Scope { nesting: 0, loops: 0, may_exchange: has_barriers, may_leave_loop: false };
    let mut body: Vec<_> =
        (0..VARIABLES).map(|at| Statement::Assign(at, generator.index(scope))).collect();
    for _ in 0..3 {
        body.extend(generator.block(scope));
    }
    Kernel { global, local, offset, parameter: generator.constant(), body }
}

fn pick<T: Copy, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    choices[random.usize(..N)]
}

fn binary(op: Op, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, left.into(), right.into())
}

#[derive(Clone, Copy)]
struct Scope {
    nesting: usize,
    loops: usize,
    /// Whether all work-items that have not returned are here together.
    may_exchange: bool,
    may_leave_loop: bool,
}

struct Generator<'a>(&'a mut Rng);

impl Generator<'_> {
    fn block(&mut self, scope: Scope) -> Vec<Statement> {
        (0..self.0.usize(1..4)).map(|_| self.statement(scope)).collect()
    }

    fn statement(&mut self, scope: Scope) -> Statement {
        let variable = self.0.usize(..VARIABLES);
        let together = Scope { nesting: scope.nesting + 1, ..scope };
        let apart = Scope { may_exchange: false, ..together };
        match self.0.u32(0..if scope.nesting < MAX_NESTING { 20 } else { 12 }) {
            0 => Statement::SetPrivate(self.index(scope), self.value(scope, 2)),
            1 | 2 => {
                let layout =
                    pick(self.0, [Layout::Interleaved, Layout::Adjacent, Layout::Reversed]);
                Statement::Output(layout, variable, self.value(scope, 2))
            }
            3 if self.0.bool() => Statement::OutputVector(self.value(scope, 1)),
            3 => Statement::Count(self.index(scope), self.value(scope, 1)),
            4..=6 if scope.may_exchange => Statement::Exchange {
                variable,
                value: self.value(scope, 1),
                from: self.index(scope),
            },
            7 | 8 if scope.may_leave_loop => {
                let leave = if self.0.bool() { Statement::Break } else { Statement::Continue };
                Statement::If(self.test(scope), vec![leave], Vec::new())
            }
            9 if self.0.u32(..3) == 0 => {
                Statement::If(self.test(scope), vec![Statement::Return], Vec::new())
            }
            10 => Statement::Assign(
                variable,
                binary(ADD, Expr::Variable(variable), self.uniform(scope)),
            ),
            12..=14 => {
                let otherwise = if self.0.bool() { self.block(apart) } else { Vec::new() };
                Statement::If(self.test(scope), self.block(apart), otherwise)
            }
            15 => {
                let test = binary(AND, self.uniform(scope), Expr::Constant(1 << self.0.u32(..3)));
                Statement::If(test, self.block(together), self.block(together))
            }
            16 => {
                let cases = [(); 3].map(|()| self.block(Scope { may_leave_loop: false, ..apart }));
                Statement::Switch(self.value(scope, 1), cases)
            }
            17.. => {
                let is_uniform = self.0.bool();
                let end = if is_uniform { self.uniform(scope) } else { self.value(scope, 1) };
                let may_exchange = is_uniform && scope.may_exchange;
                let inner = Scope {
                    loops: scope.loops + 1,
                    may_exchange,
                    may_leave_loop: !may_exchange,
                    ..together
                };
                let end = binary(
                    ADD,
                    binary(AND, end, Expr::Constant(3)),
                    Expr::Constant(self.0.u32(..2)),
                );
                Statement::Loop(scope.loops, end, self.block(inner))
            }
            _ => Statement::Assign(
                variable,
                binary(ADD, Expr::Variable(variable), self.value(scope, 2)),
            ),
        }
    }

    fn constant(&mut self) -> u32 {
        let near = pick(self.0, [0, 0, 0, 0, 128, 256, 1 << 31, 0u32.wrapping_sub(40)]);
        if self.0.u32(..4) == 0 {
            1 << self.0.u32(..9)
        } else {
            near.wrapping_add(self.0.u32(..80)).wrapping_sub(near.min(40))
        }
    }

    fn uniform(&mut self, scope: Scope) -> Expr {
        match self.0.u32(..6) {
            0 | 1 => Expr::Parameter,
            2 => Expr::GroupId,
            3 if scope.loops > 0 => Expr::Counter(self.0.usize(..scope.loops)),
            _ => Expr::Constant(self.constant()),
        }
    }

    fn index(&mut self, scope: Scope) -> Expr {
        let start = match self.0.u32(..8) {
            0..=2 => Expr::GlobalId(0),
            3 => Expr::LocalId(0),
            4 => Expr::GlobalId(1),
            5 => binary(ADD, binary(MULTIPLY, Expr::LocalId(1), Expr::Parameter), Expr::LocalId(0)),
            _ => Expr::Variable(self.0.usize(..VARIABLES)),
        };
        match self.0.u32(..6) {
            0 => binary(MULTIPLY, start, Expr::Constant(self.0.u32(2..6))),
            1 => binary(SUBTRACT, self.uniform(scope), start),
            2 | 3 => binary(ADD, start, self.uniform(scope)),
            _ => start,
        }
    }

    fn test(&mut self, scope: Scope) -> Expr {
        let left = if self.0.bool() { self.index(scope) } else { self.value(scope, 1) };
        binary(pick(self.0, COMPARISONS), left, self.uniform(scope))
    }

    fn value(&mut self, scope: Scope, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.index(scope) };
        match self.0.u32(..10) {
            0..=3 => {
                use Bound::*;
                let bound = pick(self.0, [Mask, Remainder, Clamp, Test, SignedTest, Vector, Byte]);
                Expr::Input(bound, self.value(scope, depth).into())
            }
            4 => Expr::Private(self.uniform(scope).into()),
            5 if self.0.bool() => Expr::Private(self.index(scope).into()),
            5 => Expr::Select(
                [self.test(scope), self.value(scope, depth), self.value(scope, depth)].into(),
            ),
            6 => binary(pick(self.0, OTHERS), self.value(scope, depth), self.value(scope, depth)),
            _ => binary(pick(self.0, OTHERS), self.value(scope, depth), self.uniform(scope)),
        }
    }
}
