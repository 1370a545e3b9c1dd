//! The run-time API, by programs that check what it does.

use std::fs;

use crate::project::Project;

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
    built("hipcc runtime.hip -lhipblas -lroctx64").succeed("./main");
}

#[test]
fn cublas_computes_what_its_routines_define() {
    built("nvcc blas.cpp -lcublas -lnvToolsExt").succeed("./main");
}

#[track_caller]
fn built(command: &str) -> Project {
    let project = Project::with(&["runtime_api"]);
    project.succeed(&format!("lanefold {command} -o main"));
    project
}
