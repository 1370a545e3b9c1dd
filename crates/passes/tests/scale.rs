//! The passes on modules too large to keep as files.

use std::iter::successors;

use lanefold_llvm::Module;
use lanefold_passes::Pass;

const DEPTH: usize = 100_000;

fn run(passes: &[&str], text: &str) -> Module {
    let module = Module::parse(text.as_bytes(), "generated").expect("the module parses");
    for name in passes {
        let diagnostics = (Pass::named(name).expect("the pass exists").run)(&module, None);
        assert_eq!(diagnostics.iter().find(|diagnostic| diagnostic.is_error()), None);
    }
    assert_eq!(module.verify(), Ok(()));
    module
}

fn lds_size(module: &Module, kernel: &str) -> Option<String> {
    module.function(kernel)?.attributes().text("amdgpu-lds-size")
}

#[test]
fn every_pass_sees_the_end_of_a_deep_call_chain() {
    let link = |i| format!("define void @f{i}() {{\n call void @f{}()\n ret void\n}}\n", i + 1);
    let chain: String = (0..DEPTH).map(link).collect();
    let text = format!(
        r#"target triple = "amdgcn-amd-amdhsa"
        @shared = addrspace(3) global [3 x i32] poison
        @_local_id_x = external global i64
        declare void @dead()
        declare void @free(ptr)
        declare void @__hipstdpar_free(ptr)
        define spir_kernel void @kernel() {{
          %array = alloca [64 x i32], addrspace(5)
          call void @f0()
          %id = load i64, ptr @_local_id_x
          %element = getelementptr i32, ptr addrspace(5) %array, i64 %id
          store i32 1, ptr addrspace(5) %element
          ret void
        }}
        {chain}
        define void @f{DEPTH}() {{
          store i64 1, ptr @_local_id_x
          store i32 1, ptr addrspace(3) @shared
          call void @free(ptr null)
          ret void
        }}"#
    );
    let passes = [
        "interpose-allocations",
        "select-accelerator-code",
        "lower-blocks",
        "hoist-work-item-loads",
        "promote-alloca",
        "lower-lds",
    ];
    let module = run(&passes, &text);
    assert!(module.function("dead").is_none() && module.function("free").is_none());
    assert_eq!(lds_size(&module, "kernel").as_deref(), Some("12"));
    let kernel = module.function("kernel").unwrap().insts();
    let load = kernel.iter().position(|inst| inst.name() == "id");
    let call = kernel.iter().position(|inst| inst.callee() == module.function("f0"));
    assert!(call < load, "the chain writes the placeholder, so its load must stay");
}

#[test]
fn a_block_travels_down_and_up_deep_chains() {
    let link = |i| {
        let next = i + 1;
        format!(
            "define internal void @down{i}(ptr %b) {{\n call void @down{next}(ptr %b)\n ret void\n}}
             define internal ptr @up{i}() {{\n %b = call ptr @up{next}()\n ret ptr %b\n}}\n"
        )
    };
    let depth = DEPTH / 2;
    let chains: String = (0..depth).map(link).collect();
    let text = format!(
        "declare ptr @spir_block_bind(ptr, i32, i32, ptr)
        declare ptr @spir_get_block_invoke(ptr)
        declare void @child()
        define spir_kernel void @kernel() {{
          %b = call ptr @up0()
          call void @down0(ptr %b)
          ret void
        }}
        {chains}
        define internal ptr @up{depth}() {{
          %b = call ptr @spir_block_bind(ptr @child, i32 0, i32 0, ptr null)
          ret ptr %b
        }}
        define internal void @down{depth}(ptr %b) {{
          %f = call ptr @spir_get_block_invoke(ptr %b)
          call void %f()
          ret void
        }}"
    );
    let module = run(&["lower-blocks"], &text);
    let calls: Vec<_> =
        successors(module.function("kernel"), |caller| caller.insts().first()?.callee()).collect();
    assert_eq!(calls.len(), depth + 3);
    assert_eq!(calls.last().copied(), module.function("child"));
}
