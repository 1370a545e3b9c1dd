//! Each `.ll` file here is a kernel before vectorising, with FileCheck lines for what it becomes.
//!
//! The prefixes `AVX2` and `AVX512` match the work-group function for that processor and a group of 64,
//! and `CHECK` both. The plan comes first, as comments. Every kernel is `k(ptr in, ptr out, i32 n)`, and
//! must also give on this machine what its scalar code gives.

use std::fs;
use std::path::Path;
use std::process::Command;

use lanefold::{Arg, Launch};
use lanefold_abi::Variant;
use lanefold_cpu::{Error, flatten, signature_of, specialise};
use lanefold_llvm::{BINARY_DIR, Machine, Module};

use crate::{Ir, launch, load, table};

const PROCESSORS: [(&str, &str, &str); 2] =
    [("AVX2", "haswell", "+avx2"), ("AVX512", "skylake-avx512", "+avx2,+avx512f")];
const PRELUDE: &str = "target triple = \"nvptx64--\"\ndeclare i64 @_Z13get_global_idj(i32)\n";

#[test]
fn kernels_become_what_their_files_say() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cpu/vectorise");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "ll"));
    assert!(!paths.is_empty());
    for path in paths {
        let text = PRELUDE.to_owned() + &fs::read_to_string(&path).unwrap();
        for (prefix, processor, features) in PROCESSORS {
            let machine = Machine::new("x86_64-unknown-linux-gnu", processor, features, 2).unwrap();
            file_check(&path, prefix, &vectorise(&text, &machine).unwrap());
        }
        let [scalar, planned] = [Some(1), None].map(|width| run(&text, width));
        assert!(scalar.iter().any(|&word| word != 0), "{path:?} does nothing");
        assert_eq!(scalar, planned, "{path:?}");
    }
}

fn vectorise(text: &str, machine: &Machine) -> Result<String, Error> {
    let mut module = Module::parse(text.as_bytes(), "case")?;
    let signature = signature_of(module.function("k").expect("the case has it"))?;
    flatten::link_builtins(&mut module, "k", machine, |_| Ok::<_, Error>(()))?;
    flatten::inline(&mut module, "k", "sroa", true)?;
    machine.adopt(&module);
    let variant = Variant::of_size([64, 1, 1]);
    let regions = specialise(&mut module, &signature, &variant, machine, "group")?.regions;
    let plans = regions.iter().map(|region| {
        let kinds: Vec<_> = region.fallbacks.iter().map(|it| &it.kind).collect();
        format!("; plan: {:?} {kinds:?}\n", region.mode)
    });
    Ok(plans.chain([module.to_string()]).collect())
}

fn file_check(case: &Path, prefix: &str, text: &str) {
    let input = tempfile::NamedTempFile::new().expect("there is room");
    fs::write(&input, text).expect("there is room");
    let mut judge = Command::new(Path::new(BINARY_DIR).join("FileCheck"));
    judge.args(["--allow-unused-prefixes", "--check-prefixes", &format!("CHECK,{prefix}")]);
    let outcome =
        judge.arg(case).arg("--input-file").arg(input.path()).output().expect("it starts");
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
}

fn run(text: &str, width: Option<usize>) -> Vec<i32> {
    let (input, mut output) = (table(1024, |i| i * 37 % 101), vec![0; 1024]);
    let range = width.into_iter().fold(Launch::new(&[256]).local(&[64]), Launch::width);
    let args = &mut [Arg::buffer(&input), Arg::buffer_mut(&mut output), Arg::value(201)];
    launch(&load(Ir(text)), &range, args).expect("it runs");
    output
}
