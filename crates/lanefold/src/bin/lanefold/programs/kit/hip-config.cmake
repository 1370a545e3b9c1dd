# What find_package(hip) loads. hip::host is for code that calls HIP, and hip::device for code with kernels,
# which the kit's own compilers must compile.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_PLATFORM amd)
set(HIP_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include")
set(HIP_LIBRARIES hip::host)
set(HIP_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
set(hip_INCLUDE_DIRS "${HIP_INCLUDE_DIRS}")
set(hip_LIBRARIES hip::host hip::device)

if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "${HIP_PACKAGE_PREFIX_DIR}/lib64/libamdhip64.so")

  add_library(hip::amdhip64 INTERFACE IMPORTED)
  set_target_properties(hip::amdhip64 PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)

  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:-xhip>"
    INTERFACE_LINK_LIBRARIES hip::host)
endif()
