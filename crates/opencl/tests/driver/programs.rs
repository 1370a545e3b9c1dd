//! Building, compiling and linking.

use std::ffi::{CString, c_void};
use std::fs;

use crate::host::*;

pub const WRITES_VALUE: &str = "kernel void k(global int* p) { *p = VALUE; }";

pub fn compile(host: &Host, text: &str, headers: &[(&str, &str)]) -> cl_program {
    let programs: Vec<_> = headers.iter().map(|(_, text)| host.source(text)).collect();
    let names: Vec<_> = headers.iter().map(|(name, _)| c_string(name)).collect();
    let mut pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
    let (programs, names) = if headers.is_empty() {
        (null(), null_mut())
    } else {
        (programs.as_ptr(), pointers.as_mut_ptr())
    };
    let program = host.source(text);
    let status = cl!(clCompileProgram(
        program,
        0,
        null(),
        null(),
        headers.len() as u32,
        programs,
        names,
        None,
        null_mut()
    ));
    assert_eq!(status, CL_SUCCESS, "{}", host.log(program));
    program
}

pub fn link(host: &Host, inputs: &[cl_program], options: &str) -> (cl_program, cl_int) {
    let (options, count, mut status) = (c_string(options), inputs.len() as u32, 1);
    let program = cl!(clLinkProgram(
        host.context,
        0,
        null(),
        options.as_ptr(),
        count,
        inputs.as_ptr(),
        None,
        null_mut(),
        &mut status
    ));
    (program, status)
}

#[test]
fn what_does_not_compile_gives_a_log_with_its_line() {
    let host = Host::new();
    let deep = format!("kernel void k(global int* p) {{\n*p = {}1; }}", "- ".repeat(2_000_000));
    for (text, words) in [
        ("kernel void k() {\n  nonsense; }", "program.cl:2:3: error: use of undeclared identifier"),
        (
            "int f(int);\nkernel void k(global int* p) { *p = f(1); }",
            "program.cl:2:37: error: the function 'f' is not defined",
        ),
        (
            "__attribute__((overloadable)) int f(int);\nkernel void k(global int* p) { *p = f(1); }",
            "program.cl:2:37: error: the function 'f(int)'",
        ),
        (
            "kernel void k() {\n  __asm__ volatile(\"nop\"); }",
            "program.cl:2:3: error: inline assembly",
        ),
        ("#include \"/dev/zero\"", "program.cl:1:10: fatal error"),
        ("#pragma clang __debug crash\n#error alive", "program.cl:2:2: error: alive"),
        // Clang takes this for a function, so which of its errors comes is left to chance.
        ("\nkernel int not_a_function;", "program.cl:2:"),
        (&deep, "nests too deeply"),
    ] {
        let program = host.source(text);
        assert_eq!(host.try_build(program, ""), CL_BUILD_PROGRAM_FAILURE, "{words}");
        assert!(host.log(program).contains(words), "{}", host.log(program));
        assert_eq!(
            info!(clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BUILD_STATUS))
                .get::<i32>(),
            CL_BUILD_ERROR
        );
        assert_eq!(
            create!(clCreateKernel(program, c"k".as_ptr())),
            Err(CL_INVALID_PROGRAM_EXECUTABLE)
        );
    }
}

#[test]
fn warnings_are_logged_silenced_or_fatal() {
    let host = Host::new();
    let program = host.build("#warning mind this", "");
    assert!(host.log(program).contains("warning: mind this"));
    assert_eq!((host.try_build(program, "-w"), host.log(program)), (CL_SUCCESS, String::new()));
    assert_eq!(host.try_build(program, "-Werror"), CL_BUILD_PROGRAM_FAILURE);
}

#[test]
fn options_are_split_as_other_drivers_split_them() {
    let (host, folder) =
        (Host::new(), tempfile::Builder::new().prefix("with space").tempdir().unwrap());
    fs::write(folder.path().join("five.h"), "#define FIVE 5").unwrap();
    let program = host
        .source(&format!("#if __has_include(<five.h>)\n#include <five.h>\n#endif\n{WRITES_VALUE}"));
    let path = folder.path().display().to_string();
    for (options, value) in [
        (" -D VALUE=1\n-cl-no-subgroup-ifp\t-cl-denorms-are-zero", 1),
        ("-D \"VALUE=1 + 1\" -cl-opt-disable -g", 2),
        ("-DVALUE=sizeof(\\\"ab\\\")", 3),
        ("-DVALUE='a'", 97),
        ("-Wp,-DFOUR=4,-DVALUE=FOUR", 4),
        ("-DVALUE=__OPENCL_C_VERSION__ -cl-std=CL3.0", 300),
        (&format!("-DVALUE=FIVE -I \"{path}\""), 5),
        (&format!("-DVALUE=FIVE -I{}", path.replace(' ', "\\ ")), 5),
    ] {
        assert_eq!(host.try_build(program, options), CL_SUCCESS, "{}", host.log(program));
        assert_eq!(host.result_of(program), value);
    }
    for options in [
        "-frobnicate",
        "-cl-std=CL9.9",
        "-cl-Mad-Enable",
        "-D",
        "-D\"open",
        "-create-library",
        "file.cl",
        "-Wp,-MD,written.d",
        "-include-pch",
    ] {
        assert_eq!(host.try_build(program, options), CL_INVALID_BUILD_OPTIONS, "{options}");
    }
}

#[test]
fn a_program_cannot_be_rebuilt_while_it_has_kernels() {
    let host = Host::new();
    let program = host.build(WRITES_VALUE, "-DVALUE=1");
    let kernel = host.kernel_of(program, &[]);
    assert_eq!(host.try_build(program, "-DVALUE=2"), CL_INVALID_OPERATION);
    ok!(clReleaseKernel(kernel));
    assert_eq!((host.try_build(program, "-DVALUE=2"), host.result_of(program)), (CL_SUCCESS, 2));
}

#[test]
fn objects_and_libraries_link_with_headers_from_memory() {
    let host = Host::new();
    let headers = [
        ("lib/twice.h", "#pragma once\n#include \"../base.h\"\nint twice(int);"),
        ("base.h", "constant int base = 21;"),
    ];
    let main = "#include <lib/twice.h>\n#include \"./lib/twice.h\"\nkernel void k(global int* p) { *p = twice(base); }";
    let (main, helper) =
        (compile(&host, main, &headers), compile(&host, "int twice(int x) { return 2 * x; }", &[]));
    let (library, _) = link(&host, &[helper], "-create-library");
    let kind = |program| {
        info!(clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BINARY_TYPE)).get::<u32>()
    };
    let (whole, status) = link(&host, &[main, library], "-cl-fast-relaxed-math");
    assert_eq!((status, host.result_of(whole)), (CL_SUCCESS, 42));
    assert_eq!(
        [main, library, whole].map(kind),
        [
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            CL_PROGRAM_BINARY_TYPE_LIBRARY,
            CL_PROGRAM_BINARY_TYPE_EXECUTABLE
        ]
    );

    for (inputs, words) in
        [(&[main][..], "'twice' is not defined"), (&[main, helper, library], "multiply defined")]
    {
        let (program, status) = link(&host, inputs, "");
        assert_eq!(status, CL_LINK_PROGRAM_FAILURE);
        assert!(host.log(program).contains(words), "{}", host.log(program));
    }
    assert_eq!(host.try_build(whole, ""), CL_INVALID_OPERATION);
    assert_eq!(link(&host, &[main], "-DX").1, CL_INVALID_LINKER_OPTIONS);
    assert_eq!(link(&host, &[host.source("")], "").1, CL_INVALID_OPERATION);
}

#[test]
fn program_scope_variables_last_from_launch_to_launch_and_belong_to_one_build() {
    let host = Host::new();
    let text = "global int count = 10; kernel void k(global int* p) { *p = ++count; }";
    let [one, other] = [(); 2].map(|()| host.build(text, "-cl-std=CL3.0"));
    assert_eq!([one, one, other].map(|program| host.result_of(program)), [11, 12, 11]);
    assert_eq!(
        info!(clGetProgramBuildInfo(one, host.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))
            .get::<usize>(),
        4
    );
}

#[test]
fn any_of_very_many_kernels_keeps_what_it_calls_and_shares() {
    let host = Host::new();
    // An odd one calls the one before it, which for some lies in another batch.
    let kernel = |i: i32| {
        let call = if i % 2 == 1 { format!("k{}(p);", i - 1) } else { String::new() };
        format!("kernel void k{i}(global int* p) {{ *p += ++count * {i}; {call} }}")
    };
    let kernels: String = (2..200).map(kernel).collect();
    let first = "global int count; kernel void k(global int* p) { *p = count; }";
    let program = host.build(&format!("{first} {kernels}"), "-cl-std=CL3.0");
    for (i, sum) in [(65, 65 + 2 * 64), (199, 3 * 199 + 4 * 198), (64, 5 * 64), (66, 6 * 66)] {
        let buffer = host.buffer(&[0]);
        let name = CString::new(format!("k{i}")).unwrap();
        let kernel = create!(clCreateKernel(program, name.as_ptr())).expect("a kernel");
        assert_eq!(set_arg(kernel, 0, buffer), CL_SUCCESS);
        assert_eq!(host.launch(kernel, &[1], &[]), CL_SUCCESS);
        assert_eq!(host.read::<i32>(buffer), [sum], "k{i}");
    }
    assert_eq!(host.result_of(program), 6);
}

#[test]
fn programs_mean_what_they_mean_on_other_drivers() {
    let host = Host::new();
    for (before, value, options) in [
        ("#include \"tests/driver/four.h\"", "FOUR", ""),
        ("inline int next(int x) { return x + 1; }", "next(3)", "-cl-opt-disable"),
        ("static float expf(float x) { return 1 + x; }", "expf(3)", ""),
        ("constant int c[4] = {0}; constant int* global end = c + 4;", "end - c", "-cl-std=CL2.0"),
    ] {
        let text = format!("{before}\n{}", WRITES_VALUE.replace("VALUE", value));
        assert_eq!(host.result_of(host.build(&text, options)), 4, "{before}");
    }
}

#[test]
fn what_can_never_run_fails_the_build_and_not_the_launch() {
    let host = Host::new();
    let mut accepted = Vec::new();
    for (text, words) in [
        (
            "extern constant int _n; kernel void k(global int* p) { *p = _n; }",
            "'_n' is not defined",
        ),
        ("int _f(void); kernel void k(global int* p) { *p = _f(); }", "'_f' is not defined"),
        (
            "kernel void k(global int* p) { local int a[4] __attribute__((aligned(256))); a[*p] = 1; *p = *a; }",
            "aligned to more than 128 bytes",
        ),
    ] {
        let program = host.source(text);
        match host.try_build(program, "-cl-std=CL2.0") {
            CL_BUILD_PROGRAM_FAILURE => {
                assert!(host.log(program).contains(words), "{}", host.log(program))
            }
            _ => accepted.push(text),
        }
    }
    assert_eq!(accepted, [""; 0]);
}

#[test]
fn the_callback_hears_of_a_build_with_invalid_options() {
    extern "C" fn record(program: cl_program, statuses: *mut c_void) {
        let status =
            info!(clGetProgramBuildInfo(program, Host::new().device, CL_PROGRAM_BUILD_STATUS));
        // SAFETY: the list below outlives the calls, which are made on its thread.
        unsafe { &mut *statuses.cast::<Vec<i32>>() }.push(status.get());
    }
    let (program, options, mut statuses) =
        (Host::new().source(""), c"-wrong".as_ptr(), Vec::<i32>::new());
    let (notify, data) = (Some(record as _), (&raw mut statuses).cast());
    assert_eq!(
        cl!(clBuildProgram(program, 0, null(), options, notify, data)),
        CL_INVALID_BUILD_OPTIONS
    );
    assert_eq!(
        cl!(clCompileProgram(program, 0, null(), options, 0, null(), null_mut(), notify, data)),
        CL_INVALID_COMPILER_OPTIONS
    );
    assert_eq!(statuses, [CL_BUILD_ERROR; 2]);
}
