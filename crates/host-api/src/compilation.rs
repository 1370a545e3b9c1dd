//! How this build of a library compiles kernels: its disk cache, and whether it tunes.

use findshlibs::{Avma, IterationControl, SharedLibrary, TargetSharedLibrary};
use lanefold_compiler::{Cache, cpu};
use lanefold_jit::Jit;
use lanefold_threads::fork::Lazy;

const TUNING_VARIABLE: &str = "LANEFOLD_TUNE";

/// There is none if the user has turned it off, or there is no place for it.
pub static CACHE: Lazy<Option<Cache>> =
    Lazy::new(|| Cache::open((build_id()?, cpu::describe_host().ok()?)));

/// What compiles a program's kernels when they are launched.
pub fn jit(program: cpu::CpuProgram) -> Jit {
    let is_wanted = std::env::var_os(TUNING_VARIABLE).is_none_or(|value| value != "0");
    // A first launch must not wait for the tuner's turn to end.
    Jit::of(program, CACHE.clone()).tuned(is_wanted && !lanefold_llvm::compilations_take_turns())
}

/// The linker's hash of the library, which covers LLVM and the built-in library too.
fn build_id() -> Option<Vec<u8>> {
    let (within, mut id) = (Avma(build_id as fn() -> _ as usize), None);
    TargetSharedLibrary::each(|library| {
        let start = library.actual_load_addr().0;
        if !(start..start + library.len()).contains(&within.0) {
            return IterationControl::Continue;
        }
        id = library.id().map(|id| id.as_bytes().to_vec());
        IterationControl::Break
    });
    id
}
