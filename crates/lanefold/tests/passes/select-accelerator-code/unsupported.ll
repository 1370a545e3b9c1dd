; PASS: select-accelerator-code
; TARGET: gfx90a
; EXIT: 1
; STDERR: Accelerator does not support the read_cycle_counter function.
; STDERR: Accelerator does not support the ASM block:
; STDERR: sfence; wait
;
; Both offences are reported. The assembly marker is called with a type other than its
; declared one, as happens when a file holds two assembly blocks of different lengths.

target triple = "amdgcn-amd-amdhsa"

declare void @__ASM__hipstdpar_unsupported([4 x i8])
declare i64 @read_cycle_counter__hipstdpar_unsupported()

define void @host_idle() {
  call void @__ASM__hipstdpar_unsupported([4 x i8] c"hlt\00")
  ret void
}

define internal void @drain() {
  call void @__ASM__hipstdpar_unsupported([13 x i8] c"sfence; wait\00")
  ret void
}

define amdgpu_kernel void @stamp(ptr addrspace(1) %out) {
  call void @drain()
  %t = call i64 @read_cycle_counter__hipstdpar_unsupported()
  store i64 %t, ptr addrspace(1) %out
  ret void
}
