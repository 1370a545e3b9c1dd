; PASS: lower-lds
; EXIT: 1
; DIAG:      error: local memory (65540) exceeds limit (65536) in function 'on_gfx90a'
; DIAG-NEXT: note: 'tile' takes 65536 bytes, through on_gfx90a -> outer -> inner
; DIAG-NEXT: note: 'flag' takes 4 bytes, through on_gfx90a{{$}}
; DIAG-NEXT: error: local memory (65536) exceeds limit (32768) in function 'on_gfx600'
; DIAG:      error: local memory (327681) exceeds limit (163840) in function 'on_gfx950'
; DIAG:      error: local memory (327681) exceeds limit (327680) in function 'on_gfx1250'
; DIAG:      error: local memory (8589934592) exceeds limit (65536) in function 'beyond_32_bits'
; DIAG-NOT:  error
;
; Each kernel is held against its own processor's limit, which it may reach exactly.

target triple = "amdgcn-amd-amdhsa"

@flag = addrspace(3) global i32 poison
@tile = addrspace(3) global [65536 x i8] poison
@large = addrspace(3) global [327681 x i8] poison
@huge = addrspace(3) global [8589934592 x i8] poison

define void @inner() {
  store i8 1, ptr addrspace(3) @tile
  ret void
}

define void @outer() {
  call void @inner()
  ret void
}

define amdgpu_kernel void @on_gfx90a() "target-cpu"="gfx90a" {
  store i32 1, ptr addrspace(3) @flag
  call void @outer()
  ret void
}

define amdgpu_kernel void @on_gfx600() "target-cpu"="gfx600" {
  call void @inner()
  ret void
}

define amdgpu_kernel void @on_gfx950() "target-cpu"="gfx950" {
  store i8 1, ptr addrspace(3) @large
  ret void
}

define amdgpu_kernel void @on_gfx1250() "target-cpu"="gfx1250" {
  store i8 1, ptr addrspace(3) @large
  ret void
}

define amdgpu_kernel void @beyond_32_bits() "target-cpu"="gfx700" {
  store i8 1, ptr addrspace(3) @huge
  ret void
}

define amdgpu_kernel void @just_fits() "target-cpu"="gfx1100" {
  call void @inner()
  ret void
}
