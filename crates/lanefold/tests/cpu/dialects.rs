//! LLVM IR, with each way of asking for a work-item's ids.

use lanefold::Launch;

use crate::{Ir, check, failure, table};

/// Reverses each group of 16 through local memory. `prelude` must define `%own` and `%group`.
fn check_reversal(header: &str, prelude: &str, barrier: &str) {
    let source = format!(
        "{header}
        @tile = internal addrspace(3) global [16 x i32] poison
        define spir_kernel void @k(ptr addrspace(1) readonly %in, ptr addrspace(1) %out) {{
            {prelude}
            %first = mul i32 %group, 16
            %id = add i32 %first, %own
            %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
            %value = load i32, ptr addrspace(1) %from
            %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %own
            store i32 %value, ptr addrspace(3) %mine
            {barrier}
            %other = sub i32 15, %own
            %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %other
            %swapped = load i32, ptr addrspace(3) %theirs
            %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
            store i32 %swapped, ptr addrspace(1) %to
            ret void
        }}"
    );
    check(
        Ir(source),
        Launch::new(&[48]).local(&[16]),
        &table(48, |i| 10 * i),
        &table(48, |i| 10 * (i ^ 15)),
    );
}

#[test]
fn spir_built_ins() {
    check_reversal(
        r#"target triple = "spir64-unknown-unknown"
        declare spir_func i64 @_Z12get_local_idj(i32)
        declare spir_func i64 @_Z12get_group_idj(i32)
        declare spir_func i32 @_Z3minii(i32, i32)
        declare spir_func void @_Z7barrierj(i32)"#,
        "%a = call spir_func i64 @_Z12get_local_idj(i32 0)
        %b = call spir_func i64 @_Z12get_group_idj(i32 0)
        %narrow = trunc i64 %a to i32
        %own = call spir_func i32 @_Z3minii(i32 %narrow, i32 99)
        %group = trunc i64 %b to i32",
        "call spir_func void @_Z7barrierj(i32 1)",
    );
}

#[test]
fn nvidia_intrinsics() {
    check_reversal(
        r#"target triple = "nvptx64-nvidia-cuda""#,
        "%own = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()",
        "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
    );
}

#[test]
fn placeholders_behind_a_select() {
    check_reversal(
        "@_local_id_x = external global i64
        @_local_id_y = external global i64
        @_group_id_x = external global i64
        declare void @_Z7barrierj(i32)",
        "%first.word = load i32, ptr addrspace(1) %in
        %is.x = icmp eq i32 %first.word, 0
        %which = select i1 %is.x, ptr @_local_id_x, ptr @_local_id_y
        %a = load i64, ptr %which
        %b = load i64, ptr @_group_id_x
        %own = trunc i64 %a to i32
        %group = trunc i64 %b to i32",
        "call void @_Z7barrierj(i32 1)",
    );
}

#[test]
fn recursion_runs_lane_by_lane() {
    let source = "
        int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        kernel void k(global const int *in, global int *out) { out[get_global_id(0)] = fibonacci(in[get_global_id(0)]); }";
    check(source, Launch::new(&[8]), &table(8, |i| i), &[0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn what_cannot_run_is_named() {
    let kernel = |body: &str| {
        failure(Ir(format!("define spir_kernel void @k(ptr %out) {{\n{body}\nret void }}")))
    };
    let cases = [
        (r#"call void asm sideeffect "nop", ""()"#, "inline assembly cannot run on the CPU"),
        (
            "%n = call i32 @llvm.nvvm.read.ptx.sreg.laneid()\nstore i32 %n, ptr %out",
            "the intrinsic llvm.nvvm.read.ptx.sreg.laneid cannot",
        ),
    ];
    for (body, wanted) in cases {
        assert!(kernel(body).contains(wanted), "{}", kernel(body));
    }
    let message = failure(
        "int f(int n) { barrier(0); return n ? f(n - 1) * f(n / 2) : 1; } kernel void k(global int *out) { *out = f(*out); }",
    );
    assert!(message.contains("in a function that is recursive"), "{message}");
}

#[test]
fn calls_through_a_table_may_ask_for_ids() {
    let source = "
        @table = global [2 x ptr] [ptr @own, ptr @constant]
        define i32 @own() { %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() \n ret i32 %id }
        define i32 @constant() { ret i32 -7 }
        define ptx_kernel void @k(ptr readonly %in, ptr %out) {
            %id = call i32 @own()
            %from = getelementptr i32, ptr %in, i32 %id
            %choice = load i32, ptr %from
            %entry = getelementptr ptr, ptr @table, i32 %choice
            %callee = load ptr, ptr %entry
            %value = call i32 %callee()
            %to = getelementptr i32, ptr %out, i32 %id
            store i32 %value, ptr %to
            ret void
        }";
    let expected = table(32, |i| if i % 3 == 0 { -7 } else { i });
    check(
        Ir(source),
        Launch::new(&[32]).local(&[32]),
        &table(32, |i| i32::from(i % 3 == 0)),
        &expected,
    );
}

#[test]
fn a_call_through_an_alias() {
    let source = "
        @again = alias i32 (i32), ptr @twice
        define i32 @twice(i32 %x) { %y = add i32 %x, %x \n ret i32 %y }
        define spir_kernel void @k(ptr readonly %in, ptr %out) {
            %x = load i32, ptr %in
            %y = call i32 @again(i32 %x)
            store i32 %y, ptr %out
            ret void
        }";
    check(Ir(source), Launch::new(&[1]), &[21], &[42]);
}

#[test]
fn clang_s_local_variables_for_a_cpu_belong_to_one_group() {
    let source = r#"
        target triple = "x86_64-unknown-linux-gnu"
        @k.own = internal global i64 undef
        declare i64 @_Z12get_group_idj(i32)
        define spir_kernel void @k(ptr readonly %in, ptr %out) {
            %group = call i64 @_Z12get_group_idj(i32 0)
            store volatile i64 %group, ptr @k.own
            %seen = load volatile i64, ptr @k.own
            %is.other = icmp ne i64 %seen, %group
            br i1 %is.other, label %report, label %done
        report:
            store i32 1, ptr %out
            br label %done
        done:
            ret void
        }"#;
    check(Ir(source), Launch::new(&[4_000_000]).local(&[1]).threads(2), &[0], &[0]);
}
