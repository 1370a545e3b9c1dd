; PASS: lower-lds
; TARGET: gfx90a
; LLC
; CHECK-NOT: {{^@(near|far|direct) = }}
; CHECK: define {{.*}}@via_pointer({{.*}} #[[K0:[0-9]+]]
; CHECK: define {{.*}}@via_name({{.*}} #[[K1:[0-9]+]]
; CHECK: define {{.*}}@via_float_pointer({{.*}} #[[K2:[0-9]+]]
; CHECK-DAG: attributes #[[K0]] = {{.*}}"amdgpu-lds-size"="32"
; CHECK-DAG: attributes #[[K1]] = {{.*}}"amdgpu-lds-size"="512"
; CHECK-DAG: attributes #[[K2]] = {{.*}}"amdgpu-lds-size"="2048"
;
; An indirect call reaches the address-taken functions of its own type: not those of another
; type, and not functions that are merely visible outside the module.

target triple = "amdgcn-amd-amdhsa"

@near = internal addrspace(3) global [8 x i32] poison, align 16
@far = internal addrspace(3) global [512 x i32] poison, align 16
@direct = internal addrspace(3) global [128 x i32] poison, align 16
@int_handler = addrspace(1) global ptr @on_int
@float_handler = addrspace(1) global ptr @on_float

define internal void @on_int(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @near, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define void @exported(i32 %i) {
  %p = getelementptr inbounds i32, ptr addrspace(3) @direct, i32 %i
  store i32 %i, ptr addrspace(3) %p
  ret void
}

define internal float @on_float(float %x, float %y) {
  store float %x, ptr addrspace(3) @far
  ret float %y
}

define amdgpu_kernel void @via_pointer(i32 %i) {
  %f = load ptr, ptr addrspace(1) @int_handler
  call void %f(i32 %i)
  ret void
}

define amdgpu_kernel void @via_name(i32 %i) {
  call void @exported(i32 %i)
  ret void
}

define amdgpu_kernel void @via_float_pointer(float %x) {
  %f = load ptr, ptr addrspace(1) @float_handler
  %r = call float %f(float %x, float %x)
  ret void
}
