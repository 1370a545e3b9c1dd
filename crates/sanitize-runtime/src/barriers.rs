//! Counts the work-items of a group at each barrier.
//!
//! All have arrived or ended before the first departs. But that one may arrive at the next barrier
//! before the others have departed.

use crate::place::SitePointer;

#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub item: u64,
    pub barrier: u64,
    pub site: SitePointer,
}

/// A barrier that only part of the group has reached.
pub(crate) struct DivergentBarrier {
    /// Of the first work-item that waits.
    pub first: Arrival,
    /// The first that does not wait with it.
    pub absent: u64,
    /// Where that one waits, unless it has ended.
    pub elsewhere: Option<SitePointer>,
}

#[derive(Default)]
pub(crate) struct Barriers {
    waiting: Vec<Arrival>,
    /// Those that have yet to depart from the last barrier.
    lingering: usize,
}

impl Barriers {
    pub fn are_empty(&self) -> bool {
        self.waiting.is_empty() && self.lingering == 0
    }

    pub fn arrivals(&self) -> &[Arrival] {
        &self.waiting
    }

    pub fn arrive(&mut self, arrival: Arrival) {
        self.waiting.push(arrival);
    }

    /// `items` lists the group in ascending order.
    pub fn depart<I: Iterator<Item = u64>>(
        &mut self,
        items: impl FnOnce() -> I,
    ) -> Option<DivergentBarrier> {
        if self.lingering > 0 {
            self.lingering -= 1;
            return None;
        }
        let others = self.waiting.len().saturating_sub(1);
        let split = self.finish(items);
        self.lingering = others;
        split
    }

    /// Judges those that wait, and forgets them.
    pub fn finish<I: Iterator<Item = u64>>(
        &mut self,
        items: impl FnOnce() -> I,
    ) -> Option<DivergentBarrier> {
        self.lingering = 0;
        self.waiting.sort_unstable_by_key(|arrival| arrival.item);
        let mut waiting = self.waiting.drain(..).peekable();
        let first = *waiting.peek()?;
        items().find_map(|item| match waiting.next_if(|arrival| arrival.item == item) {
            Some(arrival) if arrival.barrier == first.barrier => None,
            other => {
                Some(DivergentBarrier { first, absent: item, elsewhere: other.map(|it| it.site) })
            }
        })
    }
}
