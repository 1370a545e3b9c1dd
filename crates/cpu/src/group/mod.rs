//! Builds the work-group function: the loops over work-items, and the choice of the next region.

mod body;
mod polling;

use std::mem::offset_of;

use lanefold_abi::group::{Fault, Group};
use lanefold_abi::{ALIGNMENT, ParamKind, Signature, Variant};
use lanefold_ir::space::LOCAL;
use lanefold_ir::{Patterns, edit};
use lanefold_llvm::{Block, Builder, Function, IntPredicate, Module, Opcode, Value};
use rustc_hash::FxHashMap;

use self::body::{Execution, Vectorised};
use crate::analysis::{GroupAxes, Tile};
use crate::inputs::{self, Input};
use crate::regions::{DIVERGED, DONE, Region};

pub use self::body::Body;

/// Offsets in the frame.
#[derive(Clone, Copy)]
pub struct PrivateMemory {
    pub start: u64,
    /// The start of its part that lasts only while a tile runs.
    pub transient: u64,
    pub end: u64,
}

/// Defines a [`GroupFunction`](lanefold_abi::group::GroupFunction) called `name`.
pub fn build<'m>(
    module: &'m Module,
    name: &str,
    signature: &Signature,
    variant: &Variant,
    regions: &[(Region, Body<'m>)],
    private: PrivateMemory,
) -> Function<'m> {
    let pointer = module.pointer_type(0);
    let function = module.add_function(
        name,
        module.void_type().function(&[pointer, pointer, module.pointer_type(LOCAL)]),
    );
    function.param_attributes(0).add("readonly");
    for (index, alignment) in [(0, ALIGNMENT), (2, ALIGNMENT)] {
        function.param_attributes(index).add("noalias");
        function.param_attributes(index).set_number("align", alignment);
    }
    function.attributes().add("nounwind");

    let b = edit::start_function(function);
    let entry = module.function(&regions[0].0.name).expect("regions are kept");
    let mut group = GroupBuilder {
        arguments: load_arguments(&b, function, signature, entry),
        launch: load_launch(&b, function.params()[1], variant),
        transient: b.advance(function.params()[2], private.transient as i64),
        starts: regions.iter().map(|_| b.new_block()).collect(),
        shared: FxHashMap::default(),
        private,
        function,
        variant,
        b,
    };
    let rounds = group.b.variable(module.int_type(32));
    group.b.store(module.const_i32(0), rounds);
    group.b.jump(group.starts[0]);
    for (region, _) in regions {
        let params = module.function(&region.name).expect("regions are kept").params();
        for (&number, param) in region.reads.iter().rev().zip(params.into_iter().rev()) {
            group
                .shared
                .entry(number)
                .or_insert_with(|| (group.b.variable(param.ty()), param.ty()));
        }
    }
    let graph: Vec<_> = regions.iter().map(|(region, _)| region).collect();
    for (number, (region, body)) in regions.iter().enumerate() {
        let rounds = polling::may_wait_for_groups(module, &graph, number).then_some(rounds);
        group.run_region(number, region, body, rounds);
    }
    function
}

fn load_arguments<'m>(
    b: &Builder<'m>,
    function: Function<'m>,
    signature: &Signature,
    region: Function<'m>,
) -> Vec<Value<'m>> {
    let [arguments, _, frame] = function.params()[..] else { unreachable!("there are three") };
    let load = |(param, model): (&lanefold_abi::Param, Value<'m>)| {
        let (address, ty) = (b.advance(arguments, param.offset as i64), model.ty());
        match param.kind {
            ParamKind::Local => b.cast(
                Opcode::AddrSpaceCast,
                b.offset(frame, b.read(b.module().int_type(64), address)),
                ty,
            ),
            ParamKind::Value(_) if ty.address_space().is_some() => {
                b.cast(Opcode::AddrSpaceCast, address, ty)
            }
            _ => b.read(ty, address),
        }
    };
    signature.params.iter().zip(inputs::other_params(region)).map(load).collect()
}

/// The inputs that the [`Group`] holds.
fn load_launch<'m>(
    b: &Builder<'m>,
    group: Value<'m>,
    variant: &Variant,
) -> Vec<(Input, Value<'m>)> {
    let module = b.module();
    let field = |input: Input| {
        let (offset, bits) = match input {
            Input::GroupId(dimension) => (offset_of!(Group, id) + 8 * dimension, 64),
            Input::GroupCount(dimension) => (offset_of!(Group, count) + 8 * dimension, 64),
            Input::GlobalOffset(dimension) => (offset_of!(Group, offset) + 8 * dimension, 64),
            Input::GlobalSize(dimension) => (offset_of!(Group, global_size) + 8 * dimension, 64),
            Input::EnqueuedSize(dimension) => (offset_of!(Group, local_size) + 4 * dimension, 32),
            Input::Dimensions => (offset_of!(Group, dimensions), 32),
            _ => return None,
        };
        let value = b.read(module.int_type(bits), b.advance(group, offset as i64));
        Some((input, b.resize(value, input.ty(module, variant), false)))
    };
    Input::all().filter_map(field).collect()
}

struct GroupBuilder<'a, 'm> {
    b: Builder<'m>,
    function: Function<'m>,
    variant: &'a Variant,
    arguments: Vec<Value<'m>>,
    launch: Vec<(Input, Value<'m>)>,
    private: PrivateMemory,
    transient: Value<'m>,
    /// The block that runs each region.
    starts: Vec<Block<'m>>,
    /// A stack slot for each uniform value that crosses a cut.
    shared: FxHashMap<usize, (Value<'m>, lanefold_llvm::Type<'m>)>,
}

/// A region's arguments that do not depend on the work-item.
struct Call<'m> {
    outcome: Value<'m>,
    trailing: Vec<Value<'m>>,
}

impl<'m> GroupBuilder<'_, 'm> {
    fn number(&self, number: u32) -> Value<'m> {
        self.b.module().const_i32(number.into())
    }

    /// `rounds` is the variable in which a region that polls counts its runs.
    fn run_region(
        &self,
        number: usize,
        region: &Region,
        body: &Body<'m>,
        rounds: Option<Value<'m>>,
    ) {
        let (b, module) = (&self.b, self.b.module());
        b.move_to_end(self.starts[number]);
        let outcome = b.variable(module.int_type(8).array(region.outcome_bytes));
        outcome.as_inst().expect("it is an alloca").set_alignment(ALIGNMENT);
        b.store(module.const_i32(DONE), outcome);
        for &(value, offset) in &region.writes {
            b.store(self.shared[&value].1.poison(), b.advance(outcome, offset as i64));
        }
        let shared =
            region.reads.iter().map(|value| self.shared[value]).map(|(slot, ty)| b.read(ty, slot));
        let call =
            Call { outcome, trailing: self.arguments.iter().copied().chain(shared).collect() };
        let scalar = module.function(&region.name).expect("regions are kept");
        edit::mark_inline(scalar);
        let single = GroupAxes::of(self.variant).tile(1, 1);
        let run_scalar =
            |position| _ = b.call(scalar, &self.arguments_for(&call, position, single));
        body.suspension.iter().for_each(|it| it.queue.clear(b, self.function.params()[2]));
        // A warp that waits only for its own lanes finishes at once, while it has the transient memory.
        let spins = body.suspension.as_ref().is_some_and(|it| it.spins);
        let warp = match body.execution {
            Execution::Once => {
                run_scalar([self.number(0); 3]);
                single
            }
            Execution::Scalar => {
                self.for_each_tile(single, false, run_scalar);
                single
            }
            Execution::Vector { fast, general, goes_down } => {
                self.for_each_tile(fast.tile, goes_down, |position| {
                    self.run_tile(&call, position, fast, general);
                    if !spins {
                        self.finish_suspended(&call, body, fast.tile);
                    }
                });
                fast.tile
            }
        };
        if spins {
            self.finish_suspended(&call, body, warp);
        }

        for &(value, offset) in &region.writes {
            let (slot, ty) = self.shared[&value];
            b.store(b.read(ty, b.advance(outcome, offset as i64)), slot);
        }
        let (done, diverged) = (b.new_block(), b.new_block());
        rounds.into_iter().for_each(|rounds| polling::count_round(b, rounds, done));
        let onward = region.successors.iter().map(|&next| (next as i64, self.starts[next]));
        let cases: Vec<_> = onward.chain([(DIVERGED, diverged)]).collect();
        b.switch(b.read(module.int_type(32), outcome), done, &cases);
        b.move_to_end(diverged);
        edit::record_fault(b, self.function.params()[1], Fault::DivergentBarriers);
        b.jump(done);
        Builder::at_end(done).ret(None);
    }

    /// `body` gets the position of each tile's first work-item, in the grid's order.
    fn for_each_tile(&self, tile: Tile, goes_down: bool, body: impl FnOnce([Value<'m>; 3])) {
        let Tile { columns, rows, grid } = tile;
        let (zero, [length, height, depth]) =
            (self.number(0), grid.sizes.map(|size| self.number(size)));
        self.b.count(zero, depth, 1, |z| {
            let b = &self.b;
            match goes_down {
                true => b.count(zero, length, columns, |x| {
                    b.count(zero, height, rows, |y| body([x, y, z]))
                }),
                false => b.count(zero, height, rows, |y| {
                    b.count(zero, length, columns, |x| body([x, y, z]))
                }),
            }
        });
    }

    fn run_tile(
        &self,
        call: &Call<'m>,
        [x, y, z]: [Value<'m>; 3],
        fast: Vectorised<'m>,
        general: Option<Vectorised<'m>>,
    ) {
        let (b, length) = (&self.b, fast.tile.grid.sizes[0]);
        let (columns, rows) = (fast.tile.columns, fast.tile.rows);
        let run = |version: Vectorised<'m>, position, columns_left| {
            let mut arguments = self.arguments_for(call, position, version.tile);
            arguments.push(columns_left);
            b.call(version.function, &arguments).value()
        };
        let run_fast = || vec![run(fast, [x, y, z], self.number(columns))];
        let Some(general) = general else {
            run_fast();
            return;
        };
        let mut end = b.add(x, self.number(columns));
        let finished = if length.is_multiple_of(columns) {
            run_fast()
        } else {
            let is_whole = b.icmp(IntPredicate::Ule, end, self.number(length));
            end = b.select(is_whole, end, self.number(length));
            b.either(is_whole, run_fast, || vec![b.module().const_bool(false)])
        };
        b.either(finished[0], Vec::new, || {
            b.count(self.number(0), self.number(rows), general.tile.rows, |row| {
                let run_general = |x| _ = run(general, [x, b.add(y, row), z], b.sub(end, x));
                if general.tile.columns == columns {
                    run_general(x)
                } else {
                    b.count(x, end, general.tile.columns, run_general)
                }
            });
            Vec::new()
        });
    }

    /// Runs the warps that have been suspended to the end of the region.
    fn finish_suspended(&self, call: &Call<'m>, body: &Body<'m>, warp: Tile) {
        let Some(suspension) = &body.suspension else { return };
        let (b, params) = (&self.b, self.function.params());
        let position = |item| {
            let GroupAxes { sizes, item_steps, .. } = warp.grid;
            [0, 1, 2].map(|axis| {
                let steps = b.binary(Opcode::UDiv, item, self.number(item_steps[axis]));
                b.binary(Opcode::URem, steps, self.number(sizes[axis]))
            })
        };
        edit::mark_inline(suspension.continuation);
        suspension.queue.drain(b, [params[1], params[2]], warp.lanes(), |first| {
            let Some(vector) = body.vector_continuation else {
                return b.count(self.number(0), self.number(warp.lanes()), 1, |lane| {
                    let arguments =
                        self.arguments_in_lane(call, position(b.add(first, lane)), warp, lane);
                    b.call(suspension.continuation, &arguments);
                });
            };
            let mut arguments = self.arguments_for(call, position(first), warp);
            arguments.push(self.number(warp.columns));
            b.call(vector, &arguments);
        });
    }

    fn arguments_for(
        &self,
        call: &Call<'m>,
        position: [Value<'m>; 3],
        tile: Tile,
    ) -> Vec<Value<'m>> {
        self.arguments_in_lane(call, position, tile, self.number(0))
    }

    /// For a work-item that is not the first of its tile.
    fn arguments_in_lane(
        &self,
        call: &Call<'m>,
        position: [Value<'m>; 3],
        tile: Tile,
        lane: Value<'m>,
    ) -> Vec<Value<'m>> {
        let b = &self.b;
        let loaded =
            |input| self.launch.iter().find(|(each, _)| *each == input).expect("it was loaded").1;
        let local_id = |dimension| {
            position[tile
                .grid
                .dimensions
                .iter()
                .position(|&each| each == dimension)
                .expect("there are three")]
        };
        let argument = |input| match input {
            Input::LocalId(dimension) => local_id(dimension),
            Input::GlobalId(dimension) => {
                let group = loaded(Input::GroupId(dimension));
                let size = match self.variant.is_rounded_up {
                    true => loaded(Input::EnqueuedSize(dimension)),
                    false => self.number(self.variant.local_size[dimension]),
                };
                let first = b.mul(group, b.resize(size, group.ty(), false));
                b.add(
                    b.add(first, loaded(Input::GlobalOffset(dimension))),
                    b.resize(local_id(dimension), group.ty(), false),
                )
            }
            Input::Item => (0..3).fold(self.number(0), |sum, axis| {
                b.add(sum, b.mul(position[axis], self.number(tile.grid.item_steps[axis])))
            }),
            Input::Lane => lane,
            Input::LaneCount => self.number(tile.lanes()),
            Input::Group => self.function.params()[1],
            Input::Frame => self.function.params()[2],
            Input::PrivateStart => b.module().const_i64(self.private.start as i64),
            Input::PrivateEnd => b.module().const_i64(self.private.end as i64),
            Input::Transient => self.transient,
            Input::Outcome => call.outcome,
            other => loaded(other),
        };
        Input::all().map(argument).chain(call.trailing.iter().copied()).collect()
    }
}
