//! The host program's standard output.

#![allow(unsafe_code, reason = "this is the border to the C library")]

/// Writes through the C library, to stay in order with what the host program prints.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the stream locks itself, and the length is the slice's.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}
