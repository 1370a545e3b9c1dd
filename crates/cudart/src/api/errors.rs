//! The last error, and the words for each code.

use std::ffi::CStr;

use super::prelude::*;
use crate::error::{self, Wording};

#[entry(GetLastError)]
fn get_last_error() -> i32 {
    error::code_of(error::take_last())
}

#[entry(PeekAtLastError)]
fn peek_at_last_error() -> i32 {
    error::code_of(error::peek_at_last())
}

#[entry(GetErrorName)]
fn get_error_name(code: i32, dialect: Dialect) -> &'static CStr {
    if dialect == Dialect::Hip { wording(code).hip_name } else { wording(code).cuda_name }
}

#[entry(GetErrorString)]
fn get_error_string(code: i32) -> &'static CStr {
    wording(code).meaning
}

fn wording(code: i32) -> Wording {
    const UNRECOGNIZED: &CStr = c"unrecognized error code";
    match Error::of_code(code) {
        Some(error) => error.wording(),
        None if code == 0 => {
            Wording { cuda_name: c"cudaSuccess", hip_name: c"hipSuccess", meaning: c"no error" }
        }
        None => Wording { cuda_name: UNRECOGNIZED, hip_name: UNRECOGNIZED, meaning: UNRECOGNIZED },
    }
}
