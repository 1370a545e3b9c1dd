//! Keeps work to a part of the machine.
//!
//! The pool is the whole process's, and a caller runs a share of its own launch. So a thread is confined only for
//! the time of some work, and hands that on to the workers that help it.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::system::{self, CoreSet};

/// Some of the process's cores.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Confinement {
    threads: usize,
    processors: CoreSet,
}

#[derive(Clone, Copy)]
struct Confined {
    to: Confinement,
    /// The thread's affinity when it is not confined.
    own: CoreSet,
}

thread_local! {
    static CURRENT: Cell<Option<Confined>> = const { Cell::new(None) };
}

/// How often any thread has begun to be confined, and how often that has ended.
static ENTRIES: AtomicUsize = AtomicUsize::new(0);
static EXITS: AtomicUsize = AtomicUsize::new(0);

impl Confinement {
    /// To this many threads, on the processors that Linux gives these numbers.
    pub fn new(threads: usize, numbers: impl IntoIterator<Item = usize>) -> Confinement {
        let mut processors = CoreSet::default();
        for number in numbers {
            processors
                .get_mut(number / 64)
                .into_iter()
                .for_each(|word| *word |= 1 << (number % 64));
        }
        Confinement { threads, processors }
    }

    /// That of the work which this thread is doing.
    pub fn current() -> Option<Confinement> {
        CURRENT.get().map(|confined| confined.to)
    }

    /// The most threads that one loop may use.
    pub fn threads(self) -> usize {
        self.threads
    }
}

/// Does work on this thread, within the confinement if there is one. The thread then has its affinity back.
pub fn confined<T>(to: Option<Confinement>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Confined>, CoreSet);

    impl Drop for Restore {
        fn drop(&mut self) {
            system::set_affinity(&self.1);
            CURRENT.set(self.0);
            EXITS.fetch_add(1, SeqCst);
        }
    }

    let Some(to) = to else { return work() };
    ENTRIES.fetch_add(1, SeqCst);
    let restore = Restore(CURRENT.get(), system::affinity_of(system::THIS_THREAD));
    CURRENT.set(Some(Confined { to, own: restore.0.map_or(restore.1, |outer| outer.own) }));
    system::set_affinity(&to.processors);
    work()
}

/// The numbers of the processors that this thread may use when it is not confined, in rising order.
pub fn processors() -> Vec<usize> {
    let set = own_affinity().unwrap_or_else(|| system::affinity_of(system::THIS_THREAD));
    (0..64 * set.len()).filter(|number| set[number / 64] >> (number % 64) & 1 != 0).collect()
}

/// What a thread that this one starts should have, if it would inherit something else.
pub(crate) fn own_affinity() -> Option<CoreSet> {
    CURRENT.get().map(|confined| confined.own)
}

/// That of the main thread. It is not known while any thread is confined, since that one might be.
pub(crate) fn process_affinity() -> Option<CoreSet> {
    let exits = EXITS.load(SeqCst);
    let set = system::affinity_of(std::process::id());
    (ENTRIES.load(SeqCst) == exits).then_some(set)
}
