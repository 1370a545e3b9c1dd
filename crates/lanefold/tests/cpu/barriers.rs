//! Barriers wherever they stand, and what lives across them.

use lanefold::{Arg, Launch};

use crate::{Ir, check, failure, launch, load, table};

fn two_groups() -> Launch {
    Launch::new(&[96]).local(&[48])
}

#[test]
fn a_barrier_in_a_callee_in_a_loop() {
    let source = "
        __attribute__((noinline)) int pass_on(local int *ring, int value) {
            ring[get_local_id(0)] = value;
            barrier(CLK_LOCAL_MEM_FENCE);
            value = ring[(get_local_id(0) + 1) % 48];
            barrier(CLK_LOCAL_MEM_FENCE);
            return value;
        }
        kernel void k(global const int *rounds, global int *out) {
            local int ring[48];
            int value = get_global_id(0);
            for (int i = 0; i < rounds[get_group_id(0)]; i++) value = pass_on(ring, value);
            out[get_global_id(0)] = value;
        }";
    check(source, two_groups(), &[5, 7], &table(96, |i| i / 48 * 48 + (i + 5 + i / 48 * 2) % 48));
}

#[test]
fn an_address_crosses_barriers_though_it_is_listed_before_its_base() {
    let source = Ir(r#"
        target triple = "spir64"
        @row = internal addrspace(3) global [49 x i32] undef
        declare i64 @_Z12get_local_idj(i32)
        declare i64 @_Z13get_global_idj(i32)
        declare void @_Z7barrierj(i32) convergent

        define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out) {
          %id = call i64 @_Z12get_local_idj(i32 0)
          %global = call i64 @_Z13get_global_idj(i32 0)
          %rounds = load i32, ptr addrspace(1) %in
          %result = getelementptr i32, ptr addrspace(1) %out, i64 %global
          %is_last = icmp eq i64 %id, 47
          br i1 %is_last, label %pad, label %first
        second:
          %next = getelementptr i32, ptr addrspace(3) %own, i64 1
          br label %loop
        pad:
          store i32 -1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @row, i64 48)
          br label %first
        first:
          %own = getelementptr i32, ptr addrspace(3) @row, i64 %id
          store i32 0, ptr addrspace(3) %own
          %any = icmp sgt i32 %rounds, 0
          br i1 %any, label %second, label %done
        loop:
          %round = phi i32 [0, %second], [%following, %loop]
          %narrow = trunc i64 %id to i32
          %value = add i32 %narrow, %round
          call void @_Z7barrierj(i32 1)
          store i32 %value, ptr addrspace(3) %own
          call void @_Z7barrierj(i32 1)
          %seen = load i32, ptr addrspace(3) %next
          store i32 %seen, ptr addrspace(1) %result
          %following = add i32 %round, 1
          %again = icmp slt i32 %following, %rounds
          br i1 %again, label %loop, label %done
        done:
          ret void
        }"#);
    check(source, two_groups(), &[20], &table(96, |i| if i % 48 == 47 { -1 } else { i % 48 + 20 }));
}

#[test]
fn work_items_that_have_returned_stay_away() {
    let source = "kernel void k(global const int *in, global int *out) {
        local int seen[48];
        int own = get_local_id(0);
        seen[own] = -1;
        if (own % 3 == 1) return;
        for (int i = 0; i < in[0]; i++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] += 1;
            if (own == 3 * i) return;
        }
    }";
    let rounds = |own: i32| {
        if own % 3 == 1 {
            0
        } else if own % 3 == 0 {
            (own / 3 + 1).min(4)
        } else {
            4
        }
    };
    check(source, two_groups(), &[4], &table(96, |i| rounds(i % 48)));
}

#[test]
fn values_swapped_in_a_loop_keep_apart() {
    let source = "kernel void k(global const int *in, global int2 *out) {
        int a = in[get_global_id(0)], b = -a;
        for (int i = 0; i < in[3]; i++) { int old = a; a = b + 1; barrier(CLK_LOCAL_MEM_FENCE); b = old; }
        out[get_global_id(0)] = (int2)(a, b);
    }";
    check(source, two_groups(), &table(96, |i| i), &table(96, |i| [2 - i, i + 1]));
}

#[test]
fn restrict_does_not_hide_what_others_write() {
    let source = "kernel void k(global const int *restrict in, global int *restrict out) {
        int own = get_local_id(0);
        if (own == 0) out[0] = 0;
        barrier(CLK_GLOBAL_MEM_FENCE);
        int before = out[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (own == 47) out[0] = in[0];
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (own > 0 && own < 47) out[own] = out[0] - before;
    }";
    check(source, Launch::new(&[48]).local(&[48]), &[9], &[9; 47]);
}

#[test]
fn local_memory_can_change_its_type() {
    let source = "kernel void k(global const float *in, global int *out) {
        local float words[48];
        words[get_local_id(0)] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = ((local int *)words)[47 - get_local_id(0)];
    }";
    let expected = table(96, |i| ((i / 48 * 48 + 47 - i % 48) as f32).to_bits());
    check(source, two_groups(), &table(96, |i| i as f32), &expected);
}

#[test]
fn local_arguments_and_variables_do_not_overlap() {
    let executable = load(
        "kernel void k(local char *a, local long *b, global long *out) {
            local int c[48];
            int own = get_local_id(0);
            a[own] = own; b[own] = 100 * own; c[own] = 10000 * own;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = a[47 - own] + b[47 - own] + c[47 - own];
        }",
    );
    let mut out = [0i64; 96];
    launch(
        &executable,
        &two_groups(),
        &mut [Arg::local(48), Arg::local(8 * 48), Arg::buffer_mut(&mut out)],
    )
    .unwrap();
    assert_eq!(out[..], table(96, |i| 10101 * i64::from(47 - i % 48)));
}

#[test]
fn different_barriers_are_an_error() {
    let message = failure(
        "kernel void k(global int *out) {
            if (get_local_id(0) < 9) { out[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[1] = 2; }
            else { atomic_inc(out + 2); barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(out + 3); }
        }",
    );
    assert_eq!(
        message,
        "error: in kernel 'k', a work-item of group 0 waited at a different barrier than others"
    );
}

#[test]
fn pointers_and_indices_that_advance_around_a_barrier() {
    let source = "kernel void k(global const int *in, global int *out) {
        global const int *at = in + get_global_id(0);
        int sum = 0, index = 3 * get_global_id(0);
        for (int i = 0; i < in[4]; i++, at += in[2] + i, index += in[5]) {
            barrier(CLK_LOCAL_MEM_FENCE);
            sum += *at + index;
        }
        out[get_global_id(0)] = sum + *at;
    }";
    // The pointer is 0, 3, 7, 12 and at last 18 elements on, and the index 0, 5, 10 and 15.
    check(source, two_groups(), &table(120, |i| i), &table(96, |i| 17 * i + 70));
}

#[test]
fn a_return_that_shares_its_tail_with_the_others() {
    let source = "kernel void k(global const int *in, global int *out) {
        local int seen[48];
        int own = get_local_id(0);
        global int *mine = out + get_global_id(0);
        seen[own] = own;
        if (own >= in[0]) { *mine = -1; return; }
        barrier(CLK_LOCAL_MEM_FENCE);
        *mine = seen[(own + 1) % 5];
    }";
    check(
        source,
        two_groups(),
        &[5],
        &table(96, |i| if i % 48 < 5 { (i % 48 + 1) % 5 } else { -1 }),
    );
}

#[test]
fn a_kernel_that_is_compiled_in_stages_keeps_its_values_arrays_and_early_returns() {
    let step =
        |n: i32| format!("v = v * 3 + a[(v + {n}) & 3]; if (v & 64) a[v & 3] = in[id] + {n};");
    let source = format!(
        "kernel void k(global const int *in, global uint *out) {{
            uint id = get_global_id(0), v = id, a[4] = {{1, 2, 3, 4}};
            if (id % 5 == 0) return;
            {}
            out[id] = v;
        }}",
        (0..300).map(step).collect::<String>()
    );
    let input = table(32, |at| at * at);
    let result = |id: i32| {
        let (mut v, mut a) = (id as u32, [1, 2, 3, 4]);
        for n in 0..300 {
            v = v.wrapping_mul(3).wrapping_add(a[(v.wrapping_add(n) & 3) as usize]);
            if v & 64 != 0 {
                a[(v & 3) as usize] = input[id as usize] as u32 + n;
            }
        }
        if id % 5 == 0 { 0 } else { v }
    };
    let mut output = vec![0u32; 32];
    let mut args = [lanefold::Arg::buffer(&input), lanefold::Arg::buffer_mut(&mut output)];
    crate::launch(&crate::load(&source), &Launch::new(&[32]).local(&[32]), &mut args)
        .expect("it runs");
    assert_eq!(output, table(32, result));
}

#[test]
fn a_long_kernel_may_hold_a_lock_or_skip_a_barrier() {
    let step = |n| format!("v = v * 3 + (v >> 5) + {n};");
    let (work, expected): (String, _) = (
        (0..1300).map(step).collect(),
        (0..1300).fold(0u32, |v, n| v.wrapping_mul(3).wrapping_add(v >> 5).wrapping_add(n)),
    );
    for (before, after) in [
        ("while (atomic_cmpxchg(out + 1, 0, 1));", "atomic_xchg(out + 1, 0);"),
        ("if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE);", ""),
    ] {
        let source = format!(
            "kernel void k(global uint *out) {{ {before} uint v = out[2]; {work} out[0] = v; {after} }}"
        );
        let (mut output, range) = ([0u32; 3], Launch::new(&[4]).local(&[4]).width(1));
        crate::launch(&crate::load(&source), &range, &mut [lanefold::Arg::buffer_mut(&mut output)])
            .expect("it runs");
        assert_eq!(output, [expected, 0, 0]);
    }
}
