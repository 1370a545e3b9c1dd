//! Makes a kernel from a seed. Each kernel has only a few of the language's features, which keeps it
//! quick to compile and lets rare combinations come up.

mod expressions;
mod statements;

use fastrand::Rng;

use crate::interpret;
use crate::operations::ATOMICS;
use crate::syntax::{
    Array, Field, Helper, INPUT_BYTES, Kernel, Range, Role, Space, Start, Statement, Table,
};
use crate::types::{CHAR, DOUBLE, FLOAT, INT, LONG, SHORT, Type, UCHAR, UINT, ULONG, USHORT};

/// The first variables hold data. The others count loops, one for each depth.
const DATA_VARIABLES: usize = 3;
const MAX_NESTING: usize = 3;
/// The bytes of an array that is too large for registers, and small enough for LDS.
const BEYOND_REGISTERS: std::ops::Range<usize> = 132..200;

const GROUPS: [[usize; 3]; 21] = [
    [64, 1, 1],
    [64, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [32, 1, 1],
    [77, 1, 1],
    [13, 1, 1],
    [1, 1, 1],
    [32, 2, 1],
    [16, 4, 1],
    [16, 16, 1],
    [64, 4, 1],
    [8, 8, 1],
    [4, 4, 1],
    [20, 3, 1],
    [1, 16, 1],
    [3, 32, 1],
    [4, 4, 4],
    [8, 2, 3],
    [5, 3, 2],
    [2, 1, 16],
];

/// Its result is defined both on its own range and on the [plain](Range::plain) one.
pub fn kernel(seed: u64) -> Kernel {
    let mut random = Rng::with_seed(seed);
    // The range is chosen first, or those whose ids overflow would seldom be kept.
    let range = range(&mut random);
    let is_defined = |kernel: &Kernel| {
        interpret::run(kernel, &range).is_some()
            && (range == range.plain() || interpret::run(kernel, &range.plain()).is_some())
    };
    std::iter::repeat_with(|| Generator::new(seed, range, random.fork()).finish())
        .find(is_defined)
        .expect("there is always another")
}

fn range(random: &mut Rng) -> Range {
    let local = GROUPS[random.usize(..GROUPS.len())];
    let dimensions = local.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1);
    let mut range = Range { dimensions, global: local, local, offset: [0; 3] };
    let (is_ragged, has_offset) = (random.u32(..4) == 0, random.u32(..3) == 0);
    for (at, length) in local.into_iter().enumerate().take(dimensions) {
        let most = if random.u32(..8) == 0 { 20 } else { 3 };
        range.global[at] *= random.usize(1..=most.min(600 / range.items()).max(1));
        range.global[at] -= if is_ragged { random.usize(..length) } else { 0 };
        let offsets = [0, 1, 5, (1 << 31) - 900, (1 << 31) - 21, (1 << 32) - 37];
        range.offset[at] = if has_offset { offsets[random.usize(..offsets.len())] } else { 0 };
    }
    range
}

/// What holds where a statement stands.
#[derive(Clone, Copy, Default)]
struct Scope {
    nesting: usize,
    loops: usize,
    /// Whether all work-items that have not finished are here together, and may meet at a barrier.
    is_together: bool,
    is_sharing: bool,
    may_break: bool,
    may_continue: bool,
    may_return: bool,
    /// One that may be jumped to.
    label: Option<usize>,
}

struct Generator {
    random: Rng,
    kernel: Kernel,
    /// The types that it computes with.
    types: Vec<Type>,
    has_barriers: bool,
    /// For each helper, whether it may have barriers.
    collective_helpers: Vec<bool>,
    /// The statements that are still to be made.
    budget: usize,
    labels: usize,
}

impl Generator {
    fn new(seed: u64, range: Range, mut random: Rng) -> Generator {
        let word = |_| (random.u32(..) >> random.u32(..32)).to_le_bytes();
        let kernel = Kernel {
            seed,
            range,
            input: (0..INPUT_BYTES / 4).flat_map(word).collect(),
            requires_size: range.global == range.plain().global && random.bool(),
            wants_few_waves: random.u32(..3) == 0,
            has_generic_pointers: random.u32(..4) == 0,
            retries: random.u32(..3) == 0,
            prints: random.u32(..8) == 0,
            parameter: 0,
            variables: Vec::new(),
            arrays: Vec::new(),
            tables: Vec::new(),
            helpers: Vec::new(),
            body: Vec::new(),
        };
        let (has_barriers, types, collective_helpers) = (random.u32(..3) == 0, vec![UINT], vec![]);
        Generator { random, kernel, types, has_barriers, collective_helpers, budget: 0, labels: 0 }
    }

    fn finish(mut self) -> Kernel {
        self.kernel.parameter = self.constant() as u32;
        for _ in 0..self.random.usize(..3) {
            let scalars =
                [CHAR, UCHAR, SHORT, USHORT, INT, LONG, ULONG, FLOAT, FLOAT, DOUBLE, UINT];
            let ty = Type {
                lanes: self.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 8, 16]),
                ..self.pick(&scalars)
            };
            self.types.push(ty);
        }
        self.kernel.variables = (0..DATA_VARIABLES).map(|_| self.ty()).collect();
        let counters = [(); MAX_NESTING].map(|()| self.pick(&[INT, UINT]));
        self.kernel.variables.extend(counters);
        self.add_tables();
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 1, 2]) {
            let array = self.array();
            self.kernel.arrays.push(array);
        }
        for _ in 0..self.pick(&[0, 0, 0, 0, 0, 1, 1, 2]) {
            self.add_helper();
        }
        let scope = Scope { is_together: self.has_barriers, may_return: true, ..Scope::default() };
        let mut body = self.prologue();
        self.budget = self.pick(&[3, 4, 5, 6, 8, 10, 14]);
        while self.budget > 0 {
            body.push(self.statement(scope));
        }
        // Work-items take turns between barriers, so arrays that overlap show only across one.
        if !self.kernel.arrays.is_empty() && (self.kernel.wants_few_waves || self.one_in(4)) {
            body.push(Statement::Barrier);
        }
        body.push(self.epilogue());
        Kernel { body, ..self.kernel }
    }

    fn add_tables(&mut self) {
        self.add_slots(UINT, Space::Global);
        if self.random.bool() {
            let ty = self.ty();
            self.add_slots(ty, Space::Global);
        }
        let local = self.pick(&[Space::Local, Space::Local, Space::LocalArgument]);
        if self.has_barriers {
            let ty = self.ty();
            self.add_slots(ty, local);
        }
        if self.one_in(3) {
            let space = if self.has_barriers && self.random.bool() { local } else { Space::Global };
            let role =
                if self.one_in(4) { Role::Tickets } else { Role::Counters(self.pick(&ATOMICS)) };
            let ty = self.pick(&[INT, UINT]);
            self.kernel.tables.push(Table { ty, space, role });
        }
    }

    fn add_slots(&mut self, ty: Type, space: Space) {
        // A store to a vector of three may change its padding.
        let ty = Type { lanes: ty.lanes.next_power_of_two(), ..ty };
        let role =
            Role::Slots { stride: self.pick(&[1, 1, 1, 1, 2, 3]), is_reversed: self.one_in(5) };
        self.kernel.tables.push(Table { ty, space, role });
    }

    /// The sizes lie on both sides of the limits of promotion to registers.
    fn array(&mut self) -> Array {
        let start = self.pick(&[Start::Undefined, Start::Zeros, Start::Squares]);
        if let Some(twin) = self.kernel.arrays.first().cloned().filter(|_| self.random.bool()) {
            return twin;
        }
        let mut fields = vec![Field { ty: self.ty(), columns: 1 }];
        if self.one_in(3) {
            fields[0].columns = self.random.usize(1..4);
            let more = (0..self.random.usize(..3)).map(|_| Field { ty: self.ty(), columns: 1 });
            fields.extend(more);
        }
        let mut array = Array { fields, rows: self.pick(&[1, 2, 3, 4, 6]), start };
        if !array.is_struct() && array.fields[0].ty.lanes == 1 {
            array.rows = self.pick(&[2, 3, 4, 5, 8, 9, 12, 16, 25, 32, 40, 70]);
        } else if start == Start::Squares {
            array.start = Start::Zeros;
        }
        if self.kernel.wants_few_waves {
            array.rows = self.random.usize(BEYOND_REGISTERS).div_ceil(array.size() / array.rows);
        }
        array
    }

    fn add_helper(&mut self) {
        let is_together = self.has_barriers && self.random.bool();
        let scope = Scope { nesting: 1, is_together, may_return: !is_together, ..Scope::default() };
        self.budget = 3;
        let (result, mut body) = (self.random.usize(..DATA_VARIABLES), self.block(scope));
        body.push(self.accumulate(result, scope));
        let is_inlined = !self.one_in(3);
        self.kernel.helpers.push(Helper { result, is_inlined, body });
        self.collective_helpers.push(is_together);
    }

    fn ty(&mut self) -> Type {
        self.types[self.random.usize(..self.types.len())]
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// The number of some table that is wanted, if there is any.
    fn table(&mut self, is_wanted: impl Fn(&Table) -> bool) -> Option<usize> {
        let tables = &self.kernel.tables;
        let wanted: Vec<_> = (0..tables.len()).filter(|&at| is_wanted(&tables[at])).collect();
        self.random.choice(wanted)
    }
}
