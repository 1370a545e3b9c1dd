// CUDA's host interface, so far as host code needs it to be parsed.

#pragma once

#define CUDA_VERSION 12000
#define CUDART_VERSION CUDA_VERSION
#define CUDART_CB
#define cudaStreamDefault 0

#define __LANEFOLD_API(name) cuda##name
#define __LANEFOLD_PROPERTIES cudaDeviceProp
#include "host.h"

enum cudaDeviceAttr {
    cudaDevAttrClockRate, cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrComputeMode, cudaDevAttrCooperativeLaunch, cudaDevAttrGlobalMemoryBusWidth,
    cudaDevAttrL2CacheSize, cudaDevAttrManagedMemory, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxGridDimX,
    cudaDevAttrMaxSharedMemoryPerBlock, cudaDevAttrMaxSharedMemoryPerBlockOptin,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor, cudaDevAttrMaxThreadsPerBlock,
    cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrMemoryClockRate,
    cudaDevAttrMultiProcessorCount, cudaDevAttrWarpSize,
};

cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth);

// What math_constants.h has.
#define CUDART_INF_F __builtin_inff()
#define CUDART_INF __builtin_inf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI_F float(M_PI)
#define CUDART_PI M_PI
