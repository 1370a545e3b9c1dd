; PASS: interpose-allocations
; RETURNS: 3
; CHECK: @allocator = global ptr @__hipstdpar_malloc
; CHECK: @real = global ptr @__libc_malloc
;
; The replacement counts a call, a call through data and a call through a stored address. It does
; not count its own call, or those by the hidden name.

@calls = global i32 0
@allocator = global ptr @malloc
@real = global ptr @__hipstdpar_hidden_malloc

declare ptr @malloc(i64)
declare ptr @__hipstdpar_hidden_malloc(i64)

define ptr @__hipstdpar_malloc(i64 %size) {
  %old = atomicrmw add ptr @calls, i32 1 monotonic
  %p = call ptr @malloc(i64 %size)
  ret ptr %p
}

define i32 @main() {
  %slot = alloca ptr
  call ptr @malloc(i64 1)
  %from_data = load ptr, ptr @allocator
  call ptr %from_data(i64 2)
  store ptr @malloc, ptr %slot
  %stored = load ptr, ptr %slot
  call ptr %stored(i64 3)
  call ptr @__hipstdpar_hidden_malloc(i64 4)
  %real = load ptr, ptr @real
  call ptr %real(i64 5)
  %count = load i32, ptr @calls
  ret i32 %count
}
