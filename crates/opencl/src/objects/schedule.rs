//! Decides when a queue's commands run, and on which thread.
//!
//! They run one at a time, since a kernel uses all cores anyway. A thread that waits for a command
//! runs the queue itself, so the usual "enqueue, then finish" wakes and waits for no other thread.
//! What nobody waits for is run by the queue's own thread, after a flush or a short delay.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use std::time::Duration;
use std::{mem, ptr, thread};

use opencl_sys::*;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::Event;
use crate::boundary::Result;

/// How long the queue's thread leaves new commands to a host thread that may be about to wait.
const HEAD_START: Duration = Duration::from_micros(200);
/// How long it lives without work.
const IDLE_LIFETIME: Duration = Duration::from_secs(5);
/// At this many commands, and at each step beyond, enqueueing waits for them. This bounds memory.
const MAX_BACKLOG: usize = 4096;
const BACKLOG_STEP: usize = 512;
const PAUSE: Duration = Duration::from_millis(1);
const PAUSES_FOR_A_COMMAND: u32 = 50;

pub type Action = Box<dyn FnOnce() -> Result + Send>;

pub struct Pending {
    pub event: Arc<Event>,
    pub awaited: Vec<Arc<Event>>,
    pub action: Action,
}

pub struct Schedule {
    is_in_order: bool,
    state: Mutex<State>,
    for_own_thread: Condvar,
    for_host_threads: Condvar,
}

#[derive(Default)]
struct State {
    pending: VecDeque<Pending>,
    running: Option<Running>,
    /// The addresses of the events that host threads sleep on.
    wanted: Vec<usize>,
    own_thread: OwnThread,
    is_flushed: bool,
    is_closed: bool,
}

/// A command counts as running until its callbacks have returned.
#[derive(Clone, Copy)]
struct Running {
    thread: usize,
    event: usize,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum OwnThread {
    #[default]
    Absent,
    Asleep,
    /// It will look at the commands without being woken.
    Awake,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Schedule {
    pub fn new(is_in_order: bool) -> Schedule {
        let (state, for_own_thread, for_host_threads) = Default::default();
        Schedule { is_in_order, state, for_own_thread, for_host_threads }
    }

    pub fn push(self: &Arc<Self>, command: Pending, is_blocking: bool) {
        let event = command.event.clone();
        let mut state = self.state.lock();
        state.pending.push_back(command);
        if is_blocking {
            return self.wait(state, &event);
        }
        self.rouse(&mut state);
        if state.pending.len() >= MAX_BACKLOG && state.pending.len().is_multiple_of(BACKLOG_STEP) {
            self.hold_back(state);
        }
    }

    /// Returns when the event, which is of this queue, has ended.
    pub fn run_until(self: &Arc<Self>, event: &Event) {
        self.wait(self.state.lock(), event);
    }

    /// Starts what can run without delay.
    pub fn flush(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if !state.pending.is_empty() {
            state.is_flushed = true;
            self.rouse(&mut state);
            self.for_own_thread.notify_one();
            self.for_host_threads.notify_all();
        }
    }

    pub fn close(&self) {
        self.state.lock().is_closed = true;
        self.for_own_thread.notify_one();
    }

    fn wait(self: &Arc<Self>, mut state: Locked, event: &Event) {
        let (address, me) = (ptr::from_ref(event).addr(), this_thread());
        let is_in_callbacks = |running: Running| running.event == address && running.thread != me;
        while !event.has_ended() || state.running.is_some_and(is_in_callbacks) {
            if !self.run_next(&mut state) {
                state.wanted.push(address);
                self.for_host_threads.wait(&mut state);
                let position = state.wanted.iter().position(|&each| each == address);
                state.wanted.swap_remove(position.expect("it was pushed"));
            }
        }
        self.hand_over(&mut state);
    }

    /// Lets the queue's thread catch up, for as long as it gets on. It may not: a command may wait
    /// for the host, and a callback for a lock that the caller holds.
    fn hold_back(&self, mut state: Locked) {
        let mut before = usize::MAX;
        while (MAX_BACKLOG / 2..before).contains(&state.pending.len()) {
            before = state.pending.len();
            let pauses = match state.running {
                Some(running) if running.thread == this_thread() => return,
                Some(_) => PAUSES_FOR_A_COMMAND,
                None => 1,
            };
            for _ in 0..pauses {
                if state.pending.len() >= before {
                    MutexGuard::unlocked(&mut state, || thread::sleep(PAUSE));
                }
            }
        }
    }

    /// Leaves the rest to the other threads.
    fn hand_over(self: &Arc<Self>, state: &mut State) {
        if !state.pending.is_empty() {
            self.rouse(state);
            self.for_host_threads.notify_all();
        }
    }

    /// Runs one command, if any is ready and no other thread is running one. A callback may get here
    /// while its command still counts as running.
    fn run_next(&self, state: &mut Locked) -> bool {
        let thread = this_thread();
        if state.running.is_some_and(|running| running.thread != thread) {
            return false;
        }
        let Some(command) = self.first_ready(state).and_then(|at| state.pending.remove(at)) else {
            return false;
        };
        let event = Arc::as_ptr(&command.event).addr();
        let outer = state.running.replace(Running { thread, event });
        MutexGuard::unlocked(state, || command.run());
        state.running = outer;
        if state.wanted.contains(&event) {
            self.for_host_threads.notify_all();
        }
        true
    }

    fn first_ready(&self, state: &State) -> Option<usize> {
        for (position, Pending { event, awaited, .. }) in state.pending.iter().enumerate() {
            let follows_all =
                awaited.is_empty() && matches!(event.kind, CL_COMMAND_MARKER | CL_COMMAND_BARRIER);
            if (position == 0 || !follows_all) && awaited.iter().all(|other| other.has_ended()) {
                return Some(position);
            }
            if self.is_in_order || event.kind == CL_COMMAND_BARRIER {
                break;
            }
        }
        None
    }

    /// If no thread can be started, the commands still run when something waits for them.
    fn rouse(self: &Arc<Self>, state: &mut State) {
        match mem::replace(&mut state.own_thread, OwnThread::Awake) {
            OwnThread::Awake => {}
            OwnThread::Asleep => _ = self.for_own_thread.notify_one(),
            OwnThread::Absent => {
                let (schedule, builder) = (self.clone(), thread::Builder::new());
                let builder =
                    builder.name("lanefold-queue".into()).stack_size(lanefold_threads::STACK_BYTES);
                if builder.spawn(move || schedule.serve()).is_err() {
                    state.own_thread = OwnThread::Absent;
                }
            }
        }
    }

    fn serve(&self) {
        let mut state = self.state.lock();
        while state.own_thread == OwnThread::Awake {
            self.for_own_thread.wait_while_for(&mut state, |state| !state.is_flushed, HEAD_START);
            while self.run_next(&mut state) {}
            (state.own_thread, state.is_flushed) = (OwnThread::Asleep, false);
            let is_idle =
                |state: &mut State| state.own_thread == OwnThread::Asleep && !state.is_closed;
            self.for_own_thread.wait_while_for(&mut state, is_idle, IDLE_LIFETIME);
        }
        state.own_thread = OwnThread::Absent;
    }
}

/// Unlike the standard library's ids, this is there until a thread's last destructor has run.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

impl Pending {
    /// The action, and with it all that the command kept alive, is gone before the event ends.
    fn run(self) {
        let Pending { event, awaited, action } = self;
        let status = if awaited.into_iter().any(|other| other.has_failed()) {
            drop(action);
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        } else {
            _ = event.advance(CL_RUNNING);
            let outcome =
                catch_unwind(AssertUnwindSafe(action)).unwrap_or(Err(CL_OUT_OF_RESOURCES));
            outcome.err().unwrap_or(CL_COMPLETE)
        };
        _ = event.advance(status);
    }
}
