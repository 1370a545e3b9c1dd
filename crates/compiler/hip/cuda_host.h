// CUDA's run-time API, for C and C++.

#pragma once

#define CUDA_VERSION 12090
#define CUDART_VERSION 12090
#define __CUDART_API_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

// Programs test for the guards of NVIDIA's headers, to learn what has been declared.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__

// No profiler listens, so CUB need not take the time to compile its marks.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// Programs declare these for themselves, so the tags are NVIDIA's.
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUmemPoolHandle_st *cudaMemPool_t;

// It is a flag, but serves as the null stream too.
#define cudaStreamDefault 0
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

// The headers of NVIDIA's libraries take it for granted.
typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } libraryPropertyType;

#define __LANEFOLD_API(name) cuda##name
#define __LANEFOLD_API_PREFIX "cuda"
#include "host/api.h"
