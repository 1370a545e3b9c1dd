// HIP's run-time API, for C and C++, and HIP's own spellings.

#pragma once

#define __LANEFOLD_HIP_API

// Programs count on HIP's header to bring these in.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <algorithm>
#include <type_traits>
#endif

#include "vectors.h"
#if defined __cplusplus && __cplusplus >= 201703
#include "vector_operators.h"
#endif

#define __AMDGCN_WAVEFRONT_SIZE __LANEFOLD_WARP_SIZE
#define __AMDGCN_WAVEFRONT_SIZE__ __LANEFOLD_WARP_SIZE

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

// Programs declare these for themselves, so the tags are AMD's.
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;

// It is a flag, but serves as the null stream too.
#define hipStreamDefault 0
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

#define __LANEFOLD_API(name) hip##name
#define __LANEFOLD_API_PREFIX "hip"
#include "host/api.h"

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
