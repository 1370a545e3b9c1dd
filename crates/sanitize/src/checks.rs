//! The checks of one function: of its marked accesses, its traps, its barriers and its warp functions.
//!
//! A work-item that meets a fault reports it and returns. The others of its group look for a fault
//! wherever another may have run meanwhile, and return too, so that none goes on with wrong data.

use lanefold_abi::group::SanitizerEvent;
use lanefold_ir::{Builtin, CrossLane, Patterns, Query};
use lanefold_llvm::{Block, Builder, Function, Inst, IntPredicate, Opcode, Value};
use lanefold_passes::analysis::cfg::Cfg;
use lanefold_passes::analysis::references::symbolic_operands;

use crate::helpers::calls_one_of;
use crate::iterations;
use crate::marks::{Footprint, Mark};
use crate::provenance::{Provenance, Tracker, address, has_address};
use crate::reporter::Reporter;

pub(crate) fn insert<'m>(
    function: Function<'m>,
    helpers: &[Function<'m>],
    reporter: &Reporter<'_, 'm>,
) {
    let module = function.module();
    let start = gather_slots(function);
    let barriers = Query::Barrier.calls(module).into_iter().filter(|it| it.function() == function);
    let barriers = iterations::identify(function, barriers);
    let (insts, mut tracker) = (function.insts(), Tracker::new(start, reporter));
    let (nothing, unknown) = (module.const_i64(0), Provenance::unknown(module));

    // Work-items that run in lockstep may stay in a loop for ever once one of them is missing.
    let is_in_lockstep = CrossLane::sub_group_size(module).is_some();
    let mut stops = if is_in_lockstep { starts_of_loops(function) } else { Vec::new() };
    if reporter.is_in_kernel() {
        stops.push(start);
        let initial: Vec<_> =
            module.variables().into_iter().flat_map(|it| pointers_in(it.value())).collect();
        initial.into_iter().for_each(|pointer| tracker.escape(pointer, start));
    }
    let mut accesses = Vec::new();
    for (number, &inst) in insts.iter().enumerate() {
        escaping(inst, helpers).into_iter().for_each(|pointer| tracker.escape(pointer, inst));
        let report = |event, number, before| {
            reporter.report(&Builder::before(before), event, Some(inst), number, unknown.parts());
        };
        let following = || insts[number + 1];
        match Mark::of(inst) {
            Some(Mark::Access(access)) => accesses.push((inst, access, tracker.of(access.pointer))),
            Some(Mark::Unreachable) => {
                report(SanitizerEvent::Unreachable, nothing, inst);
                stops.push(inst);
            }
            None if Builtin::called_by(inst) == Some(Builtin::Trap) => {
                report(SanitizerEvent::Trap, nothing, inst);
                stops.push(inst);
            }
            None if barriers.contains_key(&inst) => {
                report(SanitizerEvent::Arrive, barriers[&inst], inst);
                report(SanitizerEvent::Depart, nothing, following());
                stops.push(following());
            }
            None if is_warp_sync(inst) => {
                let [members, active, lane] = [0, 1, 2].map(|at| inst.operand(at));
                let rest = Provenance { offset: lane, size: active, ..unknown };
                let b = &Builder::before(inst);
                reporter.report(b, SanitizerEvent::WarpSync, Some(inst), members, rest.parts());
            }
            None if calls_one_of(inst, helpers) => stops.push(following()),
            None => {}
        }
    }

    // Blocks are split last, and from the end, which moves each instruction once.
    for stop in stops.into_iter().rev() {
        return_unless(stop, reporter.has_no_fault(&Builder::before(stop)), |_, _| {});
    }
    for (mark, access, provenance) in accesses.into_iter().rev() {
        let require = |holds, fault, number| {
            return_unless(mark, holds, |b, onward| {
                reporter.report(b, fault, Some(mark), number, provenance.parts());
                // This way back is never taken. It makes the lane report before the others go on.
                if is_in_lockstep {
                    let exit = b.new_block();
                    b.branch(reporter.has_no_fault(b), onward, exit);
                    b.move_to_end(exit);
                }
            })
        };
        let Footprint { fault, length, alignment, .. } = access;
        if !provenance.is_unknown() {
            require(fits(&Builder::before(mark), provenance, length), fault, length);
        }
        if let Some(holds) = is_aligned(&Builder::before(mark), access, provenance) {
            require(holds, SanitizerEvent::Misaligned, module.const_i64(alignment as i64));
        }
    }
    let is_trap = |inst| Builtin::called_by(inst) == Some(Builtin::Trap);
    let is_done =
        |&inst: &Inst<'m>| Mark::of(inst).is_some() || is_trap(inst) || is_warp_sync(inst);
    insts.into_iter().filter(is_done).for_each(Inst::erase);
}

/// The header for HIP and CUDA puts such a call in each warp function.
fn is_warp_sync(inst: Inst) -> bool {
    let word = inst.module().int_type(64);
    inst.callee().is_some_and(|callee| callee.name() == "__lanefold_converge")
        && inst.called_type() == inst.module().void_type().function(&[word; 3])
}

/// Moves the slots of fixed size to the start, where no split parts them from the entry block.
/// Returns an instruction that follows them and precedes all else.
fn gather_slots(function: Function<'_>) -> Inst<'_> {
    let (body, entry) = (function.entry(), function.append_block(""));
    entry.move_to_front();
    let start = Builder::at_end(entry).jump(body);
    let is_slot = |inst: &Inst| inst.opcode() == Opcode::Alloca && inst.allocated_size().is_some();
    body.insts().into_iter().filter(is_slot).for_each(|slot| slot.move_before(start));
    start
}

fn starts_of_loops(function: Function<'_>) -> Vec<Inst<'_>> {
    let cfg = Cfg::of(function);
    let closes_cycle = |&block: &usize| cfg.predecessors[block].iter().any(|&from| from >= block);
    let headers = (0..cfg.blocks.len()).filter(closes_cycle);
    headers.map(|header| cfg.blocks[header].first_insertion_point()).collect()
}

/// The pointers in a variable's initial value, or in a constant.
fn pointers_in(value: Value<'_>) -> Vec<Value<'_>> {
    let (mut pointers, mut stack) = (Vec::new(), Vec::from_iter(symbolic_operands(value)));
    while let Some(part) = stack.pop() {
        match part.ty().address_space() {
            Some(_) => pointers.push(part),
            None => stack.extend(symbolic_operands(part)),
        }
    }
    pointers
}

/// The pointers that an instruction takes out of the [`Tracker`]'s sight.
fn escaping<'m>(inst: Inst<'m>, helpers: &[Function<'m>]) -> Vec<Value<'m>> {
    use Opcode::*;
    let operands = match inst.opcode() {
        Store => vec![inst.operand(0)],
        AtomicRMW | AtomicCmpXchg => inst.operands().skip(1).collect(),
        PtrToInt | InsertValue | InsertElement | Ret => inst.operands().collect(),
        Call if calls_one_of(inst, helpers) => {
            inst.args().split_last_chunk::<2>().map_or(Vec::new(), |(own, _)| own.to_vec())
        }
        _ => Vec::new(),
    };
    operands.into_iter().filter(|operand| operand.ty().address_space().is_some()).collect()
}

fn fits<'m>(b: &Builder<'m>, provenance: Provenance<'m>, length: Value<'m>) -> Value<'m> {
    let Provenance { offset, size, .. } = provenance;
    let is_at_most = |left, right| b.icmp(IntPredicate::Ule, left, right);
    let is_within = b.and(is_at_most(length, size), is_at_most(offset, b.sub(size, length)));
    // An index that was never set must not let the optimiser decide that this code does not run.
    b.freeze(b.or(is_within, b.is_zero(length)))
}

/// Kernels count on an array to start where any type may, and some align a pointer by its address. So
/// either the offset or the address may be the multiple. `None` if there is nothing to check.
fn is_aligned<'m>(
    b: &Builder<'m>,
    Footprint { pointer, length, alignment, .. }: Footprint<'m>,
    provenance: Provenance<'m>,
) -> Option<Value<'m>> {
    if alignment == 1 {
        return None;
    }
    let is_multiple = |value| b.is_zero(b.and(value, b.module().const_i64(alignment as i64 - 1)));
    let offset = (!provenance.is_unknown()).then_some(provenance.offset);
    let places = offset.into_iter().chain(has_address(pointer).then(|| address(b, pointer)));
    let holds = places.map(is_multiple).reduce(|one, other| b.or(one, other))?;
    Some(b.freeze(b.or(holds, b.is_zero(length))))
}

fn return_unless<'m>(
    inst: Inst<'m>,
    holds: Value<'m>,
    on_the_way: impl FnOnce(&Builder<'m>, Block<'m>),
) {
    let result = inst.function().value_type().return_type();
    let (b, onward) = Builder::split_before(inst);
    let exit = b.new_block();
    b.expect(holds, onward, exit);
    b.move_to_end(exit);
    on_the_way(&b, onward);
    b.ret((!result.is_void()).then(|| result.zero()));
}
