//! The instructions that no compiler of OpenCL C emits, or few, against results worked out from their definitions.

use lanefold::{Arg, Launch};

use super::assembler::Assembly;
use crate::{check, launch, load, table};

const fn single(x: f32) -> u64 {
    x.to_bits() as u64
}

/// An instruction without its `Op`, and the bytes of its result. Each is also a specialisation constant.
const FOLDABLE: &[(&str, u64)] = &[
    ("SMod int int:-7 int:3", 2),
    ("SMod char char:7 char:-3", 0xfe),
    ("SMod int int:-6 int:3", 0),
    ("SRem char char:-7 char:3", 0xff),
    ("SDiv short short:-7 short:2", 0xfffd),
    ("UDiv char char:-7 char:2", 124),
    ("UMod int int:7 int:4", 3),
    ("SNegate short short:1", 0xffff),
    ("Not char char:15", 0xf0),
    ("IAdd short2 short2:1,-1 short2:2,2", 0x0001_0003),
    ("ISub int int:5 int:3", 2),
    ("IMul char char:16 char:17", 16),
    ("ShiftLeftLogical long long:3 char:40", 3 << 40),
    ("ShiftRightArithmetic char char:-16 long:2", 0xfc),
    ("ShiftRightLogical char char:-16 int:2", 0x3c),
    ("BitwiseXor int int:12 int:10", 6),
    ("SConvert int char:-2", 0xffff_fffe),
    ("UConvert int char:-2", 0xfe),
    ("FConvert half double:1.5", 0x3e00),
    ("ConvertFToS short float:-2.75", 0xfffe),
    ("ConvertSToF float char:-3", single(-3.0)),
    ("ConvertUToF float char:-3", single(253.0)),
    ("Bitcast short4 int2:65538,196612", 0x0003_0004_0001_0002),
    ("FRem float float:-5.5 float:2", single(-1.5)),
    ("FMod float float:-5.5 float:2", single(0.5)),
    ("FMod float float:5.5 float:-2", single(-0.5)),
    ("FDiv float float:1 float:3", single(1.0 / 3.0)),
    ("FNegate float float:0", single(-0.0)),
    ("SLessThan bool char:-1 char:1", 1),
    ("ULessThan bool char:-1 char:1", 0),
    ("SGreaterThanEqual bool int:-1 int:1", 0),
    ("UGreaterThan bool int:-1 int:1", 1),
    ("LogicalNotEqual bool bool:true bool:false", 1),
    ("LogicalNot bool bool:true", 0),
    ("Select short2 bool:false short2:1,2 short2:3,4", 0x0004_0003),
    ("CompositeExtract int int4:1,2,3,4 2", 3),
    ("CompositeInsert short2 short:9 short2:1,2 1", 0x0009_0001),
    ("VectorShuffle short2 short2:1,2 short4:3,4,5,6 5 1", 0x0002_0006),
];

const OTHERS: &[(&str, u64)] = &[
    ("IAddCarry pair int:-1 int:3", 1 << 32 | 2),
    ("ISubBorrow pair int:1 int:3", 1 << 32 | 0xffff_fffe),
    ("UMulExtended pair int:-1 int:2", 0x1_ffff_fffe),
    ("SMulExtended pair int:-1 int:2", -2i64 as u64),
    ("BitFieldInsert short short:-1 short:2 int:4 int:3", 0xffaf),
    ("BitFieldInsert int int:5 int:6 int:0 int:32", 6),
    ("BitFieldInsert int int:5 int:6 int:32 int:0", 5),
    ("BitFieldSExtract short short:96 int:4 int:3", 0xfffe),
    ("BitFieldUExtract short2 short2:96,-1 int:4 int:3", 0x0007_0006),
    ("BitFieldUExtract int int:-1 int:4 int:0", 0),
    ("BitReverse char char:3", 0xc0),
    ("BitCount int long:-1", 64),
    ("QuantizeToF16 float float:1.0001", single(1.0)),
    ("QuantizeToF16 float float:0.00001", 0),
    ("SatConvertSToU char int:-5", 0),
    ("SatConvertUToS char int:-5", 127),
    ("VectorTimesScalar float2 float2:1,2 float:3", single(6.0) << 32 | single(3.0)),
    ("VectorInsertDynamic short2 short2:1,2 short:7 int:0", 0x0002_0007),
    ("CompositeConstruct short4 short:1 short2:2,3 short:4", 0x0004_0003_0002_0001),
    ("CompositeConstruct pair int:1 int:2", 2 << 32 | 1),
    ("LessOrGreater bool float:1 float:2", 1),
    ("IsNormal bool half:0.00001", 0),
    ("SignBitSet bool double:-0.0", 1),
    ("ExpectKHR int int:4 int:5", 4),
    ("SizeOf int %out", 8),
    ("PtrEqual bool %in %out", 0),
    ("SDot int char4:-1,2,3,4 char4:1,1,1,-1", 0),
    ("UDot int int:255 int:258 PackedVectorFormat4x8Bit", 510),
    ("SUDotAccSat int char4:-1,0,0,0 char4:-1,0,0,0 int:-2147483600", 0x8000_0000),
    ("ExtInst int %std u_abs int:-1", 0xffff_ffff),
    ("ExtInst short %std s_upsample char:-1 char:2", 0xff02),
    ("ExtInst float %std fmax_common float:1 float:2", single(2.0)),
];

/// For 64 work-items in one group, where `%me` is the local id. Scope 2 is the work-group, and 3 the sub-group.
type Collective = (&'static str, fn(u64) -> u64);
const COLLECTIVES: &[Collective] = &[
    ("GroupIMulKHR int int:2 InclusiveScan int:3", |me| 3u32.wrapping_pow(me as u32 + 1).into()),
    ("GroupFMulKHR float int:2 Reduce float:2", |_| single(2f32.powi(64))),
    ("GroupBitwiseXorKHR int int:2 InclusiveScan %me", |me| (0..=me).fold(0, |a, b| a ^ b)),
    ("GroupBitwiseOrKHR int int:3 Reduce %me", |me| me | 31),
    ("GroupLogicalAndKHR bool int:2 ExclusiveScan bool:false", |me| (me == 0).into()),
    ("GroupSMin char int:2 ExclusiveScan char:-2", |me| if me == 0 { 127 } else { 0xfe }),
    ("GroupIAdd short2 int:2 Reduce short2:1,2", |_| 128 << 16 | 64),
    ("SubgroupShuffleINTEL int %me int:2", |me| me / 32 * 32 + 2),
    ("SubgroupShuffleXorINTEL int %me int:1", |me| me ^ 1),
    ("SubgroupShuffleDownINTEL int %me int:99 int:1", |me| if me % 32 == 31 { 99 } else { me + 1 }),
    ("SubgroupShuffleUpINTEL int int:99 %me int:1", |me| if me % 32 == 0 { 99 } else { me - 1 }),
    ("GroupNonUniformElect bool int:3", |me| (me % 32 == 0).into()),
    ("GroupNonUniformAllEqual bool int:3 %me", |_| 0),
    ("GroupNonUniformAll bool int:3 bool:true", |_| 1),
    ("GroupNonUniformBroadcast int int:3 %me int:5", |me| me / 32 * 32 + 5),
    ("GroupNonUniformBroadcastFirst int int:3 %me", |me| me / 32 * 32),
    ("GroupNonUniformShuffleXor int int:3 %me int:3", |me| me ^ 3),
    ("GroupNonUniformRotateKHR int int:3 %me int:3 int:8", |me| me / 8 * 8 + (me + 3) % 8),
    ("GroupNonUniformUMax int int:3 ClusteredReduce %me int:4", |me| me | 3),
    ("GroupNonUniformInverseBallot bool int:3 int4:5,0,0,0", |me| {
        [0, 2].contains(&(me % 32)).into()
    }),
    ("GroupNonUniformBallotBitCount int int:3 ExclusiveScan int4:-1,0,0,0", |me| me % 32),
    ("GroupNonUniformBallotFindMSB int int:3 int4:5,0,0,0", |_| 2),
];

/// Stores each result in a `long` of its own, from `%first` on.
fn store_all<'a>(
    assembly: &mut Assembly,
    cases: impl Iterator<Item = &'a str>,
    are_constants: bool,
) {
    let mut pointers = std::collections::BTreeSet::new();
    for (at, case) in cases.enumerate() {
        let [op, mut ty, operands] = case.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let mut result = format!("%result{at}");
        match are_constants {
            true => {
                assembly.declarations +=
                    &format!("{result} = OpSpecConstantOp {ty} {op} {operands}\n")
            }
            false => assembly.body += &format!("{result} = Op{op} {ty} {operands}\n"),
        }
        if ty == "bool" {
            assembly.body += &format!("%number{at} = OpSelect int {result} int:1 int:0\n");
            (ty, result) = ("int", format!("%number{at}"));
        }
        if pointers.insert(ty) {
            assembly.declarations += &format!("%global_{ty} = OpTypePointer CrossWorkgroup {ty}\n");
        }
        assembly.body += &format!(
            "%slot{at} = OpPtrAccessChain to_long %first int:{at}
            %typed{at} = OpBitcast %global_{ty} %slot{at}
            OpStore %typed{at} {result}\n"
        );
    }
}

fn check_all(cases: &[(&str, u64)], are_constants: bool) {
    let mut assembly =
        Assembly { body: "%first = OpCopyObject to_long %out\n".into(), ..Assembly::default() };
    store_all(&mut assembly, cases.iter().map(|case| case.0), are_constants);
    let mut results = vec![0u64; cases.len()];
    let args = &mut [Arg::buffer(&[0u64]), Arg::buffer_mut(&mut results)];
    launch(&load(&assembly.assemble()), &Launch::new(&[1]), args).expect("it runs");
    for ((case, expected), got) in cases.iter().zip(results) {
        assert_eq!(got, *expected, "{case}");
    }
}

#[test]
fn instructions_give_their_results() {
    check_all(&[FOLDABLE, OTHERS].concat(), false);
}

#[test]
fn specialisation_constants_give_the_same() {
    check_all(FOLDABLE, true);
}

#[test]
fn groups_work_together() {
    let count = COLLECTIVES.len();
    // The id is read through a pointer to one dimension, as compilers of SYCL do.
    let mut assembly = Assembly {
        annotations: "OpDecorate %ids BuiltIn LocalInvocationId".into(),
        declarations: "%to_ids = OpTypePointer Input long3
            %to_id = OpTypePointer Input long
            %ids = OpVariable %to_ids Input\n"
            .into(),
        body: format!(
            "%x = OpAccessChain %to_id %ids int:0
            %id = OpLoad long %x
            %me = OpUConvert int %id
            %start = OpIMul int %me int:{count}
            %first = OpPtrAccessChain to_long %out %start\n"
        ),
    };
    store_all(&mut assembly, COLLECTIVES.iter().map(|case| case.0), false);
    let mut results = vec![0u64; 64 * count];
    let args = &mut [Arg::buffer(&[0u64]), Arg::buffer_mut(&mut results)];
    launch(&load(&assembly.assemble()), &Launch::new(&[64]).local(&[64]), args).expect("it runs");
    for (at, (case, expected)) in COLLECTIVES.iter().enumerate() {
        let got = Vec::from_iter(results.iter().copied().skip(at).step_by(count));
        assert_eq!(got, table(64, |me| expected(me as u64)), "{case}");
    }
}

#[test]
fn a_block_may_come_before_its_dominator_and_a_phi_may_have_two_edges_from_one_block() {
    let body = "OpBranch %first
        %second = OpLabel
        %joined = OpPhi long %sum %first
        OpStore %out %joined
        OpBranch %end
        %first = OpLabel
        %x = OpLoad long %in
        %sum = OpIAdd long %x long:1
        OpSwitch %x %end 4294967296 %second 7 %second
        %end = OpLabel";
    let module = Assembly { body: body.into(), ..Assembly::default() }.assemble();
    check(&module, Launch::new(&[1]), &[1i64 << 32], &[(1i64 << 32) + 1]);
    check(&module, Launch::new(&[1]), &[0i64], &[0i64]);
}

#[test]
fn decorations_come_through_groups() {
    let assembly = Assembly {
        annotations: "OpDecorate %up FPRoundingMode RTP
            %up = OpDecorationGroup
            OpGroupDecorate %up %rounded"
            .into(),
        body: "%rounded = OpConvertFToS long float:1.25 OpStore %out %rounded".into(),
        ..Assembly::default()
    };
    check(&assembly.assemble(), Launch::new(&[1]), &[0i64], &[2i64]);
}

#[test]
fn floats_are_updated_atomically_in_device_only_memory() {
    let assembly = Assembly {
        declarations: "%global = OpTypePointer CrossWorkgroup double
            %device = OpTypePointer DeviceOnlyINTEL double"
            .into(),
        body: "%doubles = OpBitcast %global %out
            %sum = OpCrossWorkgroupCastToPtrINTEL %device %doubles
            %least = OpPtrAccessChain %device %sum int:1
            %greatest = OpPtrAccessChain %device %sum int:2
            %before = OpAtomicFAddEXT double %sum int:1 int:0 double:0.5
            %a = OpAtomicFMinEXT double %least int:1 int:0 double:-2
            %b = OpAtomicFMaxEXT double %greatest int:1 int:0 %before"
            .into(),
        ..Assembly::default()
    };
    check(&assembly.assemble(), Launch::new(&[100]), &[0i64], &[50.0f64, -2.0, 49.5]);
}

#[test]
fn an_initializer_runs_first_and_is_no_kernel() {
    let assembly = Assembly {
        annotations: "OpEntryPoint Kernel %start \"start\"
            OpExecutionMode %start Initializer
            OpDecorate %state LinkageAttributes \"state\" LinkOnceODR"
            .into(),
        declarations: "%state = OpVariable to_long CrossWorkgroup
            %plain = OpTypeFunction void
            %start = OpFunction void None %plain
            %only = OpLabel
            OpStore %state long:5
            OpReturn
            OpFunctionEnd"
            .into(),
        body: "%x = OpLoad long %state OpStore %out %x".into(),
    };
    let module = assembly.assemble();
    assert_eq!(Vec::from_iter(load(&module).kernels()), ["k"]);
    check(&module, Launch::new(&[1]), &[0i64], &[5i64]);
}
