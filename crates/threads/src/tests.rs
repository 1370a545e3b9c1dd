#![allow(unsafe_code, reason = "signals and `fork` are reached through the C library")]

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};

use super::*;

/// Only a launch that has the pool to itself can count on all its shares starting.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What each share returns, when all of them wait for each other.
fn on_all<T: Send>(threads: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (barrier, results) = (Barrier::new(threads), Mutex::new(Vec::new()));
    run(threads, &|share| {
        barrier.wait();
        let result = task(share);
        results.lock().unwrap().push((share, result));
    });
    let mut results = results.into_inner().unwrap();
    results.sort_by_key(|&(share, _)| share);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Adds up `item(0..count)`, with the shares taking items from one queue.
fn sum(threads: usize, count: usize, item: impl Fn(usize) -> usize + Sync) -> usize {
    let (next, total) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let calls: Vec<_> = (0..threads).map(|_| AtomicUsize::new(0)).collect();
    run(threads, &|share| {
        assert_eq!(calls[share].fetch_add(1, SeqCst), 0, "share {share} ran twice");
        for at in std::iter::repeat_with(|| next.fetch_add(1, SeqCst)).take_while(|&at| at < count)
        {
            total.fetch_add(item(at), SeqCst);
        }
    });
    total.into_inner()
}

#[test]
fn each_share_goes_to_its_own_worker() {
    let _turn = alone();
    for threads in [2, 150, 7] {
        let names = on_all(threads, |_| std::thread::current().name().map(String::from));
        assert_eq!(names[0].as_deref(), std::thread::current().name());
        for (share, name) in names.into_iter().enumerate().skip(1) {
            assert_eq!(name, Some(format!("lanefold-{share}")));
        }
    }
}

#[test]
fn launches_nest_and_come_from_many_threads() {
    let _turn = alone();
    std::thread::scope(|scope| {
        for threads in 1..=6 {
            scope.spawn(move || {
                for _ in 0..500 {
                    assert_eq!(sum(threads, 10, |outer| sum(3, 10, |at| outer * 10 + at)), 4950);
                }
            });
        }
    });
}

#[test]
fn a_launch_does_not_wait_for_busy_workers() {
    let _turn = alone();
    assert_eq!(on_all(cores(), |_| sum(cores(), 100, |at| at)), vec![4950; cores()]);
}

#[test]
fn shares_that_wait_for_each_other_start_while_all_workers_are_busy() {
    let _turn = alone();
    on_all(cores(), |_| {
        let meeting = Barrier::new(3);
        run_concurrently(3, Urgency::Wake, &|_| _ = meeting.wait());
    });
}

#[test]
fn a_panic_reaches_the_caller_and_spares_the_pool() {
    let _turn = alone();
    for culprit in [0, 2] {
        let launch = || on_all(3, |share| assert!(share != culprit, "share {share}"));
        let panic = std::panic::catch_unwind(launch).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&format!("share {culprit}")));
    }
    assert_eq!(on_all(3, |share| share), [0, 1, 2]);
}

#[test]
fn workers_block_only_asynchronous_signals() {
    let _turn = alone();
    // SAFETY: a set of zeros is valid, and a null set only reads the mask.
    let is_blocked = |signal| unsafe {
        let mut mask = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut mask);
        libc::sigismember(&mask, signal) == 1
    };
    let signals = [libc::SIGINT, libc::SIGALRM, libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE];
    let masks = on_all(2, |_| signals.map(is_blocked));
    assert_eq!(masks, [[false; 5], [true, true, false, false, false]]);
}

#[test]
fn the_child_of_a_fork_has_new_workers_that_round_to_nearest() {
    unsafe extern "C" {
        safe fn fegetround() -> i32;
        fn fesetround(mode: i32) -> i32;
    }
    const TOWARD_ZERO: i32 = 0xc00;
    let _turn = alone();
    on_all(4, |_| ());
    // SAFETY: the child uses only the pool and the allocator, and leaves by `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            fesetround(TOWARD_ZERO);
            libc::_exit(i32::from(on_all(4, |_| fegetround()) != [TOWARD_ZERO, 0, 0, 0]));
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        assert_eq!(status, 0);
    }
}

#[test]
fn a_fork_waits_for_shared_state_and_its_child_refuses_a_mutex_that_was_held() {
    static HAS_BEGUN: Barrier = Barrier::new(2);
    static SLOW: fork::Lazy<i32> = fork::Lazy::new(|| {
        HAS_BEGUN.wait();
        std::thread::sleep(std::time::Duration::from_millis(50));
        7
    });
    let _turn = alone();
    let (free, held, has_forked) = (sync::Mutex::new(1), sync::Mutex::new(2), Barrier::new(2));
    std::thread::scope(|scope| {
        scope.spawn(|| (held.lock(), *SLOW, has_forked.wait()).1);
        HAS_BEGUN.wait();
        // SAFETY: the child uses only this crate and the allocator, and leaves by `_exit`.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                let is_refused = std::panic::catch_unwind(|| *held.lock()).is_err();
                libc::_exit(i32::from((*SLOW, *free.lock(), is_refused) != (7, 1, true)));
            }
            has_forked.wait();
            let mut status = -1;
            libc::waitpid(child, &mut status, 0);
            assert_eq!(status, 0);
        }
    });
}

#[test]
fn shares_that_wait_for_one_another_all_start_even_if_nobody_is_woken() {
    let _turn = alone();
    for urgency in [Urgency::Wake, Urgency::Needless, Urgency::Needless, Urgency::IfAwake] {
        std::thread::sleep(20 * SPIN_TIME);
        let meeting = Barrier::new(3);
        run_concurrently(3, urgency, &|_| _ = meeting.wait());
    }
}

#[test]
fn helpers_share_a_confinement_and_other_threads_do_not() {
    use crate::system::{THIS_THREAD, affinity_of};
    use crate::{Confinement, Urgency, confined, processors};
    let (all, before) = (processors(), affinity_of(THIS_THREAD));
    let to = Some(Confinement::new(2, [all[0]]));
    let both = std::sync::Barrier::new(2);
    confined(to, || {
        let narrow = affinity_of(THIS_THREAD);
        assert_eq!(narrow.iter().map(|word| word.count_ones()).sum::<u32>(), 1);
        crate::run_concurrently(2, Urgency::Wake, &|_| {
            both.wait();
            assert_eq!((Confinement::current(), affinity_of(THIS_THREAD)), (to, narrow));
        });
        let unconfined = move || assert_eq!(affinity_of(THIS_THREAD), before);
        crate::spawn("other".into(), unconfined).expect("it starts").join().expect("it is free");
    });
    assert_eq!((Confinement::current(), affinity_of(THIS_THREAD)), (None, before));
}
