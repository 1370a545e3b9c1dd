//! What follows when a command is refused, and the kernel would not take that for an answer.
//!
//! No command leaves its queue while its parent runs, so a loop that tries again would never end. A
//! group that has been refused far more often than it has work-items is taken to be in one. A kernel that
//! discards the result would lose its command. In both cases the queue grows, or else the launch fails.

use lanefold_threads::sync::Mutex;

use super::schedule::{Refusal, Schedule};

/// How often a group may be refused for lack of room, beside a few times for each of its work-items.
const REFUSALS_PER_GROUP: u32 = 1024;
const REFUSALS_PER_ITEM: u32 = 4;

/// Those of one group.
#[derive(Clone, Copy)]
pub(crate) struct Retries {
    refusals: u32,
    patience: u32,
}

impl Retries {
    pub fn of_group(size: [u32; 3]) -> Retries {
        let items: u32 = size.iter().product();
        Retries { refusals: 0, patience: REFUSALS_PER_GROUP + REFUSALS_PER_ITEM * items }
    }

    /// What the kernel is told of a request. Once the launch has failed, success brings no value.
    pub(super) fn answer<T, C>(
        &mut self,
        schedule: &Mutex<Schedule<C>>,
        is_checked: bool,
        attempt: impl Fn() -> Result<T, Refusal>,
    ) -> Result<Option<T>, Refusal> {
        loop {
            let refusal = match attempt() {
                Ok(value) => return Ok(Some(value)),
                Err(refusal) => refusal,
            };
            let mut schedule = schedule.lock();
            if schedule.is_abandoned() {
                // The kernel cannot be stopped. Alternating ends loops that wait for either answer.
                self.refusals ^= 1;
                return if self.refusals & 1 == 0 { Ok(None) } else { Err(refusal) };
            }
            self.refusals += u32::from(matches!(refusal, Refusal::QueueFull | Refusal::NoEvent));
            if is_checked && self.refusals <= self.patience {
                return Err(refusal);
            }
            self.refusals = 0;
            schedule.overcome(refusal);
        }
    }
}
