//! Private arrays keep their meaning when they are promoted for NVIDIA's GPUs.

use crate::support::Folder;
use crate::{arrays, check_for, seeds};

const TRIANGLE: &str = "
kernel void k(global const float *in, global float *out) {
    float a[8][8];
    uint id = get_global_id(0);
    for (int i = 0; i < ROWS; i++)
        PRAGMA for (int j = 0; j <= i; j++) {
            float sum = in[id + 8 * i + j];
            for (int k = 0; k < j; k++) sum -= a[i][k] * a[j][k];
            a[i][j] = sum / (1 + sum * sum);
        }
    out[id] = a[7][7];
}";

#[test]
fn random_arrays_in_registers_and_shared_memory() {
    let options = "--promote-alloca --global 16,8 --local 8,4";
    let check = |seed| check_for("sm_90", seed, "k.cl", &arrays::kernel(seed), options);
    let remarks: String = seeds().step_by(2).map(check).collect();
    for place in ["registers\n", "shared memory, interleaved"] {
        assert!(remarks.contains(place), "no array went to {place}:\n{remarks}");
    }
}

#[test]
fn loops_are_unrolled_where_that_makes_every_index_constant() {
    let folder = Folder::new();
    let has_array = |rows: &str, pragma: &str, option: &str| {
        folder.write("k.cl", TRIANGLE.replace("ROWS", rows).replace("PRAGMA", pragma));
        let built = folder.run(&format!("build k.cl --target sm_90 {option} --emit llvm-ir -o -"));
        assert_eq!((built.status, &*built.err), (0, ""));
        built.out.contains("= alloca")
    };
    assert!(has_array("8", "", ""));
    assert!(has_array("in[0]", "", "--promote-alloca"));
    assert!(has_array("8", r#"_Pragma("nounroll")"#, "--promote-alloca"));
    assert!(!has_array("8", "", "--promote-alloca"));
    let checked = folder.succeed("check k.cl --target sm_90 --promote-alloca --global 64");
    assert!(checked.contains("the same before and after"), "{checked}");
}

#[test]
fn an_array_that_a_loop_fills_with_constants_becomes_a_table() {
    let folder = Folder::new();
    folder.write("k.cl", include_str!("../../../../benchmarks/amd/cases/constant_table.cl"));
    let checked = folder.run("check k.cl --target sm_90 --promote-alloca --remarks");
    assert!(checked.err.contains("moved to read-only global memory"), "{}", checked.err);
    assert!(checked.out.contains("the same before and after"), "{}", checked.out);
}
