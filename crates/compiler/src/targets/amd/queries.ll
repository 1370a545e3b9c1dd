; The work-item queries that depend on how the ROCm run time lays out a launch, and those of
; OpenCL 2.0, which libclc lacks.

declare i64 @_Z12get_group_idj(i32)
declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z15get_global_sizej(i32)

define i32 @_Z12get_work_dimv() alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 2
  %setup = load i16, ptr addrspace(4) %field
  %dimensions = and i16 %setup, 3
  %result = zext i16 %dimensions to i32
  ret i32 %result
}

define i64 @_Z17get_global_offsetj(i32 %dimension) alwaysinline nounwind {
  %exists = icmp ult i32 %dimension, 3
  %index = select i1 %exists, i32 %dimension, i32 0
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %offsets = getelementptr inbounds i8, ptr addrspace(4) %arguments, i64 GLOBAL_OFFSETS
  %field = getelementptr inbounds i64, ptr addrspace(4) %offsets, i32 %index
  %offset = load i64, ptr addrspace(4) %field
  %result = select i1 %exists, i64 %offset, i64 0
  ret i64 %result
}

define i64 @_Z23get_enqueued_local_sizej(i32 %dimension) alwaysinline nounwind {
  %exists = icmp ult i32 %dimension, 3
  %index = select i1 %exists, i32 %dimension, i32 0
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %sizes = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %field = getelementptr inbounds i16, ptr addrspace(4) %sizes, i32 %index
  %size = load i16, ptr addrspace(4) %field
  %wide = zext i16 %size to i64
  %result = select i1 %exists, i64 %wide, i64 1
  ret i64 %result
}

define i64 @_Z14get_local_sizej(i32 %dimension) alwaysinline nounwind {
  %size = call i64 @_Z23get_enqueued_local_sizej(i32 %dimension)
  %all = call i64 @_Z15get_global_sizej(i32 %dimension)
  %first = call i64 @start_of_group(i32 %dimension)
  %left = sub nuw i64 %all, %first
  %own = call i64 @llvm.umin.i64(i64 %size, i64 %left)
  %result = select i1 HAS_WHOLE_GROUPS, i64 %size, i64 %own
  ret i64 %result
}

define internal i64 @start_of_group(i32 %dimension) alwaysinline nounwind {
  %group = call i64 @_Z12get_group_idj(i32 %dimension)
  %size = call i64 @_Z23get_enqueued_local_sizej(i32 %dimension)
  %first = mul nuw i64 %group, %size
  ret i64 %first
}

define internal i64 @position(i32 %dimension) alwaysinline nounwind {
  %first = call i64 @start_of_group(i32 %dimension)
  %own = call i64 @_Z12get_local_idj(i32 %dimension)
  %position = add nuw i64 %first, %own
  ret i64 %position
}

define i64 @_Z13get_global_idj(i32 %dimension) alwaysinline nounwind {
  %position = call i64 @position(i32 %dimension)
  %offset = call i64 @_Z17get_global_offsetj(i32 %dimension)
  %result = add i64 %position, %offset
  ret i64 %result
}

define i64 @_Z20get_global_linear_idv() alwaysinline nounwind {
  %x = call i64 @position(i32 0)
  %y = call i64 @position(i32 1)
  %z = call i64 @position(i32 2)
  %width = call i64 @_Z15get_global_sizej(i32 0)
  %height = call i64 @_Z15get_global_sizej(i32 1)
  %rows = mul i64 %z, %height
  %row = add i64 %rows, %y
  %start = mul i64 %row, %width
  %result = add i64 %start, %x
  ret i64 %result
}

define i64 @_Z19get_local_linear_idv() alwaysinline nounwind {
  %x = call i64 @_Z12get_local_idj(i32 0)
  %y = call i64 @_Z12get_local_idj(i32 1)
  %z = call i64 @_Z12get_local_idj(i32 2)
  %width = call i64 @_Z14get_local_sizej(i32 0)
  %height = call i64 @_Z14get_local_sizej(i32 1)
  %rows = mul i64 %z, %height
  %row = add i64 %rows, %y
  %start = mul i64 %row, %width
  %result = add i64 %start, %x
  ret i64 %result
}
