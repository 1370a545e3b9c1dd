// cuBLAS, for C and C++.

#pragma once

#include "../complex.h"
#include "../cuda_host.h"

#if defined __cplusplus && (defined __CUDACC__ || defined __FLT16_MAX__)
#include "../half.h"
#else
typedef struct __half __half;
#endif

// Programs test for the guards of NVIDIA's headers, to learn what has been declared.
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 9
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION (CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH)

typedef struct cublasContext *cublasHandle_t;

#define __LANEFOLD_BLAS(name) cublas##name
#define __LANEFOLD_BLAS_CONSTANT(name) CUBLAS_##name
#define __LANEFOLD_BLAS_CONSTANT_PREFIX "CUBLAS_"
#define __LANEFOLD_BLAS_HALF __half
#include "api.h"

#define cublasGetStatusName __lanefold_blas_status_name
#define cublasGetStatusString __lanefold_blas_status_name
