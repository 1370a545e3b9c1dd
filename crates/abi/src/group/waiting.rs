//! What suspended work-items and their scheduler agree on.

use super::Group;

/// Chooses the work-items of one warp that go on, and makes them [`Wait::Ready`]. Code that has no warps
/// passes each work-item by itself.
pub type ScheduleFunction = unsafe extern "C" fn(
    group: *mut Group,
    lanes: *mut Waiter,
    count: u32,
    turn: *mut Turn,
) -> Step;

/// A work-item of a suspended warp.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Waiter {
    /// The lanes that its mask names.
    pub members: u64,
    /// What it brings to a cross-lane operation, and then what it gets.
    pub value: u64,
    /// The lane that its shuffle reads.
    pub source: u32,
    /// Where it goes on. The numbers ascend in the order in which lanes in lockstep run the code.
    pub point: u32,
    /// What it waits for.
    pub wait: Wait,
}

/// What a work-item waits for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Wait {
    /// Nothing. It runs next.
    Ready,
    /// Nothing more. It has returned or reached a barrier.
    Done,
    /// A change in the memory that it polls.
    Poll,
    /// The lanes that are behind it, unless they are stuck polling. It gets the mask of those that go on.
    Lockstep,
    /// All lanes that are behind it.
    Converge,
    /// Its members, to order their accesses.
    Sync,
    /// Its members, to get a bit for each whose value is not 0.
    Ballot,
    /// Its members, to get the value of its source.
    Shuffle,
}

/// What the scheduler remembers while it stays with one warp. It starts as zeros.
#[derive(Default)]
#[repr(C)]
pub struct Turn {
    /// The lanes that have polled again since any other was released.
    pub retried: u64,
    /// How often lanes have polled again.
    pub retries: u64,
}

/// What to do with a warp.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Step {
    /// Run the lanes that are ready, and ask again.
    Run,
    /// Come back to it after the other warps.
    Yield,
    /// Nothing, since all its lanes are done.
    Finish,
    /// Return from the group. What the warp waits for may never come, since the launch has met a fault.
    Abandon,
}
