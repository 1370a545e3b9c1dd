//! The headers and the run-time library of parallel C++, embedded so that the command needs no file
//! beside it. Internal to lanefold: this interface may change in any release.

// The build script compiles this by itself. Here it is linted and tested.
#[cfg(test)]
#[path = "../runtime/launch.rs"]
mod launch;

macro_rules! headers {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../include/", $name)))),*]
    };
}

/// The name that each header is included by, and its text.
pub const HEADERS: &[(&str, &[u8])] = headers![
    "execution",
    "lanefold/algorithms.h",
    "lanefold/fold.h",
    "lanefold/iterators.h",
    "lanefold/kernel.h",
    "lanefold/search.h",
];

/// The static library.
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liblanefold_stdpar.a"));
