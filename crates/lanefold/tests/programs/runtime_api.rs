//! The run-time API: its behaviour by running programs, and the manual's tables against the headers and the library.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use object::{Object, ObjectSymbol};

use crate::project::Project;

const PAGE: &str = include_str!("../../../../docs/cuda-api.md");

type Names = BTreeSet<String>;

#[test]
fn memory_of_every_kind_is_copied_and_filled() {
    built("nvcc memory.cu").succeed("./main");
}

#[test]
fn streams_keep_their_order_with_each_default_stream() {
    for kind in ["legacy", "per-thread"] {
        let printed = built(&format!("nvcc -default-stream {kind} streams.cu")).succeed("./main");
        assert_eq!(printed, "before the wait\nkernel 2\nafter the wait\nkernel 3\n");
    }
}

#[test]
fn graphs_are_built_captured_and_updated() {
    let project = built("nvcc graphs.cu");
    project.succeed("./main");
    let drawing = fs::read_to_string(project.path().join("graph.dot")).unwrap();
    assert!(drawing.contains("2 [label=\"append\"];\n    0 -> 2;\n    1 -> 2;\n}"), "{drawing}");
}

#[test]
fn bad_launches_and_faults_get_cudas_codes() {
    let outcome = built("nvcc -arch=sm_86 launches.cu").run("./main");
    assert_eq!(outcome.status, 0, "{}", outcome.err);
    assert!(outcome.err.contains("kernel 'store'"), "{}", outcome.err);
}

#[test]
fn hip_has_calls_of_its_own() {
    built("hipcc runtime.hip").succeed("./main");
}

#[test]
fn the_manual_lists_what_the_headers_declare_and_the_library_exports() {
    let project = Project::with(&[]);
    project.succeed("lanefold toolkit kit");
    let of_library = &listed("Supported") | &listed("Hints");
    let (of_headers, absent) = (listed("Defined in the headers"), listed("Not supported"));
    let mut called = Names::new();
    for (prefix, header) in [("cuda", "cuda_runtime.h"), ("hip", "hip/hip_runtime_api.h")] {
        let source = |names: &Names, line: fn(&str) -> String| {
            let lines = names.iter().filter(|name| name.starts_with(prefix)).map(|name| line(name));
            format!("#include <{header}>\n{}", String::from_iter(lines))
        };
        project.write(
            "names.cpp",
            source(&of_headers, |name| format!("namespace n {{ using ::{name}; }}\n")),
        );
        project.succeed("g++ -std=c++11 -isystem kit/include -fsyntax-only names.cpp");

        project
            .write("calls.c", source(&of_library, |name| format!("void *at_{name} = {name};\n")));
        for option in ["", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] {
            project.succeed(&format!(
                "gcc -std=c99 -isystem kit/include -aux-info declared -c calls.c {option}"
            ));
            called.extend(symbols(&project.path().join("calls.o"), false));
        }
        let declared = fs::read_to_string(project.path().join("declared")).unwrap();
        let names =
            declared.lines().filter_map(|line| line.split(" (").next()?.rsplit([' ', '*']).next());
        let is_listed =
            |name: &str| [&of_library, &of_headers, &absent].iter().any(|it| it.contains(name));
        let unlisted =
            Vec::from_iter(names.filter(|name| name.starts_with(prefix) && !is_listed(name)));
        assert_eq!(unlisted, [""; 0]);
    }

    let library =
        Path::new(env!("CARGO_BIN_EXE_lanefold")).with_file_name("deps/liblanefold_cudart.so");
    let of_clang = [
        "RegisterFatBinary",
        "RegisterFatBinaryEnd",
        "UnregisterFatBinary",
        "RegisterFunction",
        "RegisterVar",
        "RegisterTexture",
        "RegisterSurface",
        "PushCallConfiguration",
        "PushCallConfiguration_ptsz",
        "PopCallConfiguration",
    ];
    called.extend(of_clang.map(|name| format!("__cuda{name}")));
    let exported = symbols(&library, true);
    assert_eq!(&called ^ &exported, Names::new());
    assert_eq!(&absent & &exported, Names::new());
}

#[track_caller]
fn built(command: &str) -> Project {
    let project = Project::with(&["runtime_api"]);
    project.succeed(&format!("lanefold {command} -o main"));
    project
}

/// The calls in the first column of a section's table, each with its prefix.
fn listed(title: &str) -> Names {
    let section = PAGE.split("\n## ").find(|section| section.starts_with(title)).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let spellings = |name: &str| match name.starts_with(char::is_uppercase) {
        true => vec![format!("cuda{name}"), format!("hip{name}")],
        false => vec![name.into()],
    };
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).flat_map(spellings).collect()
}

/// Those that a library exports, or that an object needs.
fn symbols(path: &Path, are_exports: bool) -> Names {
    let bytes = fs::read(path).unwrap();
    let file = object::File::parse(bytes.as_slice()).unwrap();
    let all = if are_exports { file.dynamic_symbols() } else { file.symbols() };
    let wanted = all.filter(|symbol| symbol.is_undefined() != are_exports);
    let names = wanted.map(|symbol| symbol.name().unwrap());
    names.filter(|name| are_exports || name.starts_with(['c', 'h'])).map(String::from).collect()
}
