//! Explanations for NVIDIA's GPUs. A script stands in for `ptxas`, whose figures vary with its
//! version; `benchmarks/nvidia/frames.py` compares with the real one.

use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use serde_json::{Value, json};

use crate::{LANEFOLD, column, command, kernels, place_of, text};

const PLAIN: &str = "blocks.cu --target sm_90";
const PROMOTED: &str = "blocks.cu --target sm_90 --promote-alloca";

/// What `ptxas` might say of `blocks.cu`, were `fill` recursive.
const FIGURES: &str = "\
ptxas info    : Compiling entry function 'unbounded_40_' for 'sm_90'
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 72 registers, used 0 barriers
ptxas info    : Compiling entry function 'places' for 'sm_90'
    96 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads
ptxas info    : Used 30 registers, used 0 barriers, 29600 bytes smem
ptxas info    : Function properties for _Z4fillPii
    184 bytes stack frame, 84 bytes spill stores, 84 bytes spill loads";

/// Explains with a `ptxas` that says `messages` and ends with `status`.
fn with_ptxas(messages: &str, status: u8) -> (Value, String) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let ptxas = folder.path().join("ptxas");
    // A child writes it: a file that this process has had open for writing can be too busy to run.
    let script = format!("#!/bin/sh\necho \"{messages}\" >&2\nexit {status}\n");
    let draft = folder.path().join("draft");
    std::fs::write(&draft, script).expect("the folder is writable");
    std::fs::set_permissions(&draft, PermissionsExt::from_mode(0o755)).expect("it is ours");
    assert!(command("cp", "").args([&draft, &ptxas]).status().expect("cp runs").success());
    let mut explain = command(LANEFOLD, &format!("explain {PROMOTED} --json"));
    let Output { stdout, stderr, .. } =
        explain.env("LANEFOLD_PTXAS", ptxas).output().expect("it runs");
    let report: Value = serde_json::from_slice(&stdout).expect("JSON");
    (report["kernels"].clone(), String::from_utf8_lossy(&stderr).into_owned())
}

#[test]
fn text_shows_shared_memory_and_arrays() {
    assert_eq!(text(PROMOTED), include_str!("blocks.txt"));
}

#[test]
fn without_the_option_it_says_what_that_would_do() {
    let (plain, promoted) = (&kernels(PLAIN)[0], &kernels(PROMOTED)[0]);
    assert_eq!(column(&plain["arrays"], "place"), json!(vec!["local"; 3]));
    assert_eq!(column(&plain["arrays"], "place_if_promoted"), json!(["registers", "shared", null]));
    assert_eq!(column(&promoted["arrays"], "place"), json!(["registers", "shared", "local"]));
    assert_eq!(column(&plain["shared"], "kind"), json!(["static"]));
    assert_eq!(plain["resources"]["local_bytes"], 16 + 400 + 80);
}

#[test]
fn following_the_advice_moves_the_array() {
    let bounded = kernels(&format!("{PROMOTED} -DBOUNDS=__launch_bounds__(128)"));
    assert_eq!(place_of(&bounded[1], "history"), "shared");
}

#[test]
fn pointer_parameters_are_listed_by_their_names() {
    let kernel = &kernels("arrays.cl --target sm_90 --kernel borrows")[0];
    assert_eq!(column(&kernel["shared"], "name"), json!(["shared"]));
    assert_eq!(column(&kernel["shared"], "kind"), json!(["argument"]));
}

#[test]
fn resources_are_those_that_ptxas_reports() {
    let (kernels, _) = with_ptxas(FIGURES, 0);
    let expected = json!({"registers": 30, "spilled_bytes": 16, "local_bytes": 96,
        "dynamic_stack": true, "shared_bytes": 29600});
    assert_eq!(kernels[0]["resources"], expected);
    let occupancy = column(&kernels, "occupancy");
    assert_eq!(column(&occupancy, "warps"), json!([14, 24, 64]));
    assert_eq!(column(&occupancy, "limited_by"), json!([["shared"], ["registers"], []]));
    assert_eq!(place_of(&kernels[1], "history"), "registers");
}

#[test]
fn a_refusal_by_ptxas_is_a_warning() {
    let (kernels, errors) = with_ptxas("ptxas fatal : no such GPU", 1);
    assert!(
        errors.contains("warning: ptxas refuses") && errors.contains("no such GPU"),
        "{errors}"
    );
    assert_eq!(kernels[0]["resources"]["registers"], Value::Null);
}
