//! Splits the iterations that all of a group take off a grid-stride or block-stride loop.
//!
//! ```text
//! for (i = id; i < n; i += step) f(i);    =>    for (i = id, last = last_id; last < n; i += step, last += step) {
//!                                                   f(i); barrier();
//!                                               }
//!                                               for (; i < n; i += step) f(i);
//! ```
//!
//! The first loop is uniform, so it needs no masks. With the barrier, a group reads each stretch of memory whole
//! before it jumps to the next, where a tile would take only a few cache lines of each.
//!
//! `last` is an upper bound in saturating arithmetic, so where anything may wrap the first loop just ends early. The
//! barrier does no harm, since all work-items that have not returned come to it, and none waits in another way.

use lanefold_abi::{MAX_LANES, Variant};
use lanefold_ir::edit::copy_with;
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_ir::space::LOCAL;
use lanefold_ir::{CrossLane, Patterns, Query};
use lanefold_llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::spin::spin_loops;
use rustc_hash::FxHashMap;

use crate::analysis::{Divergence, Order, Shape, object};
use crate::inputs::Input;

/// A longer loop is not worth compiling twice.
const MAX_LOOP_INSTS: usize = 600;
/// With a barrier, each work-item of the group needs its own private arrays.
const MAX_PRIVATE_BYTES: u64 = 256;
const MAX_DEPTH: u32 = 16;

/// A loop that is left only at its header, when `index < end` fails.
struct StrideLoop<'m> {
    preheader: Block<'m>,
    /// The header is the first, and the latch the last.
    blocks: Vec<Block<'m>>,
    index: Inst<'m>,
    start: Value<'m>,
    step: Value<'m>,
    end: Value<'m>,
    is_signed: bool,
}

/// A cheap test, for a kernel that is not yet in the form that [`split_stride_loops`] needs.
pub fn may_have_stride_loops(kernel: Function, variant: &Variant) -> bool {
    let cfg = Cfg::of(kernel);
    let is_indexed = |header: usize| {
        cfg.blocks[header]
            .phis()
            .iter()
            .any(|phi| phi.operands().any(|it| is_of_id(it, kernel, MAX_DEPTH)))
    };
    // One work-item's lines of output belong together.
    let prints = |inst: Inst| inst.is_call() && inst.attributes().has(CALLS_HOST);
    variant.items() > 1
        && variant.width != Some(1)
        && (0..cfg.blocks.len()).any(|at| cfg.loop_of[at] == Some(at) && is_indexed(at))
        && !kernel.insts().into_iter().any(prints)
}

fn is_of_id<'m>(value: Value<'m>, kernel: Function<'m>, depth: u32) -> bool {
    match value.as_inst() {
        Some(inst) if inst.opcode().is_binary() || inst.opcode().is_cast() => {
            depth > 0 && inst.operands().any(|it| is_of_id(it, kernel, depth - 1))
        }
        _ => [Input::LocalId(0), Input::GlobalId(0)].iter().any(|id| id.of(kernel) == value),
    }
}

/// The kernel must be canonical, with its invariants hoisted and its loops not yet rotated.
pub fn split_stride_loops(kernel: Function, variant: &Variant) {
    let order = Order::of(kernel);
    let ids = Input::all().filter(|it| it.is_divergent(variant)).map(|it| it.of(kernel));
    // A race that is harmless on a GPU must not part the group at a barrier that the source lacks.
    let is_racy =
        |it: &Inst| it.opcode() == Opcode::Load && !is_read_only(object(it.operand(0)), kernel);
    let loads = kernel.insts().into_iter().filter(is_racy).map(|load| load.value());
    let divergence =
        Divergence::of(&order, ids.chain(loads).map(|it| (it, Shape::Varying)), 1, None);
    let is_gathered =
        |at: usize| divergence.waiting[at].iter().all(|&it| only_returns(order.blocks[it]));
    let is_barrier = |inst: Inst| inst.callee().and_then(Query::of) == Some(Query::Barrier);
    let waits =
        |inst: Inst| is_barrier(inst) || CrossLane::of(inst).is_some_and(CrossLane::takes_mask);
    let private = kernel.entry().insts().into_iter().filter(|it| it.opcode() == Opcode::Alloca);
    let adds_barrier = variant.items() > MAX_LANES.into()
        && private.filter_map(Inst::allocated_size).sum::<u64>() <= MAX_PRIVATE_BYTES
        && spin_loops(&Cfg::of(kernel)).is_empty()
        && order.insts().all(|(at, inst)| !is_barrier(inst) || is_gathered(at));

    let headers = (0..order.blocks.len()).filter(|&at| order.is_header(at) && is_gathered(at - 1));
    let loops: Vec<_> =
        headers.filter_map(|header| recognise(header, &divergence, &waits)).collect();
    let bounds = Bounds { kernel, variant, divergence: &divergence };
    for found in loops {
        if let Some(last) =
            bounds.of(&Builder::before(found.preheader.terminator()), found.start, MAX_DEPTH)
        {
            split(&found, last, adds_barrier);
        }
    }
}

fn is_read_only<'m>(object: Value<'m>, kernel: Function<'m>) -> bool {
    let position = kernel.params().iter().position(|&param| param == object);
    position.is_some_and(|at| kernel.param_attributes(at).has("readonly"))
        || object.as_variable().is_some_and(|variable| variable.is_read_only())
}

fn only_returns(block: Block) -> bool {
    block.first_insertion_point().opcode() == Opcode::Ret
}

fn recognise<'m>(
    header: usize,
    divergence: &Divergence<'_, 'm>,
    waits: &dyn Fn(Inst) -> bool,
) -> Option<StrideLoop<'m>> {
    let order = divergence.order;
    let end =
        (header..order.blocks.len()).take_while(|&at| order.loops[at].contains(&header)).last()?;
    let (range, blocks) = (header..=end, order.blocks[header..=end].to_vec());
    let insts: Vec<_> = blocks.iter().flat_map(|block| block.insts()).collect();
    let is_global = |inst: &Inst| {
        inst.address().map(object).is_some_and(|it| {
            it.ty().address_space() != Some(LOCAL) && it.operation() != Some(Opcode::Alloca)
        })
    };
    let stays = |at: usize| order.successors[at].iter().all(|to| range.contains(to));
    if insts.len() > MAX_LOOP_INSTS
        || insts.iter().any(|&it| waits(it) || CrossLane::of(it).is_some())
        || !insts.iter().any(is_global)
        || end == header
        || !(header + 1..=end).all(stays)
    {
        return None;
    }

    let test =
        blocks[0].terminator().condition()?.as_inst().filter(|it| it.opcode() == Opcode::ICmp)?;
    let goes_on_if_true = range.contains(&order.successors[header][0]);
    let index_side = match (test.predicate(), goes_on_if_true) {
        (IntPredicate::Slt | IntPredicate::Ult | IntPredicate::Sle | IntPredicate::Ule, true) => 0,
        (IntPredicate::Sgt | IntPredicate::Ugt | IntPredicate::Sge | IntPredicate::Uge, true) => 1,
        (IntPredicate::Slt | IntPredicate::Ult | IntPredicate::Sle | IntPredicate::Ule, false) => 1,
        (IntPredicate::Sgt | IntPredicate::Ugt | IntPredicate::Sge | IntPredicate::Uge, false) => 0,
        _ => return None,
    };
    let (tested, limit) = (test.operand(index_side), test.operand(1 - index_side));
    let index = unwidened(tested).as_inst()?;
    let incoming = |from: usize| {
        let is_index =
            blocks[0].phis().contains(&index) && matches!(index.ty().int_bits(), Some(32 | 64));
        is_index
            .then(|| index.incoming())?
            .into_iter()
            .find(|it| it.1 == order.blocks[from])
            .map(|it| it.0)
    };
    let (start, next) = (incoming(header - 1)?, incoming(end)?);
    let step = step_of(index.value(), next)?;
    let is_fixed = |value: Value<'m>| {
        divergence.shape(value).is_uniform()
            && value.as_inst().is_none_or(|it| !blocks.contains(&it.block()))
    };
    // A small step is a work-item's own walk, and a short loop is unrolled.
    let is_strided = step.as_uint().is_none_or(|step| step >= MAX_LANES as u64 / 2);
    let is_short =
        step.as_uint().zip(limit.as_uint()).is_some_and(|(step, limit)| limit / 8 < step);
    let fits =
        is_fixed(step) && is_fixed(limit) && limit.ty().bits() <= 64 && is_strided && !is_short;
    (fits && is_of_id(start, order.function(), MAX_DEPTH)).then(|| StrideLoop {
        preheader: order.blocks[header - 1],
        blocks,
        index,
        start,
        step,
        end: limit,
        is_signed: test.predicate().is_signed(),
    })
}

/// What is added to the index, which may be wider than that.
fn step_of<'m>(index: Value<'m>, next: Value<'m>) -> Option<Value<'m>> {
    let sum = if next.operation() == Some(Opcode::Trunc) { next.operand(0) } else { next };
    let sum = sum.as_inst().filter(|it| it.opcode() == Opcode::Add && it.ty().bits() <= 64)?;
    let side = sum.operands().position(|term| unwidened(term) == index)?;
    Some(sum.operand(1 - side))
}

fn unwidened(value: Value<'_>) -> Value<'_> {
    let is_widened = matches!(value.operation(), Some(Opcode::SExt | Opcode::ZExt));
    if is_widened { value.operand(0) } else { value }
}

/// Computes `i64`s that values, read as unsigned, exceed in no work-item of the group.
struct Bounds<'a, 'm> {
    kernel: Function<'m>,
    variant: &'a Variant,
    divergence: &'a Divergence<'a, 'm>,
}

impl<'m> Bounds<'_, 'm> {
    /// What wraps only gets smaller.
    fn of(&self, b: &Builder<'m>, value: Value<'m>, depth: u32) -> Option<Value<'m>> {
        let word = b.module().int_type(64);
        value.ty().int_bits().filter(|&bits| bits <= 64)?;
        if self.divergence.shape(value).is_uniform() {
            return Some(b.resize(value, word, false));
        }
        let Some(inst) = value.as_inst() else { return self.of_id(b, value) };
        let operand = |index| self.of(b, inst.operand(index), depth.checked_sub(1)?);
        let constant = || inst.operand(1).as_uint().map(|it| word.const_int(it as i64));
        let product = |left, right| {
            let result = b.module().struct_type(&[word, b.module().int_type(1)], false);
            let pair = b.intrinsic("llvm.umul.with.overflow", result, &[left, right]).value();
            b.select(b.extract_value(pair, 1), word.const_int(-1), b.extract_value(pair, 0))
        };
        Some(match inst.opcode() {
            Opcode::ZExt | Opcode::Trunc | Opcode::URem | Opcode::And => operand(0)?,
            Opcode::SExt => {
                let narrow = operand(0)?;
                let is_positive = b.icmp(
                    IntPredicate::Ult,
                    narrow,
                    word.const_int(1 << (inst.operand(0).ty().bits() - 1)),
                );
                b.select(is_positive, narrow, word.const_int(-1))
            }
            Opcode::Add | Opcode::Or => saturating_sum(b, operand(0)?, operand(1)?),
            Opcode::Mul => product(operand(0)?, operand(1)?),
            Opcode::Shl => {
                product(operand(0)?, b.binary(Opcode::Shl, word.const_int(1), constant()?))
            }
            Opcode::LShr | Opcode::UDiv => {
                let (dividend, most) = (operand(0)?, word.const_int(-1));
                b.select(
                    b.icmp(IntPredicate::Eq, dividend, most),
                    most,
                    b.binary(inst.opcode(), dividend, constant()?),
                )
            }
            _ => return None,
        })
    }

    fn of_id(&self, b: &Builder<'m>, value: Value<'m>) -> Option<Value<'m>> {
        let word = b.module().int_type(64);
        let input = |input: Input| b.resize(input.of(self.kernel), word, false);
        let id = Input::all().find(|it| it.of(self.kernel) == value)?;
        let (Input::LocalId(dimension) | Input::GlobalId(dimension)) = id else { return None };
        let most = word.const_int(self.variant.local_size[dimension].into());
        if id == Input::LocalId(dimension) {
            return Some(b.sub(most, word.const_int(1)));
        }
        let size =
            if self.variant.is_rounded_up { input(Input::EnqueuedSize(dimension)) } else { most };
        let first = b.add(
            b.mul(input(Input::GroupId(dimension)), size),
            input(Input::GlobalOffset(dimension)),
        );
        Some(b.add(first, b.sub(size, word.const_int(1))))
    }
}

fn saturating_sum<'m>(b: &Builder<'m>, left: Value<'m>, right: Value<'m>) -> Value<'m> {
    b.intrinsic("llvm.uadd.sat", left.ty(), &[left, right]).value()
}

/// Puts a uniform copy of the loop in front of it. `last` bounds the start.
fn split<'m>(found: &StrideLoop<'m>, last: Value<'m>, adds_barrier: bool) {
    let &StrideLoop { preheader, ref blocks, index, start, step, end, is_signed } = found;
    let (module, header, latch) = (start.module(), blocks[0], blocks[blocks.len() - 1]);
    let (word, b) = (module.int_type(64), &Builder::before(preheader.terminator()));
    if step.ty() != index.ty() {
        // LLVM would widen the index instead, which hides its stride.
        let (narrow, carried) =
            (b.resize(step, index.ty(), false), usize::from(index.incoming_block(0) == preheader));
        index.set_operand(carried, Builder::before(latch.terminator()).add(index.value(), narrow));
    }
    // Below this the test holds, however it extends the index.
    let end = if is_signed {
        b.intrinsic("llvm.smax", end.ty(), &[end, end.ty().zero()]).value()
    } else {
        end
    };
    let most = word.const_int(i64::MAX >> (64 - start.ty().bits()));
    let end = b.intrinsic("llvm.umin", word, &[b.resize(end, word, false), most]).value();
    let (test, back) = (b.new_block(), b.new_block());
    let twins: FxHashMap<_, _> = blocks.iter().map(|&block| (block, b.new_block())).collect();
    preheader.terminator().set_successor(0, test);

    let b = &Builder::at_end(test);
    let mut copies: FxHashMap<_, _> =
        twins.iter().map(|(old, new)| (old.as_value(), new.as_value())).collect();
    copies.insert(header.as_value(), back.as_value());
    copies.extend(header.phis().into_iter().map(|phi| (phi.value(), b.phi(phi.ty()).value())));
    let bound = b.phi(word);
    b.branch(b.icmp(IntPredicate::Ult, bound.value(), end), twins[&header], header);
    for &block in blocks {
        b.move_to_end(twins[&block]);
        for inst in block.insts() {
            let copy = match inst.opcode() {
                Opcode::Phi if block == header => continue,
                Opcode::Phi => b.phi(inst.ty()),
                _ if inst == header.terminator() => b.jump(
                    *header
                        .successors()
                        .iter()
                        .find_map(|next| twins.get(next))
                        .expect("it is a loop"),
                ),
                _ => copy_with(b, inst, |it| copies.get(&it).copied().unwrap_or(it)),
            };
            copies.insert(inst.value(), copy.value());
        }
    }
    b.move_to_end(back);
    if adds_barrier {
        Query::Barrier.ask(b, module.const_i32(0));
    }
    bound.add_incoming(last, preheader);
    bound.add_incoming(saturating_sum(b, bound.value(), b.resize(step, word, false)), back);
    b.jump(test);

    let twin = |value| copies.get(&value).copied().unwrap_or(value);
    for phi in blocks.iter().flat_map(|block| block.phis()) {
        let copy = twin(phi.value()).as_inst().expect("it is a phi");
        for (value, from) in phi.incoming() {
            let is_carried = phi.block() == header && from == latch;
            let from = if is_carried { back } else { twins.get(&from).copied().unwrap_or(from) };
            copy.add_incoming(twin(value), from);
        }
        if let Some(entering) = phi.incoming().iter().position(|it| it.1 == preheader) {
            phi.remove_incoming(entering);
            phi.add_incoming(copy.value(), test);
        }
    }
}
