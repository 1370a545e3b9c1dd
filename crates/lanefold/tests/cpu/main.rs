//! Kernels give the right results on the CPU, at every width.

#![allow(unsafe_code, reason = "launching is unsafe")]

mod barriers;
mod builtins;
mod cliffs;
mod collectives;
mod dialects;
mod enqueue;
mod from_spirv;
mod generic;
mod heap_and_stack;
mod hip;
mod images;
mod intel_sub_groups;
mod launches;
mod maths;
mod memory;
mod merging;
mod nvidia;
mod ragged;
mod real_atomics;
mod sanitized;
mod specialising;
mod sub_groups;
mod vectorise;
mod waiting;

use std::fmt::Debug;

use bytemuck::Pod;
use lanefold::{Arg, Error, Executable, Launch, Program, Report};

const WIDTHS: [Option<usize>; 4] = [None, Some(1), Some(4), Some(32)];

/// A text in OpenCL C, unless it is marked as [`Ir`].
trait Source {
    fn file(&self) -> (&str, &[u8]);

    fn program(&self) -> Program {
        let (name, bytes) = self.file();
        Program::new().source(name, bytes)
    }
}

struct Ir<T>(T);

impl<T: AsRef<str> + ?Sized> Source for &T {
    fn file(&self) -> (&str, &[u8]) {
        ("test", T::as_ref(self).as_bytes())
    }
}

impl<T: AsRef<[u8]>> Source for Ir<T> {
    fn file(&self) -> (&str, &[u8]) {
        ("test.ll", self.0.as_ref())
    }
}

fn load(source: impl Source) -> Executable {
    let program = source.program().options(["-cl-std=CL3.0"]);
    program.and_then(|program| program.load()).expect("the source compiles")
}

/// Launches the kernel `k`.
fn launch(executable: &Executable, launch: &Launch, args: &mut [Arg]) -> Result<Report, Error> {
    // SAFETY: the kernels of these tests stay within their buffers.
    unsafe { executable.launch("k", launch, args) }
}

/// Checks a kernel `k(const I *in, O *out)` at each width. `out` starts as zeros.
#[track_caller]
fn check<I: Pod, O: Pod + PartialEq + Debug>(
    source: impl Source,
    range: Launch,
    input: &[I],
    expected: &[O],
) {
    let executable = load(source);
    for width in WIDTHS {
        let mut output = vec![O::zeroed(); expected.len()];
        let range = width.into_iter().fold(range.clone(), Launch::width);
        launch(&executable, &range, &mut [Arg::buffer(input), Arg::buffer_mut(&mut output)])
            .expect("it runs");
        assert_eq!(output, expected, "at width {width:?}");
    }
}

/// The error of a kernel `k(int *out)` over one group of 64.
fn failure(source: impl Source) -> String {
    let outcome = launch(
        &load(source),
        &Launch::new(&[64]).local(&[64]),
        &mut [Arg::buffer_mut(&mut [0; 64])],
    );
    outcome.expect_err("the launch fails").to_string()
}

fn table<T>(length: i32, element: impl FnMut(i32) -> T) -> Vec<T> {
    (0..length).map(element).collect()
}
