//! Modules that are broken, or that use what has no translation.

use super::assembler::Assembly;
use super::{Spirv, built};
use crate::Source;

fn complaint(module: &Spirv) -> String {
    module.program().load().expect_err("it is refused").to_string()
}

#[test]
fn the_cause_is_named() {
    for (annotations, declarations, body, expected) in [
        ("", "", "%x = OpDPdx float float:1", "test.spv uses OpDPdx, which is not supported"),
        ("", "%m = OpTypeMatrix float2 2", "", "uses OpTypeMatrix,"),
        ("", "%odd = OpTypeInt 24 0", "", "uses OpTypeInt of 24 bits,"),
        ("", "%p = OpTypePointer Uniform int", "", "uses the storage class Uniform,"),
        (
            "OpExecutionMode %k RoundingModeRTZ 32",
            "",
            "",
            "uses the execution mode RoundingModeRTZ,",
        ),
        (
            "%glsl = OpExtInstImport \"GLSL.std.450\"",
            "",
            "",
            "uses the instruction set 'GLSL.std.450',",
        ),
        (
            "",
            "",
            "OpControlBarrier int:1 int:1 int:0",
            "uses OpControlBarrier with the scope Device,",
        ),
        (
            "",
            "",
            "%x = OpIAdd int int:1 long:1",
            "the operands have different types, in OpIAdd at byte",
        ),
        ("", "", "%x = OpIAdd int %x int:1", "is not a value, in OpIAdd"),
        (
            "",
            "",
            "%x = OpIAdd float float:1 float:1",
            "not valid SPIR-V: its operands do not fit together",
        ),
        ("", "", "%x = OpCompositeExtract int int2:1,2 2", "a member does not exist"),
        ("", "", "OpStore int:1 int:1", "its operands do not fit together"),
        ("", "", "OpBranch %nowhere %end = OpLabel", "its operands do not fit together"),
    ] {
        let [annotations, declarations, body] = [annotations, declarations, body].map(String::from);
        let said = complaint(&Assembly { annotations, declarations, body }.assemble());
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_refused() {
    let whole = built("kernel void k(global int *p) { p[get_global_id(0)] = 1; }", "-O2").0;
    // Up to its entry point, a module is complete and empty.
    let entry_point = whole.chunks(4).position(|word| word[..2] == [15, 0] && word[2] > 0).unwrap();
    for length in (0..20).chain(4 * entry_point + 1..whole.len()) {
        let said = complaint(&Spirv(whole[..length].into()));
        assert!(said.contains("is not valid SPIR-V"), "{length}: {said}");
    }
}

#[test]
fn a_few_words_cannot_stand_for_too_much() {
    let doubling = |step: fn(u32) -> String| (0..40).map(step).collect::<String>();
    let structs = doubling(|n| format!("%t{} = OpTypeStruct %t{n} %t{n}\n", n + 1));
    let arrays = doubling(|n| match n {
        ..34 => format!(
            "%t{0} = OpTypeArray %t{n} int:2 %c{0} = OpConstantComposite %t{0} %c{n} %c{n}\n",
            n + 1
        ),
        _ => String::new(),
    });
    let leaf = "%t0 = OpTypeStruct char %c0 = OpConstantComposite %t0 char:1";
    for (declarations, body) in [(structs, ""), (arrays, "%x = OpCopyObject %t34 %c34")] {
        let (declarations, body) = (format!("{leaf} {declarations}"), body.into());
        let said = complaint(&Assembly { declarations, body, ..Assembly::default() }.assemble());
        assert!(said.contains("test.spv is too large"), "{said}");
    }
}
