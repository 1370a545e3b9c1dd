//! `malloc`, `new`, and private arrays of a run-time size.

use lanefold::{Arg, Emit, Executable, Launch, Program};

use crate::{sanitized, table};

const SOURCE: &str = include_str!("heap_and_stack.cu");

/// What a kernel makes of the numbers from 0 to 15.
fn run(executable: &Executable, kernel: &str) -> Result<Vec<i32>, String> {
    let (range, mut out) = (Launch::new(&[16]).local(&[8]), table(16, |i| i));
    // SAFETY: the kernels stay within their memory, or are stopped by the sanitizer.
    let outcome = unsafe { executable.launch(kernel, &range, &mut [Arg::buffer_mut(&mut out)]) };
    outcome.map(|_| out).map_err(|error| error.to_string())
}

#[test]
fn kernels_take_memory_while_they_run() {
    let executable = Program::new().source("k.cu", SOURCE).load().unwrap();
    let module = sanitized::load("k.hip", SOURCE);
    for sanitizes in [false, true] {
        let run = |kernel| {
            if !sanitizes {
                return run(&executable, kernel);
            }
            let mut out = table(16, |i| i);
            sanitized::launch(&module, kernel, [&[16], &[8]], &mut [&mut out]).map(|()| out)
        };
        assert_eq!(run("every_new"), Ok(table(16, |i| 1200 + [0, 1, 4, 11][i as usize % 4])));
        run("fill").unwrap();
        assert_eq!(run("drain"), Ok(table(16, |i| 15 - i)));
        assert_eq!(run("arrays"), Ok(table(16, |i| 1081 + 2 * i)));
        assert_eq!(run("spaces"), Ok(table(16, |i| 1 << (i % 4))));
        for (kernel, wanted) in [
            ("free_twice", "group 0 freed memory that is free already"),
            ("vast_array", "group 0 needed more than 262144 bytes for private arrays"),
            ("overrun", "writes 4 bytes at offset 32 of a block of the heap, which has 32 bytes"),
        ] {
            if sanitizes || kernel != "overrun" {
                let message = run(kernel).unwrap_err();
                assert!(message.contains(wanted), "{message}");
            }
        }
    }
}

#[test]
fn so_do_those_that_were_lowered_for_a_gpu() {
    let through = |target| {
        let ir = Program::new().source("k.cu", SOURCE).build(target, Emit::Ir).unwrap().bytes;
        Program::new().source("k.ll", ir).load().unwrap()
    };
    let executable = through("sm_90");
    run(&executable, "fill").unwrap();
    assert_eq!(run(&executable, "drain"), Ok(table(16, |i| 15 - i)));
    assert_eq!(run(&executable, "arrays"), Ok(table(16, |i| 1081 + 2 * i)));

    // AMD's GPUs have no heap, and their constants are in global memory.
    let executable = through("gfx90a");
    assert_eq!(run(&executable, "arrays"), Ok(table(16, |i| 1081 + 2 * i)));
    assert_eq!(run(&executable, "spaces"), Ok(table(16, |i| 1 << (i % 4 % 3))));
}

#[test]
fn a_program_may_replace_new_and_delete() {
    // The forms for arrays and with a size must lead to these, even to one that is inline.
    let source = "__device__ long pool[16][4];
        __device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }
        __device__ void *operator new(size_t) { return pool[id()]; }
        __device__ inline void operator delete(void *start) noexcept { *(long *)start += 100; }
        __device__ void *operator new(size_t, void *place) { return place; }
        __global__ void k(int *out) {
            long *volatile one = new long(out[id()]);
            delete one;
            long *volatile many = new long[2];
            new (many + 1) long(1000);
            delete[] many;
            out[id()] = pool[id()][0] + pool[id()][1];
        }";
    let program = Program::new().source("k.cu", source);
    let lowered = Program::new().source("k.ll", program.build("gfx90a", Emit::Ir).unwrap().bytes);
    for program in [program, lowered] {
        assert_eq!(run(&program.load().unwrap(), "k"), Ok(table(16, |i| 1200 + i)));
    }
}
