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
pub(super) struct Retries<'a> {
    pub refusals: &'a mut u32,
    pub group_items: u32,
}

impl Retries<'_> {
    /// The kernel's answer to a request. Once the launch has failed, success brings no value.
    pub fn answer<T>(
        &mut self,
        schedule: &Mutex<Schedule>,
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
                *self.refusals ^= 1;
                return if *self.refusals & 1 == 0 { Ok(None) } else { Err(refusal) };
            }
            *self.refusals += u32::from(matches!(refusal, Refusal::QueueFull | Refusal::NoEvent));
            if is_checked
                && *self.refusals <= REFUSALS_PER_GROUP + REFUSALS_PER_ITEM * self.group_items
            {
                return Err(refusal);
            }
            *self.refusals = 0;
            schedule.overcome(refusal);
        }
    }
}
