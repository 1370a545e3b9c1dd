//! Lowers random programs, and then follows each kernel's calls and address computations to see
//! where its accesses land.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;
use lanefold_llvm::{Function, Module, Opcode, Value};
use lanefold_passes::lower_lds;

/// The size and alignment of a variable. Size 0 is dynamic.
type Shape = (u64, u64);

/// Each access stores its variable's number, so that the output tells which is meant. A function
/// calls only later ones, and reaches a variable directly or through data.
fn random_program(random: &mut Rng, shapes: &[Shape], kernels: usize, helpers: usize) -> String {
    let mut text = String::from("target triple = \"amdgcn-amd-amdhsa\"\n");
    for (v, (size, alignment)) in shapes.iter().enumerate() {
        let (linkage, value) = if *size == 0 { ("external", "") } else { ("internal", "poison") };
        let _ = writeln!(
            text,
            "@v{v} = {linkage} addrspace(3) global [{size} x i8] {value}, align {alignment}
             @to{v} = addrspace(1) global ptr addrspace(3) @v{v}"
        );
    }
    let count = kernels + helpers;
    for f in 0..count {
        let convention = if f < kernels { "amdgpu_kernel" } else { "" };
        let _ = writeln!(text, "define {convention} void @f{f}() {{");
        for step in 0..random.usize(1..4) {
            let (v, callees) = (random.usize(..shapes.len()), kernels.max(f + 1)..count);
            let _ = match random.u8(..12) {
                0 => writeln!(
                    text,
                    "%p{step} = load ptr addrspace(3), ptr addrspace(1) @to{v}
                     store i32 {v}, ptr addrspace(3) %p{step}"
                ),
                1..6 if !callees.is_empty() => {
                    writeln!(text, "call void @f{}()", random.usize(callees))
                }
                _ => writeln!(text, "store i32 {v}, ptr addrspace(3) @v{v}"),
            };
        }
        text += "ret void\n}\n";
    }
    text
}

/// The address that a value has in a kernel, or `None` if that is left to the back end.
fn evaluate(value: Value, kernel: Function) -> Option<u64> {
    if let Some(part) = value.as_variable() {
        return Some(part.metadata_integers("absolute_symbol")?[0]);
    }
    match value.operation() {
        None => Some(if value.is_zero() { 0 } else { value.as_uint().expect("it is not poison") }),
        Some(Opcode::Call) => {
            Some(kernel.metadata_integers("llvm.amdgcn.lds.kernel.id").expect("it has a row")[0])
        }
        Some(Opcode::IntToPtr) => evaluate(value.operand(0), kernel),
        Some(Opcode::GetElementPtr) => {
            Some(evaluate(value.operand(0), kernel)? + evaluate(value.operand(1), kernel)?)
        }
        Some(Opcode::Load) => {
            let address = value.operand(0);
            let (data, indices) = match address.as_variable() {
                Some(_) => (address, Vec::new()),
                None => (address.operand(0), address.operands().skip(2).collect()),
            };
            let mut entry = data.operand(0);
            for index in indices {
                entry = entry.element(evaluate(index, kernel)? as u32).expect("it is in the table");
            }
            evaluate(entry, kernel)
        }
        Some(other) => panic!("{other:?} computes an address"),
    }
}

/// The address of each variable that a kernel accesses. All its accesses must agree.
fn addresses(kernel: Function) -> BTreeMap<usize, Option<u64>> {
    let mut addresses = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let mut insts = kernel.insts();
    while let Some(inst) = insts.pop() {
        if inst.opcode() == Opcode::Store {
            let variable = inst.operand(0).as_uint().expect("a number is stored") as usize;
            let address = evaluate(inst.operand(1), kernel);
            assert_eq!(*addresses.entry(variable).or_insert(address), address);
        }
        insts.extend(
            inst.callee().filter(|it| seen.insert(it.name())).iter().flat_map(|it| it.insts()),
        );
    }
    addresses
}

fn check_frame(kernel: Function, shapes: &[Shape]) {
    let attribute = kernel.attributes().text("amdgpu-lds-size").unwrap_or("0".into());
    let frame: u64 = attribute.split(',').next().and_then(|it| it.parse().ok()).expect("a number");
    let (mut ranges, mut dynamic) = (Vec::new(), BTreeSet::new());
    for (variable, address) in addresses(kernel) {
        let (size, alignment) = shapes[variable];
        assert!(address.is_none_or(|address| address % alignment == 0));
        match size {
            0 => drop(dynamic.insert(address)),
            _ => ranges.push(address.map(|start| (start, start + size)).expect("it is placed")),
        }
    }
    ranges.sort_unstable();
    assert!(ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{ranges:?} overlap");
    let end = ranges.last().map_or(0, |range| range.1);
    match Vec::from_iter(dynamic)[..] {
        [] | [None] => assert_eq!(end, frame),
        [Some(start)] => assert!(end <= start && start == frame),
        ref several => panic!("dynamic memory starts at {several:?}"),
    }
}

fn check_random_program(seed: u64, variables: usize, kernels: usize, helpers: usize) -> Module {
    let mut random = Rng::with_seed(seed);
    let shape = |_| (random.u64(..40).saturating_sub(4), 1 << random.u32(..6));
    let shapes: Vec<_> = (0..variables).map(shape).collect();
    let text = random_program(&mut random, &shapes, kernels, helpers);
    let module = Module::parse(text.as_bytes(), "random").expect("the program parses");
    assert!(!lower_lds(&module, None).iter().any(|finding| finding.is_error()));
    assert_eq!(module.verify(), Ok(()));
    module.functions()[..kernels].iter().for_each(|&kernel| check_frame(kernel, &shapes));
    module
}

#[test]
fn variables_are_aligned_apart_and_within_the_frame() {
    let uses_table = |seed: &u64| {
        check_random_program(*seed, 8, 5, 6).variable("llvm.amdgcn.lds.offset.table").is_some()
    };
    assert!((0..400).filter(uses_table).count() > 100);
}

#[test]
fn a_large_table_shares_its_columns() {
    let module = check_random_program(1, 1000, 2000, 1000);
    let table = module.variable("llvm.amdgcn.lds.offset.table").unwrap();
    let row = table.operand(0).element(0).unwrap();
    assert!(row.ty().size() / 4 < 100, "{} is too wide", row.ty());
}
