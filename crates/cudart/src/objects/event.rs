//! An event, which stands for the place in a stream where it was last recorded.

use std::sync::{Arc, OnceLock};

use lanefold_device::stream::{self, Demand};
use lanefold_threads::sync::Mutex;

use super::Stream;
use super::capture::{self, Place};
use super::timeline::{self, Completion};
use crate::boundary::Object;
use crate::error::{Error, Result, ensure};

pub struct Event {
    is_timed: bool,
    mark: Mutex<Mark>,
}

#[derive(Clone)]
enum Mark {
    Unrecorded,
    /// Its stream was idle, at this time.
    Reached(u64),
    /// With the time, once that has come.
    Pending(Arc<Completion>, Arc<OnceLock<u64>>),
    Captured(Place),
}

impl Object for Event {}

impl Event {
    pub fn new(is_timed: bool) -> Event {
        Event { is_timed, mark: Mark::Unrecorded.into() }
    }

    pub fn record(&self, stream: &Stream) -> Result {
        let mark = if capture::is_capturing(stream)? {
            Mark::Captured(capture::place_of(stream)?)
        } else if stream.is_idle() {
            Mark::Reached(stream::now())
        } else {
            let time = Arc::<OnceLock<u64>>::default();
            let stamp = time.clone();
            let note = move || _ = stamp.set(stream::now());
            Mark::Pending(stream.timeline.submit(None, Demand::default(), note)?, time)
        };
        *self.mark.lock() = mark;
        Ok(())
    }

    /// Has a stream's later work wait for it.
    pub fn hold_up(&self, stream: &Stream) -> Result {
        match self.mark() {
            Mark::Captured(place) => capture::join(stream, &place),
            Mark::Pending(command, _) if !command.is_done() => {
                if capture::is_capturing(stream)? {
                    return Err(capture::spoil(stream, Error::StreamCaptureIsolation));
                }
                stream.timeline.submit(Some(command), Demand::default(), || {}).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn synchronize(&self) -> Result {
        self.with_unfinished(timeline::wait_for)
    }

    pub fn query(&self) -> Result {
        self.with_unfinished(timeline::query)
    }

    /// When it was reached, in nanoseconds.
    pub fn time(&self) -> Result<u64> {
        ensure(self.is_timed, Error::InvalidResourceHandle)?;
        match self.mark() {
            Mark::Unrecorded => Err(Error::InvalidResourceHandle),
            Mark::Reached(time) => Ok(time),
            Mark::Pending(_, time) => time.get().copied().ok_or(Error::NotReady),
            Mark::Captured(_) => Err(Error::CapturedEvent),
        }
    }

    fn with_unfinished(&self, wait: fn(Vec<Arc<Completion>>) -> Result) -> Result {
        match self.mark() {
            Mark::Pending(command, _) => wait(vec![command]),
            Mark::Captured(_) => Err(Error::CapturedEvent),
            Mark::Unrecorded | Mark::Reached(_) => wait(Vec::new()),
        }
    }

    fn mark(&self) -> Mark {
        self.mark.lock().clone()
    }
}
