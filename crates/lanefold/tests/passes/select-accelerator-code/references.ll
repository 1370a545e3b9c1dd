; PASS: select-accelerator-code
; CHECK-NOT: {{dead|poison}}
; CHECK: @vtable = internal constant
; CHECK: @idle = internal global i32 3
; CHECK: @constructor = alias
; CHECK: @spare_name = alias
; CHECK: @chosen = ifunc
; CHECK-NOT: {{dead|poison}}
; CHECK: define void @virtual(
; CHECK: define void @base_constructor(
; CHECK: define ptr @resolver(
; CHECK: declare i32 @personality(
; CHECK: define void @in_vector(
; CHECK: define ptx_kernel void @on_nvidia(
; CHECK: define spir_kernel void @on_spir(
; CHECK-NOT: {{dead|poison}}
;
; Every kind of reference keeps a symbol. A dead variable or alias goes only if it would dangle.

@vtable = internal constant { [1 x i64] } { [1 x i64] [i64 ptrtoint (ptr @virtual to i64)] }
@idle = internal global i32 3
@dead_table = global [2 x ptr] [ptr @virtual, ptr @dead]
@dead_second_hand = global ptr getelementptr (i8, ptr @dead_table, i64 8)
@dead_label = global ptr blockaddress(@dead, %spot)

@constructor = alias void (), ptr @base_constructor
@spare_name = alias void (), ptr @base_constructor
@dead_alias = alias void (), ptr @dead
@chosen = ifunc void (), ptr @resolver
@dead_ifunc = ifunc void (), ptr @dead

define void @virtual() {
  ret void
}

define void @base_constructor() {
  ret void
}

define ptr @resolver() {
  ret ptr @virtual
}

declare i32 @personality(...)
declare void @dead_declaration()

define void @in_vector() {
  ret void
}

define ptr @dead() {
  br label %spot
spot:
  call void @dead_declaration()
  ret ptr null
}

define ptx_kernel void @on_nvidia(ptr %out) personality ptr @personality {
  store ptr @vtable, ptr %out
  call void @constructor(i32 1)
  ret void
}

define spir_kernel void @on_spir(ptr %out) {
  call void @chosen()
  store <2 x ptr> <ptr null, ptr @in_vector>, ptr %out
  ret void
}
