//! IR with what SPIR-V lacks computes the same on the CPU after it has been made legal.

use super::{SPIR64, build};
use crate::support::Folder;

const ITEMS: usize = 128;
/// The bytes of each operand and result.
const SLOT: usize = 32;

/// Each case has a type `T`, and lines between `;` that make `%r` of `%a` and `%b`, all of that type.
fn assert_unchanged(cases: &[(&str, String)]) {
    let global = "ptr addrspace(1)";
    let mut ir = format!("{SPIR64}declare spir_func i64 @_Z13get_global_idj(i32)\n");
    let mut calls = String::new();
    for (index, (ty, lines)) in cases.iter().enumerate() {
        let function = format!(
            "define void @case{index}({global} %in, {global} %out) {{
             entry:; %second = getelementptr i8, {global} %in, i64 {SLOT};
             %a = load T, {global} %in; %b = load T, {global} %second; {lines};
             %place = getelementptr [{SLOT} x i8], {global} %out, i64 {index};
             store T %r, {global} %place; ret void; }};"
        );
        ir += &function.replace('T', ty).replace(';', "\n");
        calls += &format!("call void @case{index}({global} %given, {global} %results)\n");
    }
    let row = cases.len() * SLOT;
    ir += &format!(
        "define spir_kernel void @k({global} %in, {global} %out) {{
           %id = call spir_func i64 @_Z13get_global_idj(i32 0)
           %given = getelementptr [{SLOT} x i8], {global} %in, i64 %id
           %results = getelementptr [{row} x i8], {global} %out, i64 %id
           {calls} ret void
         }}"
    );
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    // Runs of these bytes give the extremes of every width.
    let slot = |_| match random.choice([0, 0, 1, 0x7f, 0x80, 0xff, 0xff]).filter(|_| random.bool())
    {
        Some(byte) => [byte; SLOT],
        None => [0; SLOT].map(|_| random.u8(..)),
    };
    folder.write("in.bin", (0..=ITEMS).flat_map(slot).collect::<Vec<_>>());
    folder.write("zeros.bin", vec![0; ITEMS * row]);
    folder.write("before.ll", ir);
    folder.succeed("build before.ll -O0 --target spirv --emit llvm-ir -o after.ll");
    build(&folder, "before.ll -O0");
    let [before, after] = ["before", "after"].map(|name| {
        let options = format!("-O0 --global {ITEMS} --width 1 --save 1=out.bin");
        folder.succeed(&format!("run {name}.ll {options} -- in.bin zeros.bin"));
        folder.read("out.bin").unwrap()
    });
    for (at, (wanted, got)) in before.chunks(SLOT).zip(after.chunks(SLOT)).enumerate() {
        assert_eq!(wanted, got, "{:?} in work-item {}", cases[at % cases.len()], at / cases.len());
    }
}

#[test]
fn intrinsics_of_usual_and_odd_widths() {
    let mut cases = Vec::new();
    for ty in ["i16", "i48"] {
        for name in ["smin", "umax", "sadd.sat", "usub.sat", "scmp", "ucmp"] {
            cases.push((ty, format!("%r = call T @llvm.{name}(T %a, T %b)")));
        }
        for name in ["ctpop", "bswap", "bitreverse"] {
            cases.push((ty, format!("%r = call T @llvm.{name}(T %a)")));
        }
        for name in ["ctlz", "cttz", "abs"] {
            cases.push((ty, format!("%r = call T @llvm.{name}(T %a, i1 false)")));
        }
        for name in ["fshl", "fshr"] {
            cases.push((ty, format!("%r = call T @llvm.{name}(T %a, T %b, T %a)")));
        }
        for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
            let both = format!("%s = call {{T, i1}} @llvm.{name}.with.overflow(T %a, T %b)");
            let parts = "%v = extractvalue {T, i1} %s, 0; %o = extractvalue {T, i1} %s, 1";
            cases.push((ty, format!("{both}; {parts}; %r = select i1 %o, T 77, T %v")));
        }
    }
    for name in ["minimum", "maximum"] {
        let extreme = format!("%y = fneg T %b; %m = call T @llvm.{name}(T %a, T %y)");
        cases.push((
            "float",
            format!("{extreme}; %n = fcmp uno T %m, 0.0; %r = select i1 %n, T 7.0, T %m"),
        ));
    }
    assert_unchanged(&cases);
}

#[test]
fn arithmetic_and_control_on_odd_widths() {
    let mut cases = Vec::new();
    for narrow in ["i1", "i3", "i33"] {
        let widened = |lines: &str| {
            let lines =
                format!("%x = trunc T %a to N; %y = trunc T %b to N; {lines}; %r = sext N %z to T");
            ("i64", lines.replace('N', narrow))
        };
        cases.extend(["sub", "mul", "xor"].map(|name| widened(&format!("%z = {name} N %x, %y"))));
        for predicate in ["slt", "ugt"] {
            cases.push(widened(&format!(
                "%c = icmp {predicate} N %x, %y; %z = select i1 %c, N %x, N %y"
            )));
        }
        cases.push(widened("%f = sitofp N %x to double; %z = fptosi double %f to N"));
        cases.push(widened(
            "switch N %x, label %other [N 0, label %zero N -1, label %end]; other:; br label %end;
             zero:; br label %end; end:; %z = phi N [%y, %entry], [0, %other], [-1, %zero]",
        ));
    }
    cases.extend(
        ["ashr", "lshr", "sdiv", "urem"].map(|name| ("i24", format!("%r = {name} T %a, 3"))),
    );
    assert_unchanged(&cases);
}

#[test]
fn vectors_and_variables_that_spirv_lacks() {
    let cases = [
        ("<1 x i32>", "%r = add T %a, %b"),
        ("<5 x i16>", "%r = mul T %a, %b"),
        ("<32 x i8>", "%r = sub T %a, %b"),
        ("<3 x i8>", "%x = bitcast T %a to i24; %y = add i24 %x, 999; %r = bitcast i24 %y to T"),
        (
            "<4 x i8>",
            "%c = icmp ugt T %a, %b; %x = bitcast <4 x i1> %c to i4; %y = add i4 %x, 3;
             %d = bitcast i4 %y to <4 x i1>; %r = sext <4 x i1> %d to T",
        ),
        (
            "<4 x i32>",
            "%c = icmp sge T %a, %b; %all = call i1 @llvm.vector.reduce.and(<4 x i1> %c);
             %r = select i1 %all, T %a, T %b",
        ),
        (
            "i24",
            "br label %late; late:; %p = alloca T, i32 2; %q = getelementptr T, ptr %p, i32 1;
             store T %a, ptr %p; store T %b, ptr %q; %i = and T %a, 1;
             %at = getelementptr T, ptr %p, T %i; %r = load T, ptr %at",
        ),
    ];
    assert_unchanged(&cases.map(|(ty, lines)| (ty, lines.to_owned())));
}
