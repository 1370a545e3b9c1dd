//! What the kernels of one launch print. All of it is in one place from the moment that it is printed,
//! so whatever ends the launch can show it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use lanefold_abi::limits::PRINTED_BYTES;
use lanefold_threads::memory;

/// How many milliseconds a signal handler waits for the lock, whose holder may have faulted too.
const PATIENCE: u32 = 1000;

#[derive(Default)]
pub(crate) struct Transcript(Mutex<Texts>);

/// Whose text it is. Texts are shown in this order, whichever thread was first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Author {
    /// How many kernels of the launch started before its own.
    pub turn: u64,
    pub group: usize,
}

#[derive(Default)]
struct Texts {
    by_author: BTreeMap<Author, Vec<u8>>,
    bytes: u64,
    /// The first that met a fault. Whether later ones ran depends on timing, so they are left out.
    last: Option<Author>,
    /// Whether memory has run out for a text.
    has_gap: bool,
}

impl Transcript {
    /// Adds what `print` writes and returns its result, unless the limit has been reached.
    pub fn add<T>(&self, author: Author, print: impl FnOnce(&mut Vec<u8>) -> T) -> Option<T> {
        if self.lock().bytes >= PRINTED_BYTES {
            return None;
        }
        // A wild string makes this fault, so the lock is not held.
        let mut text = Vec::new();
        let result = print(&mut text);
        let mut texts = Some(self.lock()).filter(|texts| texts.bytes < PRINTED_BYTES)?;
        texts.bytes += text.len() as u64;
        if texts.bytes >= PRINTED_BYTES {
            text.extend(
                format!("\n[printf has reached its limit of {PRINTED_BYTES} bytes]\n").bytes(),
            );
        }
        texts.has_gap = texts.has_gap
            || memory::is_short()
            || !append(texts.by_author.entry(author).or_default(), text);
        (!texts.has_gap).then_some(result)
    }

    /// Takes note that a group has met a fault.
    pub fn end_with(&self, author: Author) {
        let last = &mut self.lock().last;
        *last = Some(last.map_or(author, |last| last.min(author)));
    }

    /// Also says whether there has been memory for all of it.
    pub fn into_text(self) -> (Vec<u8>, bool) {
        let Texts { by_author, last, has_gap, .. } = std::mem::take(&mut *self.lock());
        let mut kept = by_author.into_iter().filter(|(it, _)| last.is_none_or(|last| *it <= last));
        let mut all = Vec::new();
        let is_whole = kept.all(|(_, text)| append(&mut all, text));
        (all, is_whole && !has_gap)
    }

    /// Shows the texts so far without allocating, as a signal handler must.
    pub fn salvage(&self, show: impl FnMut(&[u8])) {
        let try_lock =
            |_| self.0.try_lock().inspect_err(|_| thread::sleep(Duration::from_millis(1))).ok();
        if let Some(texts) = (0..PATIENCE).find_map(try_lock) {
            texts.by_author.values().map(Vec::as_slice).for_each(show);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Texts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Says whether there was memory for it.
fn append(all: &mut Vec<u8>, text: Vec<u8>) -> bool {
    if all.is_empty() {
        *all = text;
        return true;
    }
    all.try_reserve(text.len()).map(|()| all.extend(text)).is_ok()
}
