//! The library as a file. Its behaviour is tested by programs, in `lanefold`, for which this test has Cargo build it.

use std::env;
use std::process::Command;

#[test]
fn it_loads_no_llvm_or_cpp_library() {
    let library =
        env::current_exe().expect("it has a path").with_file_name("liblanefold_cudart.so");
    let output = Command::new("ldd").arg(library).output().expect("the C library has it");
    let needed = String::from_utf8_lossy(&output.stdout);
    assert!(needed.contains("libc.so"), "{output:?}");
    assert!(!["libLLVM", "libclang", "libstdc++"].iter().any(|it| needed.contains(it)), "{needed}");
}
