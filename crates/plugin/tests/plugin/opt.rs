//! `opt -load-pass-plugin`, and `llc`.

use lanefold_llvm::Module;
use lanefold_passes::Pass;

use crate::Project;

/// Has work for every pass.
const WORK: &str = r#"
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison
@_local_id_x = external addrspace(1) global i32

declare ptr @malloc(i64)
declare ptr @__hipstdpar_malloc(i64)
declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)

define void @body(ptr %context) { ret void }

define ptr @host() {
  %memory = call ptr @malloc(i64 4)
  ret ptr %memory
}

define amdgpu_kernel void @k(i32 %i) !kernel_arg_access_qual !{} {
  %array = alloca [4 x i32], addrspace(5)
  %block = call ptr @spir_block_bind(ptr @body, i32 0, i32 0, ptr null)
  %invoke = call ptr @spir_get_block_invoke(ptr %block)
  call void %invoke(ptr null)
  %id = load i32, ptr addrspace(1) @_local_id_x
  %element = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 %id, ptr addrspace(5) %element
  %first = load i32, ptr addrspace(5) %array
  store i32 %first, ptr addrspace(3) @cell
  ret void
}"#;

/// Needs more LDS than gfx90a has, and less than gfx950.
const LARGE: &str = r#"
target triple = "amdgcn-amd-amdhsa"
@large = internal addrspace(3) global [20000 x i32] poison
define amdgpu_kernel void @one() ATTRIBUTES { store i32 1, ptr addrspace(3) @large  ret void }
define amdgpu_kernel void @two() ATTRIBUTES { store i32 2, ptr addrspace(3) @large  ret void }"#;

fn large(attributes: &str) -> Project {
    Project::with(&[("large.ll", &LARGE.replace("ATTRIBUTES", attributes))])
}

#[test]
fn each_pass_does_in_opt_what_it_does_alone() {
    let project = Project::with(&[("work.ll", WORK)]);
    // A round trip, since text does not keep the order of uses.
    let normal = |ir: &str| Module::parse(ir.as_bytes(), "work.ll").unwrap().to_string();
    for pass in Pass::ALL {
        let module = Module::parse(WORK.as_bytes(), "work.ll").unwrap();
        (pass.run)(&module, None);
        let in_opt =
            normal(&project.opt(0, &format!("-passes=lanefold-{} work.ll", pass.name)).output);
        assert_eq!(in_opt, normal(&module.to_string()), "{}", pass.name);
        assert_ne!(in_opt, normal(WORK), "{}", pass.name);
    }
}

#[test]
fn other_names_are_refused() {
    for name in ["lanefold-nothing", "lanefold-spvblocks", "lower-lds"] {
        large("").opt(1, &format!("-passes={name} large.ll")).says_once("unknown pass name");
    }
}

#[test]
fn the_processor_is_the_functions_or_else_the_machines() {
    let lower = "-passes=lanefold-lower-lds large.ll";
    let fits = r#""amdgpu-lds-size"="80000""#;
    assert!(large("").opt(0, &format!("-mcpu=gfx950 {lower}")).output.contains(fits));
    let named = large(r#""target-cpu"="gfx950""#);
    assert!(named.opt(0, &format!("-mcpu=gfx90a {lower}")).output.contains(fits));
}

#[test]
fn every_error_is_shown() {
    let printed = large("").opt(1, "-mcpu=gfx90a -passes=lanefold-lower-lds large.ll");
    printed.says_once("exceeds limit (65536) in function 'one'");
    printed.says_once("exceeds limit (65536) in function 'two'");
    assert_eq!(printed.output, "");
}

#[test]
fn a_warning_does_not_fail() {
    let project = Project::with(&[("host.ll", &WORK.replace("__hipstdpar_malloc", "other"))]);
    let printed = project.opt(0, "-passes=lanefold-interpose-allocations host.ll");
    printed.says_once("warning: ");
    printed.says_once("cannot be interposed, missing: __hipstdpar_malloc");
}

#[test]
fn remarks_are_shown_on_request() {
    let project = Project::with(&[("work.ll", WORK)]);
    let promote = "-passes=lanefold-promote-alloca work.ll";
    assert_eq!(project.opt(0, promote).messages, "");
    let printed = project.opt(0, &format!("-pass-remarks=lanefold-promote-alloca {promote}"));
    printed.says_once("'array' (16 bytes) moved to 4 registers");
}

#[test]
fn analyses_are_made_anew_after_a_pass() {
    let analyse = "function(require<domtree>)";
    let passes = format!("-passes={analyse},lanefold-lower-lds,{analyse} -debug-pass-manager");
    let printed = large("").opt(0, &format!("-mcpu=gfx950 {passes} large.ll"));
    assert_eq!(
        printed.messages.matches("Running analysis: DominatorTreeAnalysis on one").count(),
        2
    );
}

#[test]
fn a_function_with_no_settings_keeps_the_machines() {
    let options = "-mcpu=gfx1100 -mattr=+wavefrontsize64 -pass-remarks=lanefold work.ll -o -";
    let project = Project::with(&[("work.ll", WORK)]);
    let printed = project.run(0, "llc", &format!("-load-pass-plugin ./plugin.so {options}"));
    printed.says_once("the LDS frame takes 4 bytes");
    assert!(printed.output.contains(".wavefront_size: 64"), "{}", printed.output);
}

#[test]
fn arrays_for_nvidia_move_only_when_the_pass_is_named() {
    let kernel = r#"target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @k(ptr %p, i32 %i, i32 %j) "nvvm.maxntid"="128" {
          %array = alloca [16 x i32]
          call void @llvm.memcpy(ptr %array, ptr %p, i64 64, i1 false)
          %to = getelementptr inbounds i32, ptr %array, i32 %i
          store i32 0, ptr %to
          %from = getelementptr inbounds i32, ptr %array, i32 %j
          %word = load i32, ptr %from
          store i32 %word, ptr %p
          ret void
        }"#;
    let project = Project::with(&[("k.ll", kernel)]);
    let stays =
        |passes| project.opt(0, &format!("-passes={passes} k.ll")).output.contains("alloca");
    assert!(stays("default<O2>") && !stays("lanefold-promote-alloca"));
}
