; PASS: lower-blocks
; EXIT: 1
; DIAG:      error: cannot determine the target of a block in function escaped: it is read from unknown memory
; DIAG-NEXT: in function writable: it is read from unknown memory
; DIAG-NEXT: in function external: it is returned by the external function 'elsewhere'
; DIAG-NEXT: in function recursive: it is returned by the recursive function 'ping'
; DIAG-NEXT: in function mismatched: it is returned by 'make', which cannot be inlined
; DIAG-NEXT: in function passed: it is passed to an unknown callee, '_Z5stashPv'
; DIAG-NEXT: in function passed: it is passed to an unknown callee{{$}}
; DIAG-NEXT: in function passed: it is stored in unknown memory
; DIAG-NEXT: in function null: it is null or undefined
; DIAG-NOT:  error

@variable = global ptr @child

declare ptr @spir_block_bind(ptr, i32, i32, ptr)
declare ptr @spir_get_block_invoke(ptr)
declare ptr @spir_get_block_context(ptr)
declare void @child(ptr)
declare ptr @elsewhere()
declare void @_Z5stashPv(ptr)

define internal ptr @make() {
  %block = call ptr @spir_block_bind(ptr @child, i32 0, i32 0, ptr null)
  ret ptr %block
}

define internal ptr @ping(i1 %c) {
  br i1 %c, label %stop, label %go
stop:
  %made = call ptr @make()
  ret ptr %made
go:
  %block = call ptr @pong()
  ret ptr %block
}

define internal ptr @pong() {
  %block = call ptr @ping(i1 true)
  ret ptr %block
}

define void @escaped() {
  %slot = alloca ptr
  store ptr @child, ptr %slot
  call void @_Z5stashPv(ptr %slot)
  %block = load ptr, ptr %slot
  call ptr @spir_get_block_context(ptr %block)
  ret void
}

define void @writable() {
  %block = load ptr, ptr @variable
  call ptr @spir_get_block_context(ptr %block)
  ret void
}

define void @external() {
  %block = call ptr @elsewhere()
  call ptr @spir_get_block_context(ptr %block)
  ret void
}

define void @recursive() {
  %block = call ptr @ping(i1 false)
  call ptr @spir_get_block_context(ptr %block)
  ret void
}

define void @mismatched() {
  %block = call ptr @make(i32 1)
  ret void
}

define void @passed(ptr %f) {
  %block = call ptr @make()
  call void @_Z5stashPv(ptr %block)
  call void %f(ptr %block)
  store ptr %block, ptr @variable
  ret void
}

define void @null() {
  %f = call ptr @spir_get_block_invoke(ptr null)
  call void %f(ptr null)
  ret void
}
