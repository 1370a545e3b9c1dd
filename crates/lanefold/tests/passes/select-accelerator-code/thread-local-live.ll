; PASS: select-accelerator-code
; TARGET: gfx90a
; EXIT: 1
; STDERR: Accelerator does not support the thread_local variable rng_state
;
; Live code reaches a thread_local variable through nested constant expressions.

target triple = "amdgcn-amd-amdhsa"

@rng_state = thread_local addrspace(1) global [4 x i32] zeroinitializer

define internal i32 @draw() {
  %v = load i32, ptr getelementptr inbounds (i8, ptr addrspacecast (ptr addrspace(1) @rng_state to ptr), i64 8)
  ret i32 %v
}

define amdgpu_kernel void @sample(ptr addrspace(1) %out) {
  %v = call i32 @draw()
  store i32 %v, ptr addrspace(1) %out
  ret void
}
