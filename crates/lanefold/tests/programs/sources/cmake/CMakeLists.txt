cmake_minimum_required(VERSION 3.21)
project(both LANGUAGES CXX CUDA HIP)
find_package(CUDAToolkit 12 REQUIRED)

add_library(shapes STATIC library.cu padding.cu)
add_executable(separate main.cu plain.cpp)
set_target_properties(shapes separate PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(separate PRIVATE shapes CUDA::cudart)

add_library(warps SHARED warps.hip)
add_executable(lanes lanes.cpp)
target_link_libraries(lanes PRIVATE warps)
