; The work-item queries that depend on how the ROCm run time lays out a launch.

declare i64 @_Z12get_group_idj(i32)
declare i64 @_Z12get_local_idj(i32)
declare i64 @_Z14get_local_sizej(i32)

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

define i64 @_Z13get_global_idj(i32 %dimension) alwaysinline nounwind {
  %group = call i64 @_Z12get_group_idj(i32 %dimension)
  %size = call i64 @_Z14get_local_sizej(i32 %dimension)
  %own = call i64 @_Z12get_local_idj(i32 %dimension)
  %offset = call i64 @_Z17get_global_offsetj(i32 %dimension)
  %first = mul nuw i64 %group, %size
  %position = add nuw i64 %first, %own
  %result = add i64 %position, %offset
  ret i64 %result
}
