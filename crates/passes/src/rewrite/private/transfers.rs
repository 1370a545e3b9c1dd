//! Expands `memset`, `memcpy` and `memmove` into loads and stores of words.

use indexmap::IndexMap;
use lanefold_llvm::{Builder, Inst, IntPredicate, Opcode, Type, Value};

use super::pieces::{AlignedPointer, reinterpret, word_of_at_most};
use crate::analysis::private::{AccessKind, PrivateArray};

/// Expands every fill and copy of an array. Returns whether it had any.
pub(super) fn expand_all<'m>(array: &PrivateArray<'m>, word: Type<'m>, max_unrolled: u64) -> bool {
    // A copy within the array must suit both its ends.
    let mut transfers = IndexMap::<Inst, u64>::new();
    for access in &array.accesses {
        if matches!(access.kind, AccessKind::Fill | AccessKind::Copy) {
            let bytes = transfers.entry(access.inst).or_insert(u64::MAX);
            *bytes = access.largest_word().min(*bytes);
        }
    }
    for (&call, &bytes) in &transfers {
        let transfer = MemoryIntrinsic::of(call, word_of_at_most(bytes, word));
        match call.operand(2).as_uint().map(|length| length / transfer.word.size()) {
            Some(count) if count <= max_unrolled => transfer.unroll(count),
            _ => transfer.make_loop(array),
        }
        call.erase();
    }
    !transfers.is_empty()
}

struct MemoryIntrinsic<'m> {
    call: Inst<'m>,
    word: Type<'m>,
    destination: AlignedPointer<'m>,
    source: Contents<'m>,
}

#[derive(Clone, Copy)]
enum Contents<'m> {
    /// The word that a fill repeats.
    Pattern(Value<'m>),
    Memory(AlignedPointer<'m>),
}

impl<'m> MemoryIntrinsic<'m> {
    fn of(call: Inst<'m>, word: Type<'m>) -> Self {
        let place = |index| AlignedPointer {
            pointer: call.operand(index),
            alignment: call.param_attributes(index).number("align").unwrap_or(1),
        };
        let source = match call.operand(1).ty().address_space() {
            Some(_) => Contents::Memory(place(1)),
            None => Contents::Pattern(repeat_byte(&Builder::before(call), call.operand(1), word)),
        };
        MemoryIntrinsic { call, word, destination: place(0), source }
    }

    /// All loads come before all stores, so the ends may overlap.
    fn unroll(&self, count: u64) {
        let builder = Builder::before(self.call);
        let offsets = (0..count).map(|index| index * self.word.size());
        let read = |offset| match self.source {
            Contents::Pattern(pattern) => pattern,
            Contents::Memory(source) => source.at(&builder, offset).load(&builder, self.word),
        };
        let words: Vec<_> = offsets.clone().map(read).collect();
        for (offset, word) in offsets.zip(words) {
            self.destination.at(&builder, offset).store(&builder, word);
        }
    }

    fn make_loop(&self, array: &PrivateArray<'m>) {
        let module = self.word.module();
        let (before, int) = (self.call.block(), module.int_type(32));
        let (zero, one) = (int.zero(), int.const_int(1));
        keep_allocas_ahead_of(self.call);
        let after = self.call.split_block_before();
        let body = before.function().append_block("transfer");

        let fallthrough = before.terminator();
        let builder = Builder::before(fallthrough);
        let bytes = builder.resize(self.call.operand(2), int, false);
        let count = builder.lshr(bytes, int.const_int(self.word.size().ilog2().into()));
        let backwards = self.must_run_backwards(&builder, array);
        builder.branch(builder.icmp(IntPredicate::Eq, count, zero), after, body);
        fallthrough.erase();

        builder.move_to_end(body);
        let done = builder.phi(int);
        let next = builder.add(done.value(), one);
        let index = match backwards {
            Some(backwards) => builder.select(backwards, builder.sub(count, next), done.value()),
            None => done.value(),
        };
        let word = match self.source {
            Contents::Pattern(pattern) => pattern,
            Contents::Memory(source) => {
                source.element(&builder, self.word, index).load(&builder, self.word)
            }
        };
        self.destination.element(&builder, self.word, index).store(&builder, word);
        builder.branch(builder.icmp(IntPredicate::Eq, next, count), after, body);
        done.add_incoming(zero, before);
        done.add_incoming(next, body);
    }

    /// The test for a move towards higher addresses, if the ends can overlap. They can only when
    /// both are in the array, since no other pointer reaches it.
    fn must_run_backwards(
        &self,
        builder: &Builder<'m>,
        array: &PrivateArray<'m>,
    ) -> Option<Value<'m>> {
        let (to, from) = (self.call.operand(0), self.call.operand(1));
        let is_move = self.call.intrinsic_name().as_deref() == Some("llvm.memmove");
        (is_move && array.holds(to) && array.holds(from)).then(|| {
            builder.icmp(IntPredicate::Ugt, to, builder.cast(Opcode::AddrSpaceCast, from, to.ty()))
        })
    }
}

fn repeat_byte<'m>(builder: &Builder<'m>, byte: Value<'m>, word: Type<'m>) -> Value<'m> {
    let int = builder.module().int_type(word.bits() as u32);
    let mut pattern = builder.resize(byte, int, false);
    for filled in (3..word.bits().ilog2()).map(|power| 1 << power) {
        pattern = builder.or(pattern, builder.shl(pattern, int.const_int(filled)));
    }
    reinterpret(builder, pattern, word)
}

/// An alloca that left the entry block with the block's second half would no longer be static.
fn keep_allocas_ahead_of(split: Inst) {
    if split.block() == split.function().entry() {
        let rest: Vec<_> = std::iter::successors(split.next(), |inst| inst.next()).collect();
        let is_static =
            |inst: &Inst| inst.opcode() == Opcode::Alloca && inst.operand(0).is_constant();
        rest.into_iter().filter(is_static).for_each(|alloca| alloca.move_before(split));
    }
}
