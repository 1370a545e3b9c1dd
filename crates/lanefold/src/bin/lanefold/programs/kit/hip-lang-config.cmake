# What enable_language(HIP) loads.
get_filename_component(_hip_lang_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip-lang::device PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${_hip_lang_root}/include"
    INTERFACE_LINK_LIBRARIES "${_hip_lang_root}/lib64/libamdhip64.so")
endif()

# CMake links every target that has HIP sources with this one.
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
