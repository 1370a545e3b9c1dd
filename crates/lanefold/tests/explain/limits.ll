; A kernel for each limit on occupancy, and one with each kind of LDS.
target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global [20480 x i8] poison
@flag = addrspace(3) global i8 poison
@rest = external addrspace(3) global [0 x i32], align 16

define amdgpu_kernel void @free() #0 { ret void }

define amdgpu_kernel void @vector() #0 {
  call void asm sideeffect "", "~{v120}"()
  ret void
}

define amdgpu_kernel void @scalar() #0 {
  call void asm sideeffect "", "~{s101}"()
  ret void
}

define amdgpu_kernel void @lds() #0 {
  store volatile i8 0, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @group() "amdgpu-flat-work-group-size"="768,768" { ret void }

define amdgpu_kernel void @attribute() #0 "amdgpu-waves-per-eu"="2,3" { ret void }

define amdgpu_kernel void @ignored() "amdgpu-flat-work-group-size"="1024,1024" "amdgpu-waves-per-eu"="1,2" {
  ret void
}

define void @raise() noinline {
  store volatile i8 1, ptr addrspace(3) @flag
  ret void
}

define amdgpu_kernel void @dynamic(ptr addrspace(3) %given) #0 {
  call void @raise()
  store volatile i32 0, ptr addrspace(3) @rest
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" }
