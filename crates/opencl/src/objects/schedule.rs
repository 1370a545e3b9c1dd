//! Decides when a queue's commands run, and on which thread.
//!
//! They run one at a time, since a kernel uses all cores anyway. A thread that waits for a command
//! runs the queue itself, so the usual "enqueue, then finish" wakes and waits for no other thread.
//! What nobody waits for is run by the queue's own thread, after a flush or a short delay.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::Duration;
use std::{mem, ptr};

use opencl_sys::*;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::Event;
use crate::boundary::Result;

/// How long the queue's thread leaves new commands to a host thread that may be about to wait.
const HEAD_START: Duration = Duration::from_micros(200);
/// How long it lives without work.
const IDLE_LIFETIME: Duration = Duration::from_secs(5);
/// Past this many commands, enqueueing waits for those that can run. This bounds memory.
const MAX_BACKLOG: usize = 4096;
const STACK_BYTES: usize = 8 << 20;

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
    thread: ThreadId,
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
        if state.pending.len() > MAX_BACKLOG {
            self.shorten(state);
        } else {
            self.rouse(&mut state);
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
        let (address, me) = (ptr::from_ref(event).addr(), thread::current().id());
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

    /// Waits for the older half of the backlog, unless that may itself be waiting for the host.
    fn shorten(self: &Arc<Self>, mut state: Locked) {
        let older = || state.pending.iter().take(MAX_BACKLOG / 2);
        let is_independent = |command: &Pending| {
            let is_ours = |queue: &Arc<super::Queue>| Arc::ptr_eq(&queue.schedule, self);
            command
                .awaited
                .iter()
                .all(|it| it.has_ended() || it.queue.as_ref().is_some_and(is_ours))
        };
        match older()
            .take_while(|command| is_independent(command))
            .last()
            .map(|it| it.event.clone())
        {
            Some(event) => self.wait(state, &event),
            None => self.rouse(&mut state),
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
        let thread = thread::current().id();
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
                let builder = builder.name("lanefold-queue".into()).stack_size(STACK_BYTES);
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
