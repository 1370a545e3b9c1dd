//! The passes as a C library. Only the built `liblanefold_c.so` is for users, and
//! `include/lanefold.h` describes it.

#![allow(unsafe_code, reason = "it exports C names, and reads what their callers point to")]

mod finding;
mod run;

use std::ffi::{CStr, c_char};
use std::ptr;

use lanefold_llvm::{Module, RawModule};

use crate::finding::{Finding, OwnedFinding};
use crate::run::{PassesRun, Status};

/// `LanefoldResult`.
pub struct RunResult {
    status: Status,
    findings: Vec<OwnedFinding>,
}

/// Runs the named passes on a module.
///
/// # Safety
/// Each argument is null, or else a live module that nothing else is using or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanefold_run_passes(
    module: RawModule,
    passes: *const c_char,
    processor: *const c_char,
) -> Box<RunResult> {
    let [passes, processor] = [passes, processor].map(|text| {
        // SAFETY: the caller's promise.
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy())
    });
    let Some(passes) = passes.filter(|_| !module.is_null()) else {
        let cause = "the module and the list of passes must not be null";
        return Box::new(PassesRun::failure(Status::BadArgument, cause).into());
    };
    // SAFETY: the caller's promise.
    Box::new(unsafe { guarded(module, |module| run::run(module, &passes, processor.as_deref())) })
}

/// Makes a result of what `work` does to a module, even if it panics.
///
/// # Safety
/// As for [`Module::borrow`].
unsafe fn guarded(module: RawModule, work: impl FnOnce(&Module) -> PassesRun) -> RunResult {
    // SAFETY: the caller's promise.
    let result = unsafe { Module::borrow(module, |module| work(module).into()) };
    result.unwrap_or_else(|cause| PassesRun::bug(&cause).into())
}

/// How a run ended.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_result_status(result: Option<&RunResult>) -> Status {
    result.map_or(Status::BadArgument, |result| result.status)
}

/// A finding, or null past the last.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_result_finding(
    result: Option<&RunResult>,
    index: usize,
) -> *const Finding {
    let finding = result.and_then(|result| result.findings.get(index));
    finding.map_or(ptr::null(), |finding| &finding.view)
}

/// Frees a result.
#[unsafe(no_mangle)]
pub extern "C" fn lanefold_dispose_result(result: Option<Box<RunResult>>) {
    drop(result);
}

impl From<PassesRun> for RunResult {
    fn from(PassesRun { status, findings }: PassesRun) -> RunResult {
        let findings = findings.into_iter().map(|(pass, finding)| OwnedFinding::of(pass, finding));
        RunResult { status, findings: findings.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_message(result: &RunResult) -> &CStr {
        // SAFETY: the result owns the text.
        unsafe { CStr::from_ptr(result.findings[0].view.message) }
    }

    #[test]
    fn a_panic_becomes_a_status() {
        let module = Module::new("host");
        // SAFETY: the module is live and has no handles.
        let result = unsafe { guarded(module.as_raw(), |_| panic!("index {} is too large", 7)) };
        assert_eq!(result.status, Status::InternalError);
        assert_eq!(first_message(&result), c"internal error in lanefold: index 7 is too large");
    }

    #[test]
    fn null_arguments_are_refused() {
        let module = Module::new("host");
        for (module, passes) in
            [(ptr::null_mut(), c"lower-lds".as_ptr()), (module.as_raw(), ptr::null())]
        {
            // SAFETY: each argument is null or live.
            let result = unsafe { lanefold_run_passes(module, passes, ptr::null()) };
            assert_eq!(result.status, Status::BadArgument);
            assert_eq!(
                first_message(&result),
                c"the module and the list of passes must not be null"
            );
        }
        assert!(lanefold_result_finding(None, 0).is_null());
    }
}
