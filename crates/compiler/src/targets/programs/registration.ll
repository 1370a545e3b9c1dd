; Tells the run-time library of one source's device code. The names that start with `lanefold.` are filled in.

@lanefold.image = external global i8
@lanefold.link_group = external global i8
@__dso_handle = external hidden global i8
declare void @lanefold.register_symbols(ptr)

; CUDA's magic number and version, the image, and what it shares with those that it is to be linked with.
@wrapper = internal constant { i32, i32, ptr, ptr } { i32 u0x466243b1, i32 1, ptr @lanefold.image, ptr @lanefold.link_group }
@handle = internal global ptr null

; This is before all of the program's own constructors, which may launch kernels of any source.
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 100, ptr @register_device_code, ptr null }]

define internal void @register_device_code() {
  %handle = call ptr @__cudaRegisterFatBinary(ptr @wrapper)
  store ptr %handle, ptr @handle
  call void @lanefold.register_symbols(ptr %handle)
  call void @__cudaRegisterFatBinaryEnd(ptr %handle)
  call i32 @__cxa_atexit(ptr @unregister_device_code, ptr null, ptr @__dso_handle)
  ret void
}

define internal void @unregister_device_code(ptr %unused) {
  %handle = load ptr, ptr @handle
  call void @__cudaUnregisterFatBinary(ptr %handle)
  ret void
}

declare ptr @__cudaRegisterFatBinary(ptr)
declare void @__cudaRegisterFatBinaryEnd(ptr)
declare void @__cudaUnregisterFatBinary(ptr)
declare i32 @__cxa_atexit(ptr, ptr, ptr)
