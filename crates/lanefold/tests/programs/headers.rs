//! What programs take from the vendors' headers beyond the run-time API: textures, random numbers and maths.

use std::fs;

use crate::project::Project;

#[test]
fn textures_and_surfaces_follow_cudas_rules() {
    let project = Project::with(&["headers"]);
    run(&project, "nvcc textures.cu");
    run(&project, "nvcc -std=c++11 references.cu");
    run_as_hip(&project, "references");
}

#[test]
fn random_numbers_are_those_of_curand() {
    let project = Project::with(&["headers"]);
    run(&project, "nvcc -O1 random.cu -lcurand");
    project.write("draw.cu", "#include <curand_kernel.h>
        int main() { curandState state; curand_init(1, 2, 3, &state); return curand_uniform(&state) <= 0; }");
    run_as_hip(&project, "draw");
}

#[test]
fn maths_agrees_with_the_hosts() {
    let project = Project::with(&["headers"]);
    project.succeed("lanefold nvcc -c narrow_floats.cpp");
    run(&project, "nvcc maths.cu narrow_floats.o");
}

#[track_caller]
fn run(project: &Project, command: &str) {
    project.succeed(&format!("lanefold {command} -o main"));
    project.succeed("./main");
}

#[track_caller]
fn run_as_hip(project: &Project, stem: &str) {
    let source = fs::read_to_string(project.path().join(format!("{stem}.cu"))).unwrap();
    let source = source.replace("<curand_kernel", "<hiprand/hiprand_kernel");
    project.write("main.hip", source.replace("cuda", "hip").replace("curand", "hiprand"));
    run(project, "hipcc main.hip");
}
