//! Work on a stack of its own, which can pause, and which a fault can end without ending the thread.

#![allow(unsafe_code, reason = "generated code is left in the middle, and cannot be unwound")]

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::trap::{CoroutineTrapHandler, TrapHandlerRegs};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::signals::Signal;

/// A thread keeps so many stacks for its next launches.
const MAX_SPARE_STACKS: usize = 4096;

/// Why a fiber has paused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    GridBarrier,
    /// It polls memory that another group may have to write.
    Spinning,
}

/// Why a fiber has given its thread back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Paused(Pause),
    Finished,
    Faulted(Signal),
}

/// If it is dropped before it has finished, what its work owns is leaked.
pub(super) struct Fiber<'a> {
    coroutine: ManuallyDrop<Coroutine<(), Pause, Stop, DefaultStack>>,
    work: PhantomData<&'a ()>,
}

thread_local! {
    /// Those of the innermost fiber that this thread is running.
    static YIELDER: Cell<*const Yielder<(), Pause>> = const { Cell::new(std::ptr::null()) };
    static TRAP_HANDLER: Cell<Option<CoroutineTrapHandler<Stop>>> = const { Cell::new(None) };
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

impl<'a> Fiber<'a> {
    /// Fails if there is no memory for the stack.
    pub fn new(stack_bytes: usize, work: impl FnOnce() + 'a) -> Option<Fiber<'a>> {
        let is_enough = |it: &DefaultStack| it.base().get() - it.limit().get() >= stack_bytes;
        let spare = SPARE_STACKS.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.iter().rposition(is_enough).map(|at| spare.swap_remove(at))
        });
        let stack = spare.ok().flatten().or_else(|| DefaultStack::new(stack_bytes).ok())?;
        let start = |yielder: &Yielder<(), Pause>, ()| {
            YIELDER.set(yielder);
            work();
            Stop::Finished
        };
        // SAFETY: the fiber has the lifetime of the work.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, start) };
        Some(Fiber { coroutine: ManuallyDrop::new(coroutine), work: PhantomData })
    }

    /// Runs it until it stops.
    pub fn resume(&mut self) -> Stop {
        let outer = (YIELDER.get(), TRAP_HANDLER.replace(Some(self.coroutine.trap_handler())));
        let result = self.coroutine.resume(());
        YIELDER.set(outer.0);
        TRAP_HANDLER.set(outer.1);
        match result {
            CoroutineResult::Yield(pause) => Stop::Paused(pause),
            CoroutineResult::Return(stop) => stop,
        }
    }
}

impl Drop for Fiber<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing points into a fiber's stack, and the coroutine is not used again.
        let stack = unsafe {
            self.coroutine.force_reset();
            ManuallyDrop::take(&mut self.coroutine).into_stack()
        };
        _ = SPARE_STACKS.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MAX_SPARE_STACKS {
                spare.push(stack);
            }
        });
    }
}

/// Makes the fiber that calls it stop. It may go on on another thread.
pub(super) fn pause(why: Pause) {
    /// If this were inlined, it could use the address of the former thread's variable.
    #[inline(never)]
    fn go_on(yielder: &Yielder<(), Pause>) {
        YIELDER.set(yielder);
    }
    // SAFETY: a yielder lives on its fiber's stack.
    if let Some(yielder) = unsafe { YIELDER.get().as_ref() } {
        yielder.suspend(why);
        go_on(yielder);
    }
}

/// For a signal handler: if the stack pointer is in this thread's fiber, the registers that make that stop.
///
/// # Safety
/// The handler must set them and return.
pub(super) unsafe fn interrupt(stack_pointer: usize, signal: Signal) -> Option<TrapHandlerRegs> {
    let handler = TRAP_HANDLER.get().filter(|it| it.stack_ptr_in_bounds(stack_pointer))?;
    // SAFETY: the caller's promise. A fiber runs generated code, and calls of the run time that read a kernel's
    // pointers only while they hold no lock.
    Some(unsafe { handler.setup_trap_handler(move || Stop::Faulted(signal)) })
}
