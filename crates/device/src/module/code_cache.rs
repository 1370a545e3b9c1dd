//! The work-group functions of one module, and where they come from.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use lanefold_abi::group::GroupFunction;
use lanefold_abi::{Lds, Preference, Signature, Variant};
use lanefold_threads::fork;
use lanefold_threads::sync::Mutex;
use rustc_hash::FxHashMap;

use super::tuning::Tuner;
use crate::Error;
use crate::workers::Pace;

/// A source of machine code for the kernels of one program.
pub trait CodeGenerator: Send + Sync {
    /// The host's kernels, and then those that only the device launches.
    fn kernels(&self) -> &[Signature];

    /// The position of the kernel that constructs the program-scope variables, if any need that.
    fn constructors(&self) -> Option<usize>;

    /// Whether the kernels call the sanitizer.
    fn is_sanitized(&self) -> bool;

    /// Puts a variant of the kernel at a position into memory, linked with the
    /// [run time](crate::runtime_symbols). None that it has made is asked for again.
    fn generate(&self, kernel: usize, variant: &Variant) -> Result<Code, Error>;

    /// Puts the program's variables into memory, and finds one.
    fn variable(&self, _name: &str) -> Result<Option<Variable>, Error> {
        Ok(None)
    }

    /// Learns whether one of a variant's [alternatives](Code::alternatives) has beaten the best plan before it.
    fn note_trial(&self, _kernel: usize, _: &Variant, _: Preference, _has_won: bool) {}

    /// The kernels that the host can launch.
    fn host_kernels(&self) -> &[Signature] {
        &self.kernels()[..self.kernels().partition_point(|kernel| !kernel.is_block)]
    }
}

/// A program-scope variable that kernels or the host may write.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// It stays there for as long as its module lives.
    pub address: *mut u8,
    /// Its size.
    pub bytes: u64,
}

/// A variant that has been generated.
pub struct Code {
    /// Its function.
    pub entry: EntryPoint,
    /// The plans that are worth trying in its place. They give the same results.
    pub alternatives: Vec<Preference>,
    /// About how long it takes to generate one.
    pub compile_time: Duration,
}

/// A work-group function, and what its caller must know.
#[derive(Clone, Copy)]
pub struct EntryPoint {
    /// It can be called for as long as its [`CodeGenerator`] lives.
    pub function: GroupFunction,
    /// The bytes of frame that it uses, not counting local arguments or margins.
    pub frame_bytes: u64,
    /// The most work-items that it runs at the same time.
    pub width: u32,
    /// Its LDS, if it was made for an AMD GPU.
    pub lds: Option<Lds>,
}

/// By the kernel's position in the program.
#[derive(Default)]
pub(super) struct CodeCache(Mutex<FxHashMap<(usize, Variant), Arc<Slot>>>);

/// Each has its own lock, so that compiling one holds up no launch of another. A failure is not kept,
/// since it may be for lack of memory.
#[derive(Default)]
struct Slot {
    code: OnceLock<Arc<LoadedVariant>>,
    compiling: Mutex<()>,
}

/// The code for a variant of a kernel, and what its launches have shown.
pub(crate) struct LoadedVariant {
    pub entry: EntryPoint,
    pub pace: Pace,
    pub tuner: Option<Tuner>,
}

impl CodeCache {
    pub fn get(
        &self,
        generator: &Arc<dyn CodeGenerator>,
        kernel: usize,
        variant: Variant,
    ) -> Result<Arc<LoadedVariant>, Error> {
        let (key, mut slots) = ((kernel, variant), self.0.lock());
        if let Some(code) = slots.get(&key).and_then(|slot| slot.code.get()) {
            return Ok(code.clone());
        }
        let slot = slots.entry(key.clone()).or_default().clone();
        drop(slots);
        fork::postpone(|| {
            let _alone = slot.compiling.lock();
            if let Some(code) = slot.code.get() {
                return Ok(code.clone());
            }
            let code = generator.generate(kernel, &key.1)?;
            let (entry, tuner) = (code.entry, Tuner::new(generator, kernel, key.1, code));
            let code = LoadedVariant { entry, pace: Pace::default(), tuner };
            Ok(slot.code.get_or_init(|| code.into()).clone())
        })
    }
}
