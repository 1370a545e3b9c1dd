//! The constants of generated code that say where a work-item is.

use std::ffi::{CStr, c_char};

use lanefold_abi::group::Site;

/// Null, or a site in code that stays loaded for as long as this is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SitePointer(pub *const Site);

impl SitePointer {
    /// As `file:line:column`, followed by the calls that led there.
    pub fn locations(self) -> Vec<String> {
        let spell = |&Site { file, line, column, .. }| {
            // SAFETY: a site's file is a C string.
            let file = unsafe { text(file) }.unwrap_or_default();
            if column > 0 { format!("{file}:{line}:{column}") } else { format!("{file}:{line}") }
        };
        // SAFETY: the site is null or valid, and so are its callers.
        unsafe {
            std::iter::successors(self.0.as_ref(), |it| it.caller.as_ref()).map(spell).collect()
        }
    }
}

/// # Safety
/// It must be null or a C string.
pub(crate) unsafe fn text(string: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
}
