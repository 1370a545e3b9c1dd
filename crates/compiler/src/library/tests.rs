//! Every overload that clang's header declares for the language is defined.

use std::path::Path;
use std::process::Command;

use lanefold_llvm::{Inst, Machine, Module};

use crate::Error;
use crate::cpu::language;

#[test]
fn opencl_1_2_is_complete() {
    check_complete("-cl-std=CL1.2");
}

#[test]
fn opencl_3_0_is_complete() {
    check_complete("-cl-std=CL3.0");
}

fn check_complete(standard: &str) {
    let mut module = Module::parse(declarations(standard).as_bytes(), "all.ll").expect("it is IR");
    assert!(module.functions().len() > 10_000);
    let (machine, mut faults) = (Machine::host(0).expect("LLVM knows the host"), Vec::new());
    let link_and_inspect = |module: &mut Module| {
        let declared: Vec<_> = module.functions().iter().map(|it| it.name()).collect();
        super::CPU.link(module)?;
        let is_missing = |name: &String| {
            name.starts_with("_Z") && module.function(name).is_some_and(|it| it.is_declaration())
        };
        faults.extend(declared.into_iter().filter(is_missing));
        let mistyped = |call: Inst| {
            call.callee().filter(|it| it.value_type() != call.called_type()).map(|it| it.name())
        };
        let insts = module.functions().into_iter().flat_map(|function| function.insts());
        faults.extend(insts.filter_map(mistyped).map(|callee| format!("a call of {callee}")));
        Ok::<_, Error>(())
    };
    lanefold_cpu::flatten(&mut module, "k", &machine, link_and_inspect).expect("it links");
    assert!(faults.is_empty(), "missing or wrong: {faults:#?}");
}

/// IR with an empty kernel `k`, and a declaration of each built-in. Clang emits only the functions that
/// are used or defined, so each prototype gets a body for a while.
fn declarations(standard: &str) -> String {
    let header = clang("#include <opencl-c.h>", &[standard, "-E", "-P"]);
    // Some prototypes for `uintptr_t` repeat those for `ulong`.
    let is_new = |it: &str| it.contains("overloadable") && !it.contains("uintptr_t *, uintptr_t");
    // Those of device-side enqueue are not the library's: they are lowered with the whole program.
    let enqueues =
        |it: &str| ["ndrange_t", "clk_event_t", "queue_t"].iter().any(|ty| it.contains(ty));
    let define = |statement: &str| match is_new(statement) && !enqueues(statement) {
        true => format!("{statement} {{}}"),
        false => format!("{statement};"),
    };
    let ir =
        clang(&header.split(';').map(define).collect::<String>(), &[standard, "-S", "-emit-llvm"]);
    let declare = |line: &str| {
        let (prototype, _) = line.strip_prefix("define")?.rsplit_once('#')?;
        Some(format!("declare{prototype}\n"))
    };
    ir.lines()
        .filter_map(declare)
        .chain(["define spir_kernel void @k() { ret void }".into()])
        .collect()
}

fn clang(source: &str, arguments: &[&str]) -> String {
    let file = tempfile::NamedTempFile::with_suffix(".cl").expect("there is room for it");
    std::fs::write(&file, source).expect("there is room for it");
    let output = Command::new(Path::new(lanefold_llvm::BINARY_DIR).join("clang"))
        .args(language::front_end_arguments())
        .args(arguments)
        .args(["-cl-no-stdinc", "-O0", "-w", "-o", "-"])
        .arg(file.path())
        .output()
        .expect("clang is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("it is text")
}
