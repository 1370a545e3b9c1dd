use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::fd::FromRawFd;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::ptr;

use crate::support::Folder;

#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    folder.write("completions", folder.succeed("completions bash"));
    let script = r#". ./completions
        COMP_WORDS=(lanefold "$@") COMP_CWORD=$#
        _lanefold lanefold "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo -n "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("doc", "doctor"),
        ("run --glo", "--global"),
        ("build --emit ll", "llvm-ir llvm-bc"),
        ("build --target sm_9", "sm_90 sm_90a"),
        ("opt --passes lower", "lower-lds lower-blocks"),
    ] {
        let mut bash = Command::new("bash");
        let output = bash
            .args(["-c", script, "bash"])
            .args(typed.split(' '))
            .current_dir(folder.path())
            .output();
        assert_eq!(String::from_utf8_lossy(&output.unwrap().stdout), offered);
    }
    assert!(folder.succeed("completions zsh").starts_with("#compdef lanefold"));
    assert_eq!(folder.run("completions csh").status, 2);
}

/// The screen's end and the program's.
#[allow(unsafe_code, reason = "the standard library makes no terminals")]
fn terminal() -> (File, File) {
    let (mut screen, mut program) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or may be null, and both descriptors are new.
    let ends = unsafe {
        assert_eq!(
            libc::openpty(&mut screen, &mut program, ptr::null_mut(), ptr::null(), &size),
            0
        );
        [screen, program].map(|end| File::from_raw_fd(end))
    };
    // Unlike those, the copies are not inherited by the programs of other tests.
    ends.map(|end| end.try_clone().unwrap()).into()
}

#[test]
fn a_slow_build_of_several_files_shows_a_bar_on_a_terminal_only() {
    let folder = Folder::new();
    folder.write("first.ll", "");
    // The front end takes until it is let go.
    folder.write(
        "clang",
        "#!/bin/sh\nfor _ in $(seq 600); do [ -e go ] || sleep 0.1; done; exec clang-22 \"$@\"",
    );
    fs::set_permissions(folder.path().join("clang"), Permissions::from_mode(0o755)).unwrap();
    let start = |errors: Stdio| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanefold"));
        command.args(["build", "first.ll", "saxpy.cl", "--target", "cpu", "-o", "/dev/null"]);
        command.current_dir(folder.path()).env("LANEFOLD_CLANG", "./clang").env("TERM", "xterm");
        command.stderr(errors).spawn().unwrap()
    };
    let (mut screen, program) = terminal();
    let (piped, mut watched) = (start(Stdio::piped()), start(program.into()));

    let (mut shown, mut chunk) = (String::new(), [0; 4096]);
    while let Ok(length @ 1..) = screen.read(&mut chunk) {
        shown += &String::from_utf8_lossy(&chunk[..length]);
        if shown.contains("1/2 saxpy.cl") {
            folder.write("go", "");
        }
    }
    assert!(watched.wait().unwrap().success() && folder.read("go").is_some(), "{shown:?}");
    assert!(shown.ends_with("\r\x1b[2K"), "the bar is not erased: {shown:?}");
    assert_eq!(piped.wait_with_output().unwrap().stderr, b"");
}
