; PASS: select-accelerator-code
; RETURNS: 42
; CHECK-NOT: @missing
;
; The program links only once its host code is gone, and still reaches a function through data.
; `main` is a root here, because a kernel references it.

@table = internal constant [1 x ptr] [ptr @answer]
@entry = internal constant ptr @main

declare i32 @missing()

define internal i32 @twice(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}

@double = internal alias i32 (i32), ptr @twice

define internal i32 @answer() {
  %r = call i32 @double(i32 21)
  ret i32 %r
}

define i32 @host() {
  %r = call i32 @missing()
  ret i32 %r
}

define i32 @main() {
  %f = load volatile ptr, ptr @table
  %r = call i32 %f()
  ret i32 %r
}

define spir_kernel void @kernel(ptr %out) {
  store ptr @entry, ptr %out
  ret void
}
