; PASS: select-accelerator-code
; CHECK-NOT: @count
; CHECK: @__hipstdpar_symbol_indirection_table = global { i64, ptr, { ptr, ptr } } zeroinitializer
; CHECK-NOT: @host
;
; The run time looks for the table even in a module with no kernel.

@count = global i32 1
@__hipstdpar_symbol_indirection_table = global { i64, ptr, { ptr, ptr } } poison

define void @host() {
  store i32 2, ptr @count
  ret void
}
