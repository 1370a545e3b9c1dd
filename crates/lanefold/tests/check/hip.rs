//! HIP and CUDA files in each command.

use crate::support::Folder;

const CLASSICS: &str = include_str!("../cpu/hip/classics.cu");

#[test]
fn the_classic_kernels_build_and_pass_the_check() {
    let folder = Folder::new();
    for file in ["a.cu", "a.hip"] {
        folder.write(file, CLASSICS);
        let verdicts = folder.succeed(&format!("check {file} --target gfx90a"));
        assert_eq!(verdicts.matches("the same before and after").count(), 3, "{verdicts}");
        assert!(!verdicts.contains("(0 numbers"), "{verdicts}");
        // This builds a code object, and reads its metadata.
        let text = folder.succeed(&format!("explain {file} --target gfx90a --kernel product"));
        assert!(text.starts_with("kernel product<16>") && text.contains("2048 bytes"), "{text}");
        assert!(!text.contains("lanefold"), "{text}");
    }
}

#[test]
fn run_knows_the_parameters_and_fills_variables() {
    let folder = Folder::new();
    folder.write(
        "a.cu",
        r#"__constant__ int scale[2];
        extern "C" __global__ void k(const float3 *in, unsigned *out, int3 shift, bool negate) {
            extern __shared__ int room[];
            *room = in[1].z * scale[0] + shift.z + scale[1];
            *out = negate ? -*room : *room;
        }
        __global__ void twin(int *) {}
        __global__ void twin(float *) {}"#,
    );
    folder.write("scale.bin", 10i32.to_ne_bytes());
    folder.write("long.bin", [0; 12]);
    let run = |options: &str| folder.run(&format!("run a.cu --global 1 {options}"));
    let outcome = run("--kernel k --set scale=scale.bin -- iota:2 zeros:1 1,2,3 1 local:4");
    assert_eq!(outcome.out, "out: uint[1] = 4294967243\n", "{}", outcome.err);
    for (options, wanted) in [
        ("--kernel k -- 1", "(float3* in, unsigned int* out, int3 shift, bool negate)"),
        ("--kernel k -- iota:2 zeros:1 1,2,3 1 local:300000", "bytes of dynamic shared memory"),
        ("--kernel k --set scale=long.bin", "'scale' has 8 bytes, not 12"),
        ("--kernel twin", "any of the kernels twin(int*), twin(float*)"),
    ] {
        let outcome = run(options);
        assert!(outcome.status == 1 && outcome.err.contains(wanted), "{}", outcome.err);
    }
}

#[test]
fn ptx_for_amd_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.write(
        "a.cu",
        r#"__global__ void k(int *out) {
            asm volatile("" ::: "memory");
            asm("mov.u32 %0, %%laneid;" : "=r"(*out));
        }"#,
    );
    let message = folder.run("build a.cu --target gfx90a").err;
    assert!(message.starts_with("a.cu:3:") && message.contains("inline"), "{message}");
}
