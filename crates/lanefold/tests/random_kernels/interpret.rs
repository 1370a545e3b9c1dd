//! The reference: runs a group statement by statement, and shares no code with the compiler.

use crate::syntax::{
    Bound, COUNTERS, Expr, Kernel, Layout, OUTPUT_SLOTS, PRIVATE_WORDS, Statement, VARIABLES,
};

pub fn run(kernel: &Kernel, input: &[u32]) -> Vec<u32> {
    let mut output = vec![0; COUNTERS + OUTPUT_SLOTS * kernel.items()];
    let [across, down] = [0, 1].map(|dimension| kernel.global[dimension] / kernel.local[dimension]);
    for group in (0..across * down).map(|number| [number % across, number / across]) {
        let item = |own: usize| Item {
            group,
            local: [own % kernel.local[0], own / kernel.local[0]],
            ..Item::default()
        };
        let everyone: Vec<_> = (0..kernel.group_items()).collect();
        let items = everyone.iter().copied().map(item).collect();
        let mut group =
            Group { kernel, input, output: &mut output, items, board: vec![0; everyone.len()] };
        group.run(&kernel.body, &everyone);
        for own in group.running(&everyone) {
            for (at, value) in group.items[own].variables.into_iter().enumerate() {
                let index = COUNTERS + (12 + at) * kernel.items() + group.number(own);
                group.output[index] = value;
            }
        }
    }
    output
}

#[derive(Clone, Copy, PartialEq, Default)]
enum State {
    #[default]
    Running,
    Continuing,
    Breaking,
    Returned,
}

#[derive(Default)]
struct Item {
    group: [usize; 2],
    local: [usize; 2],
    variables: [u32; VARIABLES],
    private: [u32; PRIVATE_WORDS],
    counters: [u32; 4],
    state: State,
}

struct Group<'a> {
    kernel: &'a Kernel,
    input: &'a [u32],
    output: &'a mut [u32],
    items: Vec<Item>,
    board: Vec<u32>,
}

impl Group<'_> {
    fn position(&self, own: usize, dimension: usize) -> usize {
        self.items[own].group[dimension] * self.kernel.local[dimension]
            + self.items[own].local[dimension]
    }

    fn number(&self, own: usize) -> usize {
        self.position(own, 1) * self.kernel.global[0] + self.position(own, 0)
    }

    fn running(&self, among: &[usize]) -> Vec<usize> {
        among.iter().copied().filter(|&own| self.items[own].state == State::Running).collect()
    }

    fn those(&self, among: &[usize], test: &Expr, wanted: impl Fn(u32) -> bool) -> Vec<usize> {
        among.iter().copied().filter(|&own| wanted(self.value(own, test))).collect()
    }

    fn run(&mut self, block: &[Statement], among: &[usize]) {
        for statement in block {
            let active = self.running(among);
            match statement {
                Statement::If(test, yes, no) => {
                    let sides = [true, false]
                        .map(|side| self.those(&active, test, |value| (value != 0) == side));
                    self.run(yes, &sides[0]);
                    self.run(no, &sides[1]);
                }
                Statement::Switch(value, cases) => {
                    // The second case falls through to the third.
                    let takers = [0..1, 1..2, 1..4].map(|taken| {
                        self.those(&active, value, |value| taken.contains(&(value & 3)))
                    });
                    cases.iter().zip(takers).for_each(|(case, takers)| self.run(case, &takers));
                }
                Statement::Loop(depth, end, body) => self.run_loop(*depth, end, body, &active),
                Statement::Exchange { variable, value, from } => {
                    active.iter().for_each(|&own| self.board[own] = self.value(own, value));
                    for own in active {
                        self.items[own].variables[*variable] =
                            self.board[self.value(own, from) as usize % self.board.len()];
                    }
                }
                simple => active.into_iter().for_each(|own| self.step(own, simple)),
            }
        }
    }

    fn run_loop(&mut self, depth: usize, end: &Expr, body: &[Statement], active: &[usize]) {
        let ends: Vec<_> = active.iter().map(|&own| (own, self.value(own, end))).collect();
        let resume = |items: &mut [Item], from| {
            for &own in active.iter().filter(|&&own| items[own].state == from).collect::<Vec<_>>() {
                items[own].state = State::Running;
            }
        };
        for round in 0..ends.iter().map(|&(_, end)| end).max().unwrap_or(0) {
            let within: Vec<_> =
                ends.iter().filter(|&&(_, end)| round < end).map(|&(own, _)| own).collect();
            within.iter().for_each(|&own| self.items[own].counters[depth] = round);
            self.run(body, &within);
            resume(&mut self.items, State::Continuing);
        }
        resume(&mut self.items, State::Breaking);
    }

    fn step(&mut self, own: usize, statement: &Statement) {
        let (items, number) = (self.kernel.items(), self.number(own));
        match statement {
            Statement::Assign(variable, value) => {
                self.items[own].variables[*variable] = self.value(own, value)
            }
            Statement::SetPrivate(index, value) => {
                let index = self.value(own, index) as usize % PRIVATE_WORDS;
                self.items[own].private[index] = self.value(own, value);
            }
            Statement::Output(layout, slot, value) => {
                self.output[layout.index(items, number, *slot)] = self.value(own, value)
            }
            Statement::OutputVector(value) => {
                for (slot, variable) in self.items[own].variables.into_iter().enumerate() {
                    self.output[Layout::Interleaved.index(items, number, slot)] =
                        variable.wrapping_add(self.value(own, value));
                }
            }
            Statement::Count(index, value) => {
                let index = self.value(own, index) as usize % COUNTERS;
                self.output[index] = self.output[index].wrapping_add(self.value(own, value));
            }
            Statement::Break => self.items[own].state = State::Breaking,
            Statement::Continue => self.items[own].state = State::Continuing,
            Statement::Return => self.items[own].state = State::Returned,
            _ => unreachable!("the group runs these together"),
        }
    }

    fn value(&self, own: usize, expr: &Expr) -> u32 {
        let (item, value) = (&self.items[own], |expr| self.value(own, expr));
        match expr {
            Expr::Constant(value) => *value,
            Expr::Parameter => self.kernel.parameter,
            Expr::GroupId => item.group[0] as u32,
            Expr::GlobalId(dimension) => {
                (self.kernel.offset[*dimension] + self.position(own, *dimension)) as u32
            }
            Expr::LocalId(dimension) => item.local[*dimension] as u32,
            Expr::Variable(number) => item.variables[*number],
            Expr::Counter(depth) => item.counters[*depth],
            Expr::Private(index) => item.private[value(index) as usize % PRIVATE_WORDS],
            Expr::Input(bound, index) => self.input(*bound, value(index)),
            Expr::Binary(op, left, right) => op.1(value(left), value(right)),
            Expr::Select(parts) => value(&parts[if value(&parts[0]) != 0 { 1 } else { 2 }]),
        }
    }

    fn input(&self, bound: Bound, index: u32) -> u32 {
        let word = |index: u32| self.input[index as usize];
        match bound {
            Bound::Mask => word(index & 1023),
            Bound::Remainder => word(index % 1021),
            Bound::Clamp => word((index as i32).clamp(0, 200) as u32),
            Bound::Test => self.input.get(index as usize).copied().unwrap_or(7),
            Bound::SignedTest => {
                if (-9..900).contains(&(index as i32)) {
                    word(index.wrapping_add(9))
                } else {
                    7
                }
            }
            Bound::Vector => word(4 * (index & 255) + (self.kernel.parameter & 3)),
            Bound::Byte => {
                word(index.min(4095) / 4).to_le_bytes()[index.min(4095) as usize % 4].into()
            }
        }
    }
}
