//! Internal to lanefold: the threads that kernels run on, in a process that may fork or run short
//! of memory.
//!
//! A launch is a task with numbered shares. The caller runs share 0 and *offers* the others to
//! workers. When its own share is done it withdraws the offers that nobody has taken, so it never
//! waits for a thread to wake. A task must therefore be written so that share 0 alone completes the
//! work, and the others merely help.

mod confinement;
pub mod fork;
pub mod memory;
mod partition;
mod pool;
mod signal;
pub mod sync;
mod system;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread::{Builder, JoinHandle};

pub use confinement::{Confinement, confined, processors};
pub use partition::Partition;
pub use pool::Urgency;
use pool::{Pool, Progress};
pub use signal::SPIN_TIME;

/// The most threads that take part in one launch.
pub const MAX_THREADS: usize = 1024;
/// The stack of a thread that runs kernels.
pub const STACK_BYTES: usize = 8 << 20;

/// The cores that the process may use, by its affinity and its quota, and its share of them under MPI.
pub fn cores() -> usize {
    // Not a `OnceLock`, which a `fork` could leave locked.
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if CORES.load(Relaxed) == 0 {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        CORES.store(share_of_rank(cores).min(MAX_THREADS), Relaxed);
    }
    CORES.load(Relaxed)
}

/// Open MPI often binds several ranks to one socket, or none to anything. If each then started a thread for
/// every core that it sees, they would only take turns.
fn share_of_rank(cores: usize) -> usize {
    let ranks = std::env::var("OMPI_COMM_WORLD_LOCAL_SIZE").ok().and_then(|it| it.parse().ok());
    let share = ranks.and_then(|ranks| system::online_cores().checked_div(ranks));
    share.map_or(cores, |share| share.clamp(1, cores))
}

/// Calls `task(0)` on this thread, offers `task(1)` to `task(threads - 1)` to workers, and returns
/// when all that started have finished. No share runs twice, and any but the first may not run at
/// all: workers may be slow to wake, busy with another launch, or impossible to start.
///
/// Worker *k* gets share *k* unless another launch has it. This may be called from many threads at
/// once, from within a task, and in the child of a `fork`.
///
/// # Panics
/// If a share does, once the others have finished.
pub fn run(threads: usize, task: &(dyn Fn(usize) + Sync)) {
    if threads > 1 {
        Pool::get().run(threads, Progress::Parallel, Urgency::Wake, task)
    } else {
        task(0)
    }
}

/// As [`run`], for shares that may wait for one another. If the cores' workers are not woken, or other launches
/// keep them busy, the shares are taken after a few milliseconds.
pub fn run_concurrently(threads: usize, urgency: Urgency, task: &(dyn Fn(usize) + Sync)) {
    if threads > 1 {
        Pool::get().run(threads, Progress::Concurrent, urgency, task)
    } else {
        task(0)
    }
}

/// Wakes the workers for a launch that did not seem worth it.
pub fn hurry() {
    Pool::get().hurry();
}

/// Starts a thread that can run kernels, if there is room for one. It takes none of the program's
/// signals, and neither the caller's rounding mode nor its confinement.
pub fn spawn(name: String, work: impl FnOnce() + Send + 'static) -> Option<JoinHandle<()>> {
    if !memory::has_room_for_thread(STACK_BYTES) {
        return None;
    }
    let ours = Arc::new(Barrier::new(2));
    let (theirs, affinity) = (ours.clone(), confinement::own_affinity());
    let start = move || {
        affinity.iter().for_each(system::set_affinity);
        theirs.wait();
        system::reset_floating_point();
        work();
    };
    let builder = Builder::new().name(name).stack_size(STACK_BYTES);
    let thread = system::with_signals_blocked(|| builder.spawn(start)).ok()?;
    // The room may be gone by the time that a slow thread starts.
    ours.wait();
    Some(thread)
}
