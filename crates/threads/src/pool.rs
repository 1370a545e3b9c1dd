//! The workers, and how a launch is handed to them.
//!
//! Each worker has one word of state, on a cache line of its own, so no counter is shared by all:
//!
//! ```text
//!            caller              caller             worker             worker
//!   IDLE ----------> RESERVED ----------> OFFERED ---------> RUNNING ---------> IDLE
//!                                            `-- caller withdraws --> IDLE
//! ```
//!
//! `OFFERED` and `RUNNING` are tags on the address of the launch. That lives on the caller's stack,
//! and the caller does not return while any worker's state names it.
//!
//! Shares that must all start go to workers beyond the cores if the others are busy. Such a worker
//! *stands by*: it takes its share only if the offer is still there after a while, so that short
//! launches never crowd the cores.
//!
//! A launch that is expected to be short wakes nobody. In case it is not, or its shares wait for one another, the
//! first worker *keeps watch* for a time after each launch: it naps, and looks for an offer in between.

#![allow(unsafe_code, reason = "workers borrow a launch from the stack of its caller")]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::confinement::{Confinement, confined, process_affinity};
use crate::signal::{Signal, spin_until};
use crate::{MAX_THREADS, cores, fork, system};

/// Waking a thread takes microseconds, so those who were woken wake the rest, this many each.
const WAKES_PER_THREAD: usize = 2;
const STANDBY_TIME: Duration = Duration::from_millis(5);
const NAP: Duration = Duration::from_millis(4);
/// The watch ends after this many with no launch.
const NAPS: u32 = 250;

const IDLE: usize = 0;
const RESERVED: usize = 4;
const RETIRED: usize = 8;
const OFFERED: usize = 1;
const RUNNING: usize = 2;
const TAGS: usize = OFFERED | RUNNING;

static POOL: AtomicPtr<Pool> = AtomicPtr::new(ptr::null_mut());

/// The forward progress of a launch's shares, in the words of C++.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    /// Only a share that has started is sure to go on.
    Parallel,
    /// Each share starts sooner or later, unless share 0 has ended.
    Concurrent,
}

/// How much a launch gains from workers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Urgency {
    /// Nothing, so none stays awake for its like.
    Needless,
    /// Less than it costs to wake them.
    IfAwake,
    /// More than that.
    Wake,
}

pub(crate) struct Pool {
    /// The worker at position `k - 1` is the one that prefers share `k`.
    workers: Box<[Worker]>,
    /// The child of a `fork` has none of the threads, so it starts a pool of its own.
    generation: u32,
}

#[derive(Default)]
#[repr(align(128))]
struct Worker {
    state: AtomicUsize,
    share: AtomicUsize,
    stands_by: AtomicBool,
    is_started: AtomicBool,
    /// Whether it finds an offer without being woken.
    is_watching: AtomicBool,
    /// Whether its last offer was [`Urgency::Needless`].
    is_needless: AtomicBool,
    /// Set by each offer, and cleared by each nap.
    has_had_offer: AtomicBool,
    /// Where the worker waits for an offer.
    offered: Signal,
    /// Where callers wait for the worker.
    finished: Signal,
    thread: Mutex<Option<JoinHandle<()>>>,
    /// The core that the thread is kept off, plus 1.
    avoided_core: AtomicUsize,
}

struct ForkJoin<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    /// The caller's, which its helpers share.
    confinement: Option<Confinement>,
    /// The positions of the workers that may still have to be woken.
    next_to_wake: AtomicUsize,
    end_to_wake: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl ForkJoin<'_> {
    fn tagged(&self, tag: usize) -> usize {
        ptr::from_ref(self).expose_provenance() | tag
    }

    fn run_share(&self, share: usize) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.task)(share))) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(panic);
        }
    }
}

impl Pool {
    /// The process's pool. Making it takes no lock, which a `fork` could leave locked.
    pub fn get() -> &'static Pool {
        static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
        loop {
            let old = POOL.load(SeqCst);
            if let Some(pool) = Pool::current() {
                return pool;
            }
            if !HAS_HANDLER.swap(true, SeqCst) {
                system::atexit(retire_workers);
            }
            let workers = (1..MAX_THREADS).map(|_| Worker::default()).collect();
            let new = Box::into_raw(Box::new(Pool { workers, generation: fork::generation() }));
            if POOL.compare_exchange(old, new, SeqCst, SeqCst).is_err() {
                // SAFETY: the box was just made, and nobody else has seen it.
                drop(unsafe { Box::from_raw(new) });
            }
        }
    }

    fn current() -> Option<&'static Pool> {
        // SAFETY: a pool that has been published is never freed.
        unsafe { POOL.load(SeqCst).as_ref() }.filter(|pool| pool.generation == fork::generation())
    }

    pub fn run(
        &'static self,
        threads: usize,
        progress: Progress,
        urgency: Urgency,
        task: &(dyn Fn(usize) + Sync),
    ) {
        let launch = ForkJoin {
            task,
            confinement: Confinement::current(),
            next_to_wake: 0.into(),
            end_to_wake: 0.into(),
            panic: None.into(),
        };
        let own = threads.min(MAX_THREADS) - 1;
        let prompt = own.max(cores() - 1);
        let mut spare =
            own..if progress == Progress::Parallel { prompt } else { self.workers.len() };
        let mut needs_waking = false;
        for share in 1..=own {
            let accepts =
                |&at: &usize| self.workers[at].offer(&launch, share, at >= prompt, urgency);
            let taker = std::iter::once(share - 1).chain(&mut spare).find(accepts);
            needs_waking |= taker.is_some_and(|at| self.workers[at].needs_waking());
        }
        let involved = &self.workers[..spare.start];
        if needs_waking {
            launch.end_to_wake.store(involved.len(), SeqCst);
            if urgency == Urgency::Wake || !self.workers[0].is_watching_for(&launch) {
                self.wake_some(&launch);
            }
        }

        launch.run_share(0);

        for worker in involved {
            worker.change(launch.tagged(OFFERED), IDLE);
        }
        for worker in involved {
            let is_done = || worker.state.load(SeqCst) != launch.tagged(RUNNING);
            if !spin_until(is_done) {
                worker.finished.sleep_until(is_done);
            }
        }
        if let Some(panic) = launch.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            resume_unwind(panic);
        }
    }

    /// The worker that keeps watch wakes the others.
    pub fn hurry(&self) {
        if self.workers[0].state.load(SeqCst) & OFFERED != 0 {
            self.workers[0].wake();
        }
    }

    fn wake_some(&'static self, launch: &ForkJoin) {
        let end = launch.end_to_wake.load(SeqCst);
        let next = |at: usize| (at < end).then_some(at + 1);
        std::iter::from_fn(|| launch.next_to_wake.fetch_update(SeqCst, SeqCst, next).ok())
            .filter(|&at| self.workers[at].state.load(SeqCst) == launch.tagged(OFFERED))
            .filter(|&at| self.start(at) || self.workers[at].wake())
            .take(WAKES_PER_THREAD)
            .for_each(drop);
    }

    /// Gives a worker its thread if it has none, and says whether it did.
    fn start(&'static self, at: usize) -> bool {
        let worker = &self.workers[at];
        if worker.is_started.swap(true, SeqCst) {
            return false;
        }
        let thread = crate::spawn(format!("lanefold-{}", at + 1), move || self.serve(at));
        let is_started = thread.is_some();
        *worker.thread.lock().unwrap_or_else(PoisonError::into_inner) = thread;
        worker.is_started.store(is_started, SeqCst);
        worker.keep_off_this_core();
        is_started
    }

    fn serve(&'static self, at: usize) {
        let worker = &self.workers[at];
        // Beyond the cores, spinning would only keep a thread with work from running.
        let may_spin = at + 1 < cores();
        let has_news = || !matches!(worker.state.load(SeqCst), IDLE | RESERVED);
        loop {
            if !(may_spin && !worker.is_needless.load(Relaxed) && spin_until(has_news)) {
                if at == 0 {
                    worker.keep_watch(has_news);
                }
                worker.offered.sleep_until(has_news);
            }
            if worker.stands_by.load(Relaxed) {
                thread::sleep(STANDBY_TIME);
            }
            let state = worker.state.load(SeqCst);
            if state == RETIRED {
                return;
            }
            let address = state & !TAGS;
            if state & OFFERED != 0 && worker.change(state, address | RUNNING) {
                // SAFETY: the caller keeps the launch alive while this worker's state names it.
                let launch = unsafe { &*ptr::with_exposed_provenance::<ForkJoin>(address) };
                self.wake_some(launch);
                confined(launch.confinement, || launch.run_share(worker.share.load(Relaxed)));
                worker.state.store(IDLE, SeqCst);
                worker.finished.notify();
            }
        }
    }
}

impl Worker {
    fn change(&self, from: usize, to: usize) -> bool {
        self.state.compare_exchange(from, to, SeqCst, SeqCst).is_ok()
    }

    fn offer(&self, launch: &ForkJoin, share: usize, stands_by: bool, urgency: Urgency) -> bool {
        let is_free = self.change(IDLE, RESERVED);
        if is_free {
            self.share.store(share, Relaxed);
            self.stands_by.store(stands_by, Relaxed);
            self.is_needless.store(urgency == Urgency::Needless, Relaxed);
            self.has_had_offer.store(true, Relaxed);
            self.state.store(launch.tagged(OFFERED), SeqCst);
        }
        is_free
    }

    /// Returns when there is news, or launches have stopped coming.
    fn keep_watch(&self, has_news: impl Fn() -> bool) {
        self.is_watching.store(true, SeqCst);
        let mut idle_naps = 0;
        while idle_naps < NAPS && !has_news() {
            idle_naps = if self.has_had_offer.swap(false, Relaxed) { 0 } else { idle_naps + 1 };
            self.offered.nap_unless(&has_news, NAP);
        }
        self.is_watching.store(false, SeqCst);
    }

    fn is_watching_for(&self, launch: &ForkJoin) -> bool {
        self.is_watching.load(SeqCst) && self.state.load(SeqCst) == launch.tagged(OFFERED)
    }

    /// Says whether it was asleep.
    fn wake(&self) -> bool {
        if self.offered.has_sleepers() {
            self.keep_off_this_core();
        }
        self.offered.notify()
    }

    /// Linux often wakes a thread on the core of its waker, and takes milliseconds to part the two.
    fn keep_off_this_core(&self) {
        let Some(core) = system::this_core() else { return };
        if self.avoided_core.swap(core + 1, Relaxed) != core + 1
            && let Some(cores) = process_affinity()
            && let Some(thread) = &*self.thread.lock().unwrap_or_else(PoisonError::into_inner)
        {
            system::keep_off(thread, core, cores);
        }
    }

    fn needs_waking(&self) -> bool {
        !self.is_started.load(SeqCst) || self.offered.has_sleepers()
    }
}

/// Ends the idle threads, before their code is unloaded. Later launches run on their callers, and
/// on workers that stand by.
extern "C" fn retire_workers() {
    let Some(pool) = Pool::current() else { return };
    let retired = || pool.workers.iter().filter(|worker| worker.state.load(SeqCst) == RETIRED);
    let (prompt, others) = pool.workers.split_at(cores() - 1);
    let in_use = prompt.iter().chain(others.iter().filter(|it| it.is_started.load(SeqCst)));
    for worker in in_use.filter(|worker| worker.change(IDLE, RETIRED)) {
        worker.offered.notify();
    }
    for thread in retired().filter_map(|worker| worker.thread.lock().ok()?.take()) {
        // A worker catches the panics of its tasks, so there is nothing to learn.
        drop(thread.join());
    }
}
