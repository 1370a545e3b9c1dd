//! The suspended warps of a region, and the loop that finishes them.

use std::mem::offset_of;

use lanefold_abi::group::{Group, Step, Turn, Wait, Waiter};
use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, IntPredicate, Opcode, Type, Value};

use crate::frame::Frame;
use crate::inputs::Input;

/// Offsets in the frame.
#[derive(Clone, Copy)]
pub struct WarpQueue {
    /// A [`Waiter`] for each work-item.
    waiters: u64,
    /// An `i32`, the number of suspended warps.
    length: u64,
    /// The first work-item of each.
    firsts: u64,
}

/// The address of a [`Waiter`].
pub struct WaiterAddress<'a, 'm> {
    b: &'a Builder<'m>,
    start: Value<'m>,
}

impl WarpQueue {
    pub(super) fn reserve(frame: &mut Frame, items: u64) -> WarpQueue {
        let waiters = frame.reserve(items * size_of::<Waiter>() as u64);
        WarpQueue { waiters, length: frame.reserve(4), firsts: frame.reserve(4 * items) }
    }

    /// For a builder that stands in a region or in a version of one.
    pub fn waiter<'a, 'm>(self, b: &'a Builder<'m>, item: Value<'m>) -> WaiterAddress<'a, 'm> {
        let frame = Input::Frame.of(b.block().function());
        WaiterAddress { b, start: self.address_of_waiter(b, frame, item) }
    }

    fn address_of_waiter<'m>(
        self,
        b: &Builder<'m>,
        frame: Value<'m>,
        item: Value<'m>,
    ) -> Value<'m> {
        b.element(b.advance(frame, self.waiters as i64), item, size_of::<Waiter>() as u64)
    }

    pub fn clear<'m>(self, b: &Builder<'m>, frame: Value<'m>) {
        b.store(b.module().const_i32(0), b.advance(frame, self.length as i64));
    }

    /// Adds the warp that starts with the work-item `first`.
    pub fn push<'m>(self, b: &Builder<'m>, frame: Value<'m>, first: Value<'m>) {
        let address = b.advance(frame, self.length as i64);
        let length = b.read(first.ty(), address);
        b.store(first, b.element(b.advance(frame, self.firsts as i64), length, 4));
        b.store(b.add(length, first.ty().const_int(1)), address);
    }

    /// Gives the warps turns until all are done. `run` resumes the ready lanes of a warp, given its first
    /// work-item. The builder stands in the work-group function.
    pub fn drain<'m>(
        self,
        b: &Builder<'m>,
        [group, frame]: [Value<'m>; 2],
        warp_size: u32,
        run: impl FnOnce(Value<'m>),
    ) {
        let module = b.module();
        let (word, pointer) = (module.int_type(32), module.pointer_type(0));
        let turn_type = module.int_type(64).array((size_of::<Turn>() / 8) as u64);
        let (turn, [start, pass, end, abandon]) =
            (b.variable(turn_type), [(); 4].map(|()| b.new_block()));
        Builder::at_end(abandon).ret(None);
        b.jump(start);
        b.move_to_end(start);
        let length = b.read(word, b.advance(frame, self.length as i64));
        b.expect(b.icmp(IntPredicate::Eq, length, word.zero()), end, pass);

        b.move_to_end(pass);
        self.clear(b, frame);
        b.count(word.zero(), length, 1, |position| {
            let first = b.read(word, b.element(b.advance(frame, self.firsts as i64), position, 4));
            let [ask, resume, requeue, next] = [(); 4].map(|()| b.new_block());
            b.store(turn_type.zero(), turn);
            b.jump(ask);
            b.move_to_end(ask);
            let lanes =
                b.cast(Opcode::AddrSpaceCast, self.address_of_waiter(b, frame, first), pointer);
            let args = [group, lanes, word.const_int(warp_size.into()), turn];
            let schedule = b.read(pointer, b.advance(group, offset_of!(Group, schedule) as i64));
            let step = b.call_pointer(word.function(&args.map(Value::ty)), schedule, &args);
            let cases = [(Step::Run, resume), (Step::Yield, requeue), (Step::Abandon, abandon)];
            b.switch(step.value(), next, &cases.map(|(step, block)| (step as i64, block)));
            b.move_to_end(resume);
            run(first);
            b.jump(ask);
            // The queue is refilled no faster than it is read.
            b.move_to_end(requeue);
            self.push(b, frame, first);
            b.jump(next);
            b.move_to_end(next);
        });
        b.jump(start);
        b.move_to_end(end);
    }
}

impl<'m> WaiterAddress<'_, 'm> {
    fn read(&self, offset: usize, ty: Type<'m>) -> Value<'m> {
        self.b.read(ty, self.b.advance(self.start, offset as i64))
    }

    fn write(&self, offset: usize, bits: u32, value: Value<'m>) {
        let value = self.b.resize(value, self.b.module().int_type(bits), false);
        self.b.store(value, self.b.advance(self.start, offset as i64));
    }

    pub(super) fn is_ready(&self) -> Value<'m> {
        let wait = self.read(offset_of!(Waiter, wait), self.b.module().int_type(32));
        self.b.icmp(IntPredicate::Eq, wait, wait.ty().const_int(Wait::Ready as i64))
    }

    pub(super) fn point(&self) -> Value<'m> {
        self.read(offset_of!(Waiter, point), self.b.module().int_type(32))
    }

    pub(super) fn value(&self) -> Value<'m> {
        self.read(offset_of!(Waiter, value), self.b.module().int_type(64))
    }

    pub(super) fn set_wait(&self, wait: Wait) {
        self.write(offset_of!(Waiter, wait), 32, self.b.module().const_i32(wait as i64));
    }

    /// Makes it ready if the condition holds, and done if not.
    pub fn set_ready_if(&self, condition: Value<'m>) {
        let [ready, done] =
            [Wait::Ready, Wait::Done].map(|it| self.b.module().const_i32(it as i64));
        self.write(offset_of!(Waiter, wait), 32, self.b.select(condition, ready, done));
    }

    pub fn set_point(&self, point: Value<'m>) {
        self.write(offset_of!(Waiter, point), 32, point);
    }

    pub(super) fn set_members(&self, members: Value<'m>) {
        self.write(offset_of!(Waiter, members), 64, members);
    }

    pub(super) fn set_value(&self, value: Value<'m>) {
        self.write(offset_of!(Waiter, value), 64, value);
    }

    pub(super) fn set_source(&self, source: Value<'m>) {
        self.write(offset_of!(Waiter, source), 32, source);
    }
}
