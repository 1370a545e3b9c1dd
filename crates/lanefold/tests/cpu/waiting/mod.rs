//! Work-items that wait for one another between barriers, on the CPU and as each GPU is asked to.

mod lockstep;

use lanefold::{Arg, Emit, Executable, Launch, Program};

use crate::{check, failure, launch, load, sanitized, table};

/// Whole warps in one row, and a block whose last warp is short and whose rows are not warps.
const BLOCKS: [&[usize]; 2] = [&[128], &[20, 4]];

fn through(program: &Program, target: &str) -> Executable {
    let ir = program.build(target, Emit::Ir).unwrap_or_else(|error| panic!("{error}")).bytes;
    Program::new().source("test.ll", ir).load().expect("it loads")
}

/// Runs each kernel `(int *wrong, int *zeros)` in three blocks.
#[track_caller]
fn expect_no_wrong_thread(executable: &Executable, block: &[usize]) {
    for kernel in executable.kernels() {
        let (mut wrong, mut zeros, mut global) = ([0], [0; 256], block.to_vec());
        global[0] *= 3;
        let args = &mut [Arg::buffer_mut(&mut wrong), Arg::buffer_mut(&mut zeros)];
        // SAFETY: the kernels stay within their buffers.
        let outcome =
            unsafe { executable.launch(kernel, &Launch::new(&global).local(block), args) };
        assert!(outcome.is_ok() && wrong == [0], "{kernel} in {block:?}: {wrong:?}, {outcome:?}");
    }
}

/// Checks a source as CUDA and as HIP, and returns the first.
fn expect_right_on_the_cpu(source: &str) -> Program {
    let programs = ["test.cu", "test.hip"].map(|name| Program::new().source(name, source));
    for (program, block) in programs.iter().zip(BLOCKS) {
        expect_no_wrong_thread(&program.load().expect("it loads"), block);
    }
    programs[0].clone()
}

#[test]
fn sync_functions_meet_from_anywhere() {
    let cuda = expect_right_on_the_cpu(include_str!("meetings.cu"));
    expect_no_wrong_thread(&through(&cuda, "sm_90"), BLOCKS[1]);
    let module = sanitized::load("test.cu", include_str!("meetings.cu"));
    for kernel in module.kernels().iter().map(|kernel| &kernel.name) {
        let (mut wrong, range): (_, [&[u64]; 2]) = ([0], [&[60, 4], &[20, 4]]);
        let outcome = sanitized::launch(&module, kernel, range, &mut [&mut wrong, &mut [0; 256]]);
        assert_eq!((outcome, wrong), (Ok(()), [0]), "{kernel}");
    }
}

#[test]
fn threads_spin_for_others_of_their_warp_or_block() {
    expect_right_on_the_cpu(include_str!("locks.cu"));
}

#[test]
fn volatile_accesses_keep_a_warp_in_lockstep() {
    let cuda = expect_right_on_the_cpu(include_str!("volatile.cu"));
    expect_no_wrong_thread(&through(&cuda, "sm_90"), BLOCKS[1]);
}

#[test]
fn plain_shared_memory_does_too() {
    for name in ["test.cu", "test.hip"] {
        let executable = Program::new().source(name, include_str!("exchanges.cu")).load().unwrap();
        for block in [&[128][..], &[16, 8], &[12], &[50]] {
            expect_no_wrong_thread(&executable, block);
        }
    }
}

#[test]
fn a_barrier_of_hip_or_cuda_only_counts_arrivals() {
    expect_right_on_the_cpu(include_str!("barriers.cu"));
    let module = sanitized::load("test.cu", include_str!("barriers.cu"));
    for kernel in module.kernels().iter().map(|kernel| &kernel.name) {
        let outcome =
            sanitized::launch(&module, kernel, [&[128], &[128]], &mut [&mut [0], &mut [0; 2]]);
        assert!(outcome.is_err_and(|report| report.contains("barrier")), "{kernel}");
    }
}

#[test]
fn barriers_behind_a_branch_on_data_stay_apart() {
    let source = "__global__ void k(int *p) {
        if (p[threadIdx.x]) { p[64] = 1; __syncthreads(); p[65] = 1; } else { __syncthreads(); p[66] = p[64]; }
    }";
    let (executable, mut cells) =
        (Program::new().source("test.cu", source).load().unwrap(), [0; 67]);
    let run = |cells: &mut [i32]| {
        launch(&executable, &Launch::new(&[64]).local(&[64]), &mut [Arg::buffer_mut(cells)])
    };
    run(&mut cells).unwrap();
    cells[40] = 1;
    assert!(run(&mut cells).unwrap_err().to_string().contains("waited at a different barrier"));
}

#[test]
fn a_volatile_sum_under_one_lock_stays_scalar() {
    let source = "__global__ void k(int *p) {
        while (atomicCAS(p + blockIdx.x, 0, 1)) {}
        ((volatile int *)p)[1] += threadIdx.x;
        atomicExch(p + blockIdx.x, 0);
    }";
    let (executable, mut cells) =
        (Program::new().source("test.cu", source).load().unwrap(), [0; 2]);
    let report =
        launch(&executable, &Launch::new(&[64]).local(&[64]), &mut [Arg::buffer_mut(&mut cells)]);
    assert_eq!((report.unwrap().width, cells), (1, [0, 2016]));
}

#[test]
fn functions_without_a_mask_get_one_for_volta() {
    let program = Program::new().source("test.cu", include_str!("maskless.cu"));
    expect_no_wrong_thread(&program.load().unwrap(), BLOCKS[0]);
    for level in ["-O0", "-O3"] {
        let program = program.clone().options([level]).unwrap();
        expect_no_wrong_thread(&through(&program, "sm_90"), BLOCKS[0]);
    }
    let has_active_mask = |program: &Program, target| {
        let ptx = program.build(target, Emit::Object).unwrap().bytes;
        String::from_utf8(ptx).unwrap().contains("activemask")
    };
    let opencl = "kernel void k(global int *p) { if (p[get_local_id(0)]) *p = sub_group_broadcast_first(*p); }";
    let opencl = Program::new().source("test.cl", opencl).options(["-cl-std=CL3.0"]).unwrap();
    assert!(!has_active_mask(&program, "sm_90") && !has_active_mask(&opencl, "sm_70"));
    assert!(has_active_mask(&opencl, "sm_62"));
}

#[test]
fn a_work_item_waits_for_a_later_one() {
    // Nothing tells this kernel's groups apart, but they must stay whole.
    let source = "kernel void k(global const int *unused, volatile global int *out) {
        size_t i = get_global_id(0);
        int own[2] = {i, 1};
        if (i % 512 != 511) while (atomic_or(out + i + 1, 0) == 0) {}
        out[i] = own[unused[0]] + (i % 512 != 511 ? out[i + 1] : 0);
    }";
    check(source, Launch::new(&[1024]).local(&[512]), &[1], &table(1024, |i| 512 - i % 512));
}

#[test]
fn sub_groups_wait_for_one_another_and_then_work_together() {
    let source = "kernel void k(global const int *in, global int *out) {
        local atomic_int total, turn;
        int id = get_sub_group_id(), last = get_num_sub_groups() - 1, before = 0;
        atomic_store(&total, 0), atomic_store(&turn, last);
        // The code after the loop follows two barriers, which tempts the compiler to cut before it.
        for (int i = 0; i < in[0]; i++) barrier(CLK_LOCAL_MEM_FENCE);
        if (sub_group_elect()) {
            while (atomic_load(&turn) != id) {}
            before = atomic_load(&total);
        }
        int sum = sub_group_broadcast(before, 0) + sub_group_scan_inclusive_add(1);
        if (get_sub_group_local_id() == get_sub_group_size() - 1)
            atomic_store(&total, sum), atomic_store(&turn, id - 1);
        out[get_global_id(0)] = sum;
    }";
    let expected = table(80, |i| i % 32 + 1 + [48, 16, 0][i as usize / 32]);
    check(source, Launch::new(&[80]).local(&[80]), &[1], &expected);
}

#[test]
fn more_groups_than_threads_meet_at_a_barrier_of_their_own() {
    let source = "kernel void k(volatile global int *arrived, global int *seen) {
        for (int round = 1; round <= 2; round++) {
            if (get_local_id(0) == 0) {
                atomic_inc(arrived);
                while (*arrived < round * get_num_groups(0)) {}
            }
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
        seen[get_group_id(0)] = *arrived;
    }";
    // With so many groups, a thread claims several at a time.
    let (range, mut seen) = (Launch::new(&[4 * 130]).local(&[4]).threads(1), [0; 130]);
    let mut arrived = [0];
    let args = &mut [Arg::buffer_mut(&mut arrived), Arg::buffer_mut(&mut seen)];
    launch(&load(source), &range, args).unwrap();
    assert_eq!(seen, [260; 130]);
}

#[test]
fn groups_poll_for_later_ones_in_a_loop_with_barriers() {
    let source = "kernel void k(volatile global int *ranks) {
        int own = get_group_id(0), next = 0;
        while (own < 5 && work_group_any((next = ranks[own + 1]) == 0)) {}
        if (get_local_id(0) == 0) ranks[own] = next + 1;
    }";
    let (range, mut ranks) = (Launch::new(&[6 * 40]).local(&[40]).threads(1), [0; 6]);
    launch(&load(source), &range, &mut [Arg::buffer_mut(&mut ranks)]).unwrap();
    assert_eq!(ranks, [6, 5, 4, 3, 2, 1]);
}

#[test]
fn a_recursive_function_that_needs_other_threads_is_refused() {
    for (body, wanted) in [
        ("while (!*p) {}", "test.cu:2:9: error: waiting for another work-item"),
        ("p[n] += p[n + 1];", "test.cu:2:6: error: passing values through volatile memory"),
    ] {
        let source = format!(
            "__device__ void f(volatile int *p, int n) {{ if (n) f(p, n - 1);\n{body} }}
            __global__ void k(int *p) {{ f(p, threadIdx.x); }}"
        );
        let executable = Program::new().source("test.cu", source).load().unwrap();
        let outcome = launch(&executable, &Launch::new(&[2]), &mut [Arg::buffer_mut(&mut [1; 4])]);
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with(wanted), "{message}");
    }
}

#[test]
fn a_trap_ends_those_that_wait_for_its_lock() {
    let message = failure(
        "kernel void k(global int *lock) {
            while (atomic_cmpxchg(lock, 0, 1)) {}
            if (get_global_id(0) == 5) __builtin_trap();
            atomic_xchg(lock, 0);
        }",
    );
    assert!(message.contains("executed a trap"), "{message}");
}
