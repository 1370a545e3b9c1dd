//! Replacing a type gives the module that would have been written with the new one.

use lanefold_llvm::Module;

fn parse(text: &str) -> Module {
    Module::parse(text.as_bytes(), "test").expect("it is IR")
}

fn assert_same(module: &Module, expected: &str) {
    module.verify().expect("it is valid");
    assert_eq!(module.to_string(), parse(expected).to_string());
}

#[test]
fn an_address_space_is_replaced_everywhere_but_in_strings() {
    let program = |space: u32| {
        format!(
            r#"%pair = type {{ i32, ptr addrspace({space}) }}
            @text = constant [12 x i8] c"addrspace(4)"
            @table = internal addrspace({space}) constant [2 x i32] [i32 1, i32 2], align 16
            @self = addrspace({space}) constant %pair {{ i32 0, ptr addrspace({space}) @self }}
            @generic = global ptr addrspacecast (ptr addrspace({space}) @table to ptr)
            @other = alias i32, ptr addrspace({space}) @table
            define i32 @read(ptr addrspace({space}) noalias %p, ptr byval(%pair) %q) !tag !0 {{
            start:
              %copy = alloca %pair
              call void @llvm.memcpy.p0.p{space}.i64(ptr %copy, ptr addrspace({space}) @self, i64 16, i1 false)
              br label %loop
            loop:
              %at = phi ptr addrspace({space}) [ null, %start ], [ %field, %loop ]
              %field = getelementptr %pair, ptr addrspace({space}) %p, i64 0, i32 1
              %again = call i32 @read(ptr addrspace({space}) %at, ptr byval(%pair) %q)
              br label %loop
            }}
            !list = !{{!0}}
            !0 = !{{ptr @read, ptr addrspace({space}) @table}}"#
        )
    };
    let mut module = parse(&program(4));
    module.replace_address_space(4, 1).expect("it succeeds");
    assert_same(&module, &program(1));
}

#[test]
fn casts_between_the_merged_spaces_vanish() {
    let mut module = parse(
        "@x = addrspace(4) constant i32 1
        @p = global ptr addrspace(1) addrspacecast (ptr addrspace(4) @x to ptr addrspace(1))
        define ptr addrspace(1) @f(ptr addrspace(4) %p) {
          %cast = addrspacecast ptr addrspace(4) %p to ptr addrspace(1)
          ret ptr addrspace(1) %cast
        }",
    );
    module.replace_address_space(4, 1).expect("it succeeds");
    let expected = "@x = addrspace(1) constant i32 1
        @p = global ptr addrspace(1) @x
        define ptr addrspace(1) @f(ptr addrspace(1) %p) {
          ret ptr addrspace(1) %p
        }";
    assert_same(&module, expected);
}

#[test]
fn only_the_named_target_types_become_pointers() {
    let program = |queue: &str| {
        format!(
            r#"declare void @use({queue}, target("spirv.Event"))
            define void @f(target("spirv.Event") %event) {{
              call void @use({queue} zeroinitializer, target("spirv.Event") %event)
              ret void
            }}"#
        )
    };
    let mut module = parse(&program(r#"target("spirv.Queue")"#));
    module.replace_target_types(&["spirv.Queue"]).expect("it succeeds");
    assert_same(&module, &program("ptr"));
}
