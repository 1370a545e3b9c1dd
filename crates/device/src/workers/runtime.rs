//! The functions that kernels call by name.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::ffi::{CStr, c_char};

use lanefold_abi::group::{Fault, runtime};
use lanefold_abi::show_sizes;

use super::fiber::{self, Pause};
use super::{heap, report, with_worker};

/// Each with its address.
pub fn runtime_symbols() -> Vec<(&'static str, usize)> {
    let functions = [
        (runtime::MALLOC, heap::allocate as *const ()),
        (runtime::FREE, heap::free as *const ()),
        (runtime::FAIL_ASSERTION, fail_assertion as *const ()),
        (runtime::IS_COOPERATIVE, is_cooperative as *const ()),
        (runtime::WAIT_FOR_GRID, wait_for_grid as *const ()),
    ];
    functions.map(|(name, function)| (name, function.expose_provenance())).into()
}

/// The line is in CUDA's form, which scripts look for.
unsafe extern "C" fn fail_assertion(
    condition: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
    x: u32,
    y: u32,
    z: u32,
) {
    // SAFETY: the kernel answers for the strings.
    let text = |start: *const c_char| (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) });
    let [condition, file, function] =
        [condition, file, function].map(|it| text(it).unwrap_or_default().to_string_lossy());
    with_worker(|worker| {
        let block = show_sizes(&worker.group.id);
        worker.failed_assertions.push(format!(
            "{file}:{line}: {function}: block: [{block}], thread: [{x},{y},{z}] Assertion `{condition}` failed."
        ));
    });
}

extern "C" fn is_cooperative() -> i32 {
    (with_worker(|worker| worker.team.work.is_cooperative) == Some(true)).into()
}

extern "C" fn wait_for_grid() {
    if is_cooperative() == 0 {
        report(Fault::NotCooperative);
    }
    // After that fault nothing resumes it.
    fiber::pause(Pause::GridBarrier);
}
