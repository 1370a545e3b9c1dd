; PASS: select-accelerator-code
; CHECK: @__hipstdpar_symbol_indirection_table = {{.*}} { i64 2, ptr @indirection.entries,
; CHECK-NOT: @entries =
; CHECK: [{ ptr, ptr } { ptr @name, ptr @slot }, { ptr, ptr } { ptr @name.new, ptr @slot.new }]
; CHECK: load ptr, ptr @slot.new
; CHECK: load ptr, ptr @slot,
;
; The entries of an earlier run stay, and their slots get no slots of their own.

@__hipstdpar_symbol_indirection_table = global { i64, ptr, { ptr, ptr } } { i64 1, ptr @entries, { ptr, ptr } poison }
@entries = private constant [1 x { ptr, ptr }] [{ ptr, ptr } { ptr @name, ptr @slot }]
@name = private constant [4 x i8] c"old\00"
@slot = private externally_initialized global ptr null
@new = global i32 0

define amdgpu_kernel void @kernel() {
  %old = load ptr, ptr @slot
  store ptr @new, ptr %old
  ret void
}
