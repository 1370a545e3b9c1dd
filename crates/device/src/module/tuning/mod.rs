//! Tries a kernel's other plans on its real launches, and keeps the fastest.
//!
//! The plans are tried one after another. Each is compiled in the background, once launches have taken so long that
//! this costs little beside them, and then challenges the best so far in a [trial].

#[cfg(test)]
mod tests;
mod trial;

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use lanefold_abi::{Grid, Preference, Variant};
use lanefold_threads::fork;
use rustc_hash::FxBuildHasher;

use super::{Code, CodeGenerator, EntryPoint};
use crate::arguments::Argument;
pub(crate) use trial::Likeness;
use trial::{Side, Trial};

/// Before each plan is compiled, launches take this many times as long as compiling does.
const RUNNING_PER_COMPILING: u32 = 16;

/// That of one variant of a kernel.
pub(crate) struct Tuner {
    subject: Arc<Subject>,
    /// The most that any plan so far needs. Local arguments are placed beyond.
    frame_bytes: AtomicU64,
    /// A launch never waits for it, so it does no harm if a fork leaves it locked.
    state: Mutex<State>,
}

/// What background threads need.
struct Subject {
    generator: Arc<dyn CodeGenerator>,
    kernel: usize,
    variant: Variant,
}

struct State {
    best: EntryPoint,
    /// The last is the one that the stage is about.
    untried: Vec<Preference>,
    compile_time: Duration,
    stage: Stage,
}

enum Stage {
    /// Launches have taken this long on all cores together.
    Waiting(Duration),
    /// The result is `None` after a failure.
    Compiling(Arc<OnceLock<Option<EntryPoint>>>),
    Trying(EntryPoint, Trial),
}

impl Likeness {
    pub fn of(grid: &Grid, arguments: &[Argument]) -> Likeness {
        let add = |hash: u64, argument: &Argument| match argument {
            Argument::Value(bytes) => FxBuildHasher.hash_one((hash, bytes)),
            _ => hash,
        };
        let scalars = arguments.iter().fold(FxBuildHasher.hash_one(grid.offset), add);
        Likeness { range: FxBuildHasher.hash_one((grid.global, grid.local)), scalars }
    }
}

impl Tuner {
    /// There is none for code without alternatives.
    pub fn new(
        generator: &Arc<dyn CodeGenerator>,
        kernel: usize,
        variant: Variant,
        code: Code,
    ) -> Option<Tuner> {
        let Code { entry: best, alternatives, compile_time } = code;
        let untried = Vec::from_iter(alternatives.into_iter().rev());
        (!untried.is_empty()).then(|| Tuner {
            subject: Arc::new(Subject { generator: generator.clone(), kernel, variant }),
            frame_bytes: best.frame_bytes.into(),
            state: State { best, untried, compile_time, stage: Stage::Waiting(Duration::ZERO) }
                .into(),
        })
    }

    /// What a launch must leave for the frame if it is to take part.
    pub fn frame_bytes(&self) -> u64 {
        self.frame_bytes.load(Relaxed)
    }

    /// The code for a launch that has left this much for the frame, unless it is to use the first.
    pub fn choose(&self, launch: Likeness, frame_bytes: u64) -> Option<EntryPoint> {
        let state = self.state.try_lock().ok()?;
        let entry = match &state.stage {
            Stage::Trying(entry, trial) if trial.side_for(launch) == Side::Challenger => *entry,
            _ => state.best,
        };
        [entry, state.best].into_iter().find(|it| it.frame_bytes <= frame_bytes)
    }

    /// Notes a launch that has ended well with the chosen code.
    pub fn record(&self, launch: Likeness, chosen: EntryPoint, time: Duration, threads: usize) {
        let Ok(mut state) = self.state.try_lock() else { return };
        let State { best, untried, compile_time, stage } = &mut *state;
        let Some(&preference) = untried.last() else { return };
        let is_chosen = |entry: &EntryPoint| std::ptr::fn_addr_eq(entry.function, chosen.function);
        match stage {
            Stage::Waiting(used) => {
                *used += time * threads as u32;
                if *used > *compile_time * RUNNING_PER_COMPILING {
                    *stage = self.start_compiling(preference);
                }
                return;
            }
            Stage::Compiling(result) => match result.get().copied() {
                None => return,
                Some(None) => {}
                Some(Some(entry)) => {
                    self.frame_bytes.fetch_max(entry.frame_bytes, Relaxed);
                    *stage = Stage::Trying(entry, Trial::default());
                    return;
                }
            },
            Stage::Trying(challenger, trial) => {
                let sides = [(&*best, Side::Incumbent), (&*challenger, Side::Challenger)];
                let side = sides.into_iter().find(|it| is_chosen(it.0)).map(|it| it.1);
                let Some(winner) = side.and_then(|side| trial.record(launch, side, time)) else {
                    return;
                };
                let has_won = winner == Side::Challenger;
                if has_won {
                    *best = *challenger;
                }
                self.in_background(move |Subject { generator, kernel, variant }| {
                    generator.note_trial(*kernel, variant, preference, has_won);
                });
            }
        }
        untried.pop();
        *stage = Stage::Waiting(Duration::ZERO);
    }

    fn start_compiling(&self, preference: Preference) -> Stage {
        let result = Arc::new(OnceLock::new());
        let stage = Stage::Compiling(result.clone());
        let is_started = self.in_background(move |Subject { generator, kernel, variant }| {
            let code = generator.generate(*kernel, &Variant { preference, ..variant.clone() });
            _ = result.set(code.ok().map(|code| code.entry));
        });
        if is_started { stage } else { Stage::Waiting(Duration::ZERO) }
    }

    /// Says whether a thread has started. That keeps the generator alive, and forks wait for its work.
    fn in_background(&self, work: impl FnOnce(&Subject) + Send + 'static) -> bool {
        let subject = self.subject.clone();
        let task = move || fork::postpone(|| work(&subject));
        lanefold_threads::spawn("lanefold-tune".into(), task).is_some()
    }
}
