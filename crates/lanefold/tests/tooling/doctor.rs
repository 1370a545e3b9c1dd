use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use crate::support::Folder;

/// What is said of one part, on one line.
#[track_caller]
fn entry(report: &str, part: &str) -> String {
    let mut lines =
        report.lines().skip_while(|line| !line.get(10..).is_some_and(|it| it.starts_with(part)));
    let first = lines.next().unwrap_or_else(|| panic!("nothing on {part} in:\n{report}"));
    let all = [first].into_iter().chain(lines.take_while(|line| line.starts_with(' ')));
    all.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn it_finds_the_libraries_of_a_prefix_wherever_that_is() {
    let prefix = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [bin, lib, vendors] =
        ["bin", "lib/lanefold", "vendors"].map(|name| prefix.path().join(name));
    [&bin, &lib, &vendors].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::hard_link(env!("CARGO_BIN_EXE_lanefold"), bin.join("lanefold")).unwrap();
    for name in ["liblanefold_cudart.so", "liblanefold_opencl.so", "liblanefold_plugin.so"] {
        symlink(env::current_exe().unwrap().with_file_name(name), lib.join(name)).unwrap();
    }
    fs::write(vendors.join("any.icd"), format!("{}/liblanefold_opencl.so\n", lib.display()))
        .unwrap();

    let mut doctor = Command::new(bin.join("lanefold"));
    doctor.arg("doctor").env("OCL_ICD_VENDORS", vendors).env("XDG_CACHE_HOME", prefix.path());
    let output = doctor.env("ROCM_PATH", prefix.path()).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{report}");
    for part in
        ["LLVM", "CPU", "clang", "lld", "libclc", "C++", "CUDA", "cache", "OpenCL driver", "plugin"]
    {
        assert!(entry(&report, part).starts_with("ok "), "{report}");
    }
    assert!(entry(&report, "ROCm").starts_with("optional "), "{report}");
}

#[test]
fn it_tries_what_it_finds_and_says_how_to_get_what_fails() {
    let folder = Folder::new();
    folder.write("amdgcn-amd-amdhsa.bc", "damaged");
    folder.write("liblanefold_opencl.so", "damaged");
    let outcome = folder.run(
        "LANEFOLD_CLANG=/absent LANEFOLD_LLD=/bin/true LANEFOLD_LIBCLC=. XDG_CACHE_HOME=/dev/null
        OCL_ICD_VENDORS=./liblanefold_opencl.so doctor",
    );
    assert_eq!(outcome.status, 1);
    assert_eq!(
        outcome.err,
        "error: lanefold needs what is missing: clang, lld, libclc, C++ library\n"
    );
    for (part, start, end) in [
        ("CPU", "ok", ""),
        (
            "clang",
            "MISSING clang cannot run /absent",
            "needed for: HIP, CUDA and C++ to get it: apt install clang-22",
        ),
        ("lld", "MISSING", "apt install lld-22"),
        ("libclc", "MISSING libclc cannot use ./amdgcn-amd-amdhsa.bc", "apt install libclc-22"),
        ("cache", "optional cache cannot write in /dev/null/lanefold", ""),
        ("OpenCL driver", "optional OpenCL driver ./liblanefold_opencl.so", "lanefold's source"),
    ] {
        let entry = entry(&outcome.out, part);
        assert!(entry.starts_with(start) && entry.ends_with(end), "{entry}");
    }
}
