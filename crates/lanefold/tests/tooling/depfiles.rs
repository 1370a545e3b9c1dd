use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::Folder;

const AWKWARD: &str = "é $1 #2 a:b 100%.h";

fn project() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path().join("inc")).unwrap();
    folder.write("a.cl", "#include <outer.h>\nkernel void a(global int *x) { *x = ONE + FORCED; }");
    folder
        .write("b.cl", format!("#include \"{AWKWARD}\"\n#include <outer.h>\nkernel void b() {{}}"));
    folder.write("inc/outer.h", "#include \"inner.h\"");
    folder.write("inc/inner.h", "#define ONE 1");
    folder.write("forced.h", "#define FORCED 2");
    folder.write(AWKWARD, "");
    folder
}

fn words_in(folder: &Folder, rule: &str) -> Vec<String> {
    let text = String::from_utf8(folder.read(rule).unwrap()).unwrap();
    text.split_whitespace().filter(|&word| word != "\\").map(String::from).collect()
}

#[test]
fn make_rebuilds_exactly_when_a_file_that_was_read_changes_or_goes() {
    let folder = project();
    let recipe = "build a.cl b.cl -Iinc -include forced.h --target gfx90a -MD -MP -o $@";
    folder.write("Makefile", format!("all.hsaco:\n\t$(LANEFOLD) {recipe}\n-include all.d"));
    let make = |option: &str| {
        let mut make = Command::new("make");
        make.env("LANEFOLD", env!("CARGO_BIN_EXE_lanefold")).env_remove("MAKEFLAGS");
        make.args(["--silent", option]).current_dir(folder.path()).status().unwrap().success()
    };
    let date = |name: &str, minute: u64| {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs((1 << 30) + 60 * minute);
        File::open(folder.path().join(name)).unwrap().set_modified(time).unwrap();
    };
    assert!(make("all.hsaco"));
    let names = ["a.cl", "b.cl", "inc/outer.h", "inc/inner.h", "forced.h", AWKWARD, "saxpy.cl"];
    names.iter().for_each(|name| date(name, 0));
    date("all.hsaco", 1);
    for name in names {
        date(name, 2);
        assert_eq!(make("--question"), name == "saxpy.cl", "{name}");
        date(name, 0);
    }
    folder.write("b.cl", "kernel void b() {}");
    fs::remove_file(folder.path().join(AWKWARD)).unwrap();
    assert!(make("all.hsaco") && make("--question"));
}

#[test]
fn no_language_names_a_header_of_ours() {
    let folder = project();
    let kernel = "#include <inner.h>\n__global__ void k(int *x) { *x = ONE; }";
    folder.write("k.cu", format!("#include <cuda_runtime.h>\n#include <limits.h>\n{kernel}"));
    folder.write("k.hip", format!("#include <hip/hip_runtime.h>\n{kernel}"));
    folder.write("k.ll", "define amdgpu_kernel void @ir() { ret void }");
    folder.succeed("build k.hip k.ll -Iinc --target gfx90a -MMD");
    assert_eq!(words_in(&folder, "k.d"), ["k.hsaco:", "k.hip", "k.ll", "inc/inner.h"]);

    folder.write(
        "k.cpp",
        "#include <execution>\n#include <inner.h>
        void fill(int *x) { std::fill_n(std::execution::par_unseq, x, 99, ONE); }",
    );
    for (source, target) in [("k.cu", "cpu"), ("k.cpp", "gfx90a")] {
        folder.succeed(&format!("build {source} -Iinc --target {target} -MD -MF rule"));
        let words = words_in(&folder, "rule");
        let (system, own): (Vec<_>, Vec<_>) = words[1..].iter().partition(|it| it.starts_with('/'));
        assert_eq!(own, [source, "inc/inner.h"]);
        let is_lasting = |path: &&String| !path.contains("lanefold") && fs::exists(path).unwrap();
        assert!(!system.is_empty() && system.iter().all(is_lasting), "{system:?}");
    }
}

#[test]
fn targets_can_be_named_and_quoted() {
    let folder = project();
    folder.succeed(
        "build -MT $(A) a.cl -DFORCED=2 -Iinc -MQ$(B) --target cpu --emit asm -o - -MD -MFrule",
    );
    assert_eq!(words_in(&folder, "rule"), ["$(A)", "$$(B):", "a.cl", "inc/outer.h", "inc/inner.h"]);
}

#[test]
fn a_refused_or_failed_build_writes_no_rule() {
    let folder = project();
    symlink("saxpy.o", folder.path().join("link")).unwrap();
    let mut mkfifo = Command::new("mkfifo");
    assert!(mkfifo.arg(folder.path().join("saxpy.pipe")).status().unwrap().success());
    // With no reader, a build that went ahead would wait for ever.
    let _reader =
        File::options().read(true).write(true).open(folder.path().join("saxpy.pipe")).unwrap();
    for (line, status, words) in [
        ("build saxpy.cl --target cpu -MD -o saxpy.pipe", 2, "'-MD' needs -MF"),
        ("build saxpy.cl --target cpu -MD -MF inc/../saxpy.o", 2, "would both go to"),
        ("build saxpy.cl --target cpu -MD -MF link", 2, "would both go to"),
        ("build saxpy.cl --target cpu -include forced.h -MD -MF forced.h", 2, "replace forced.h"),
        ("build saxpy.cl --target cpu -include forced.h -MD -o forced.h", 2, "replace forced.h"),
        ("build saxpy.cl --target cpu -MF saxpy.d", 2, "'-MF' needs -MD or -MMD"),
        ("build saxpy.cl --target cpu -MD -MT", 2, "'-MT' needs a value"),
        ("build saxpy.cl --target cpu -MD -o -", 2, "'-MD' needs -MF"),
        ("build saxpy.cl --target cpu -MD -o saxpy.d", 2, "would both go to saxpy.d"),
        ("build saxpy.cl --target cpu -MD -MF saxpy.cl", 2, "would replace saxpy.cl"),
        ("build saxpy.cl --target cpu -MD -MF absent/saxpy.d", 1, "cannot write absent/saxpy.d"),
        ("build saxpy.cl a.cl --target cpu -MD", 1, "'outer.h' file not found"),
        ("explain saxpy.cl -MD", 2, "only 'build' takes -MD"),
    ] {
        let outcome = folder.run(line);
        assert!(outcome.status == status && outcome.err.contains(words), "{line}: {}", outcome.err);
        assert_eq!([folder.read("saxpy.d"), folder.read("saxpy.o")], [None, None], "{line}");
    }
    assert_eq!(folder.read("forced.h").unwrap(), b"#define FORCED 2");
}
