//! The compilers' command lines.

use crate::project::build_and_run;

#[test]
fn a_program_is_built_and_runs() {
    assert_eq!(build_and_run("nvcc", "add.cu"), "2998\n");
}
