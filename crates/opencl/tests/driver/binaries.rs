//! Program binaries.

use crate::host::*;
use crate::programs::{WRITES_VALUE, compile, link};

fn binary_of(program: cl_program) -> Vec<u8> {
    let mut bytes = vec![0u8; info!(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES)).get()];
    ok!(clGetProgramInfo(
        program,
        CL_PROGRAM_BINARIES,
        8,
        address_of(&bytes.as_mut_ptr()),
        null_mut()
    ));
    bytes
}

fn open(host: &Host, bytes: &[u8]) -> Result<cl_program, cl_int> {
    let mut status = 1;
    let program = create!(clCreateProgramWithBinary(
        host.context,
        1,
        &host.device,
        &bytes.len(),
        &mut bytes.as_ptr(),
        &mut status
    ));
    assert_eq!(status, program.err().unwrap_or(CL_SUCCESS));
    program
}

#[test]
fn executables_and_objects_come_back() {
    let host = Host::new();
    let program = open(&host, &binary_of(host.build(WRITES_VALUE, "-DVALUE=6"))).unwrap();
    assert_eq!(host.result_of(program), 6);
    assert_eq!((host.try_build(program, ""), host.result_of(program)), (CL_SUCCESS, 6));
    let object =
        open(&host, &binary_of(compile(&host, &WRITES_VALUE.replace("VALUE", "7"), &[]))).unwrap();
    assert_eq!(host.result_of(link(&host, &[object], "").0), 7);
}

#[test]
fn any_damage_is_refused() {
    let host = Host::new();
    let whole = binary_of(host.build(WRITES_VALUE, "-DVALUE=6"));
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_eq!(open(&host, &flipped), Err(CL_INVALID_BINARY));
        assert_eq!(
            open(&host, &whole[..at]),
            Err(if at == 0 { CL_INVALID_VALUE } else { CL_INVALID_BINARY })
        );
    }
}

/// The file was built from `format-1.cl` with `-cl-std=CL3.0`, and must never change.
#[test]
fn a_binary_of_format_1_runs() {
    let host = Host::new();
    let program = open(&host, include_bytes!("binaries/format-1.bin")).unwrap();
    assert_eq!(host.try_build(program, ""), CL_SUCCESS, "{}", host.log(program));
    let buffer = host.buffer(&[0; 8]);
    let kernel = host.kernel_of(program, &[buffer]);
    set_arg(kernel, 1, [3, 100]);
    assert_eq!(host.launch(kernel, &[8], &[8]), CL_SUCCESS);
    assert_eq!(
        host.read::<i32>(buffer),
        (0..8).rev().map(|id| 3 * (1 << id) + 100 + 28 + 5).collect::<Vec<_>>()
    );
    assert_eq!(info!(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME)).text(), "line");
}
