//! Libraries, separate compilation, other linkers, and programs that an earlier release has built.

use std::fs;

use crate::project::Project;

#[test]
fn device_code_is_linked_across_archives_by_any_linker() {
    let project = Project::with(&["separate"]);
    project.succeed("lanefold toolkit kit");
    project.succeed("kit/bin/nvcc -dc library.cu main.cu plain.cpp -O2");
    project.succeed("kit/bin/nvcc -lib -rdc=true padding.cu -o libpadding.a");
    project.succeed("kit/bin/nvcc -lib library.o -o libshapes.a");
    project.succeed("kit/bin/nvcc main.o plain.o -L. -lpadding,shapes -o ours");
    assert_eq!(project.succeed("./ours"), "linked\n");

    project.succeed("kit/bin/nvcc -dlink main.o libshapes.a libpadding.a -o link.o");
    project.succeed(
        "g++ main.o plain.o link.o libshapes.a libpadding.a -Lkit/lib64 -lcudart -o theirs",
    );
    // A program needs no kit, and its kernels are found in the cache.
    fs::remove_dir_all(project.path().join("kit")).unwrap();
    let outcome = project.run("LANEFOLD_LOG=debug ./theirs");
    assert_eq!(outcome.out, "linked\n", "{}", outcome.err);
    assert!(outcome.err.contains("found the code in the cache"), "{}", outcome.err);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn objects_of_format_1_still_link_and_run() {
    let project = Project::with(&["stored"]);
    for (compiler, object) in [("nvcc", "format-1-cuda.o"), ("hipcc -fgpu-rdc", "format-1-hip.o")] {
        project.succeed(&format!("lanefold {compiler} {object} -o main"));
        assert_eq!(project.succeed("./main"), "launch 41\n81280 of 81280\n", "{object}");
    }
}

#[test]
fn cmake_takes_the_toolkit_for_both_languages() {
    let project = Project::with(&["cmake", "separate", "warps.hip"]);
    project.succeed("lanefold toolkit kit");
    let kit = project.path().join("kit/bin").display().to_string();
    project.succeed(&format!("CUDACXX={kit}/nvcc HIPCXX={kit}/amdclang++ cmake -S . -B build"));
    project.succeed("cmake --build build");
    assert_eq!(project.succeed("build/separate"), "linked\n");
    assert_eq!(project.succeed("build/lanes"), "64\n");
}

#[test]
#[ignore = "it needs Open MPI"]
fn ranks_of_mpi_share_the_cores_and_the_cache() {
    let project = Project::with(&["ranks.cu"]);
    project.succeed("lanefold nvcc -ccbin mpicxx ranks.cu -o ranks");
    // All stays on this machine.
    let start = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader \
        --mca oob_tcp_if_include lo -x LANEFOLD_LOG=debug";
    let cores = project.succeed("nproc --all").trim().parse::<usize>().unwrap();
    let unbound = project.run(&format!("{start} -np 2 --bind-to none ./ranks"));
    assert_eq!(unbound.out, format!("49995000 {}\n", 2 * (cores / 2).max(1)), "{}", unbound.err);
    let bound = project.run(&format!("{start} -np 2 --bind-to hwthread:overload-allowed ./ranks"));
    assert_eq!(bound.out, "49995000 2\n", "{}", bound.err);
    assert!(!bound.err.contains("finished generating code"), "{}", bound.err);
    assert!(unbound.err.contains("finished generating code"), "{}", unbound.err);
}
