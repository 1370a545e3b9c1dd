//! The compilers' command lines, and what they report when a program is built.

use std::fs;

use crate::project::{Project, build_and_run};

#[test]
fn a_program_is_built_and_runs() {
    assert_eq!(build_and_run("nvcc", "add.cu"), "2998\n");
}

#[test]
fn options_reach_the_sides_that_they_are_for() {
    let project = Project::with(&["options.cu"]);
    project.write("more", r#"-DTITLE="\"a title\"" --std c++14 -Xptxas -v,-O3"#);
    let printed = project.succeed(
        r#"lanefold nvcc options.cu --options-file more -DFIRST=1,SECOND=2 -D 'LIST=4\,5' -m64 -O2 -G -lineinfo
        -gencode 'arch=compute_90,code="sm_90,compute_90"' --generate-code=arch=compute_80,code=[sm_80] -w
        -Xcompiler '-fopenmp,-flto -DFROM_HOST_OPTIONS=10' -maxrregcount 32 --use_fast_math -lcudart -lcublas -run"#,
    );
    assert_eq!(printed, "device: 800 4,5 201402 17\nhost: a title 3 3\n");
}

#[test]
fn rules_for_make_have_the_headers_of_both_sides() {
    let project = Project::with(&[]);
    project.write("a b.h", "");
    project
        .write("k.cu", "#include \"check.h\"\n#ifdef __CUDA_ARCH__\n#include \"a b.h\"\n#endif\n");
    project.write("c.c", "#include <cuda_runtime.h>\n#include \"check.h\"\nint new = VALUE;");
    project.succeed("lanefold nvcc -c k.cu c.c -MMD -MP -DVALUE=4 -std=c++17");
    let rule = |name| fs::read_to_string(project.path().join(name)).unwrap().replace(" \\\n ", "");
    assert_eq!(rule("k.d"), "k.o: k.cu check.h a\\ b.h\n\ncheck.h:\n\na\\ b.h:\n");
    assert_eq!(rule("c.d"), "c.o: c.c check.h\n\ncheck.h:\n");
    assert_eq!(project.succeed("lanefold nvcc -MM c.c -MT all"), "all: \\\n  c.c \\\n  check.h\n");
    assert!(project.succeed("lanefold hipcc -E -x hip c.c -DVALUE=4").ends_with("int new = 4;\n"));
}

#[test]
fn wrong_command_lines_are_refused() {
    let project = Project::with(&["add.cu"]);
    project.write("loop", "-optf loop");
    for (line, complaint) in [
        ("nvcc add.cu -march=native", "unknown option '-march=native'"),
        ("nvcc add.cu -ptx", "'-ptx' is not supported"),
        ("nvcc add.cu -arch gfx90a", "unknown GPU architecture 'gfx90a'"),
        ("nvcc add.cu -gencode sm_80", "is not of the form"),
        ("nvcc add.cu -rdc=yes", "'-rdc=yes' takes one of false, true"),
        ("nvcc add.cu -m32", "takes one of 64"),
        ("nvcc add.cu -o", "'-o' needs a value"),
        ("nvcc add.cu -o add.cu", "the output would replace add.cu"),
        ("nvcc add.cu add.cu -c -o both.o", "several sources"),
        ("nvcc add.txt", "cannot tell what add.txt is"),
        ("nvcc absent.cu", "cannot read absent.cu"),
        ("nvcc -optf loop", "includes itself"),
        ("nvcc -O2", "no input file"),
        ("hipcc add.cu --offload-arch=sm_80", "unknown GPU architecture 'sm_80'"),
        ("hipcc add.cu --genco", "'--genco' is not supported"),
        ("hipcc add.cu --frobnicate", "--frobnicate"),
        ("toolkit .", "has other files"),
    ] {
        let said = project.fail(&format!("lanefold {line}"));
        assert!(said.contains(complaint), "{line}: {said}");
    }
}

#[test]
fn what_cannot_run_is_reported_with_its_line_and_leaves_no_output() {
    let project = Project::with(&[]);
    let undefined =
        "__device__ int absent(int);\n__global__ void k(int *x) { *x = absent(1); }\nint main() {}";
    let unknown = "__global__ void k() {\n    asm(\"pmevent 7;\");\n}";
    let lacking = "extern \"C\" int cufftDestroy(void *);\nint main() { return cufftDestroy(0); }";
    for (source, options, complaints) in [
        (undefined, "", ["k.cu:2:", "'absent(int)'", "-rdc=true"].as_slice()),
        (undefined, "-rdc=true", &["k.cu:2", "undefined reference to `absent(int)"]),
        (undefined, "-rdc=true -shared -Xcompiler -fPIC", &["k.cu:2:", "'absent(int)'"]),
        (unknown, "-c", &["k.cu:2:", "pmevent"]),
        (lacking, "-lcufft", &["cufftDestroy"]),
    ] {
        project.write("k.cu", source);
        let said = project.fail(&format!("lanefold nvcc k.cu {options} -o output"));
        assert!(complaints.iter().all(|it| said.contains(it)), "{options}: {said}");
        assert!(!project.path().join("output").exists());
    }
}
