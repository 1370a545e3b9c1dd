//! What kernels take, how they fail, and how they launch others.

use crate::project::{Project, build_and_run};

#[test]
fn a_parameter_may_have_any_type() {
    build_and_run("nvcc --extended-lambda", "kernel_parameters.cu");
}

#[test]
fn a_kernel_launches_others_in_order() {
    build_and_run("nvcc -rdc=true", "kernels_launch.cu");
}

#[test]
fn a_fault_names_its_kernel_and_spares_the_host() {
    let project = Project::with(&["kernel_faults.cu"]);
    project.succeed("lanefold nvcc kernel_faults.cu -o main");
    let outcome = project.run("./main");
    assert_eq!(
        (outcome.status, &*outcome.out),
        (0, "the host's handler has run\n"),
        "{}",
        outcome.err
    );
    for message in [
        "in kernel 'store', a work-item of group 0,0,0 accessed memory through a null pointer",
        "in kernel 'keep_waiting', a work-item of group 1,0,0 accessed memory",
        "in kernel 'overflow', a work-item of group 0,0,0 overflowed the stack",
        "in kernel 'meet', a work-item of group 2,0,0 accessed memory",
        "waited for the whole grid, which only a cooperative launch allows",
        "in kernel 'call', a work-item of group 0,0,0 executed a trap",
    ] {
        assert!(outcome.err.contains(message), "{message}\n{}", outcome.err);
    }
}

#[test]
fn an_error_in_a_lambda_of_a_template_has_its_line() {
    let project = Project::with(&[]);
    let source = "struct Pair { float x; Pair(float, float) {} };
        template <class T> void use(T) {}
        template <int> void run() { [&] { Pair half(1.f); use(half); }(); }
        int main() { run<0>(); }";
    project.write("k.cu", source);
    let message = project.fail("lanefold nvcc k.cu");
    assert!(
        message.contains("k.cu:3:") && message.contains("no matching constructor"),
        "{message}"
    );
}
