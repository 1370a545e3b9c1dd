// HIP's host interface, so far as host code needs it to be parsed, and HIP's own spellings.

#pragma once

// Programs count on HIP's header to bring these in.
#include <algorithm>
#include <type_traits>

#include "vector_operators.h"

#define __AMDGCN_WAVEFRONT_SIZE __LANEFOLD_WARP_SIZE
#define __AMDGCN_WAVEFRONT_SIZE__ __LANEFOLD_WARP_SIZE

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000)

#define __LANEFOLD_API(name) hip##name
#define __LANEFOLD_PROPERTIES hipDeviceProp_t
#include "host.h"

enum hipDeviceAttribute_t {
    hipDeviceAttributeClockRate, hipDeviceAttributeComputeCapabilityMajor,
    hipDeviceAttributeComputeCapabilityMinor, hipDeviceAttributeCooperativeLaunch,
    hipDeviceAttributeL2CacheSize, hipDeviceAttributeManagedMemory, hipDeviceAttributeMaxBlockDimX,
    hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxSharedMemoryPerBlock,
    hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerMultiProcessor,
    hipDeviceAttributeMultiprocessorCount, hipDeviceAttributeWarpSize,
};

enum : int {
    hipHostMallocDefault, hipHostMallocPortable, hipHostMallocMapped, hipHostMallocWriteCombined,
    hipHostMallocCoherent, hipHostMallocNonCoherent,
};

using hipDevice_t = int;
using hipDeviceptr_t = void *;
using hipFunction_t = struct hipKernel_st *;
using hipModule_t = struct hipModule_st *;

extern const hipFunction_st hipDeviceGet, hipDeviceGetName, hipHostFree, hipHostMalloc, hipInit,
    hipMemcpyDtoD, hipMemcpyDtoDAsync, hipMemcpyDtoH, hipMemcpyDtoHAsync, hipMemcpyHtoD,
    hipMemcpyHtoDAsync, hipMemcpyWithStream, hipMemsetD8, hipMemsetD32, hipModuleGetFunction,
    hipModuleLaunchKernel, hipModuleLoad, hipModuleLoadData, hipModuleUnload;

hipExtent make_hipExtent(size_t width, size_t height, size_t depth);

// It is a flag, but serves as the null stream too.
#define hipStreamDefault 0

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(variable) variable
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

// The second macro must get the kernel's name in one piece, whatever commas it expands to.
#define hipLaunchKernelGGL(kernel, ...) __LANEFOLD_LAUNCH((kernel), __VA_ARGS__)
#define __LANEFOLD_LAUNCH(kernel, grid, block, shared, stream, ...)                                \
    kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
