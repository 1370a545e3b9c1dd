// hipBLAS, for C and C++.

#pragma once

#include "../hip_host.h"

#include "../complex.h"

#ifdef HIPBLAS_USE_HIP_HALF
#include "../half.h"
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif

typedef void *hipblasHandle_t;
typedef long long hipblasStride;
typedef hipFloatComplex hipblasComplex;
typedef hipDoubleComplex hipblasDoubleComplex;

// Until ROCm 7 it had names of its own for the types of numbers.
typedef hipDataType hipblasDatatype_t;
#define HIPBLAS_R_8I HIP_R_8I
#define HIPBLAS_R_32I HIP_R_32I
#define HIPBLAS_R_16F HIP_R_16F
#define HIPBLAS_R_16B HIP_R_16BF
#define HIPBLAS_R_32F HIP_R_32F
#define HIPBLAS_R_64F HIP_R_64F
#define HIPBLAS_C_32F HIP_C_32F
#define HIPBLAS_C_64F HIP_C_64F

#define __LANEFOLD_BLAS(name) hipblas##name
#define __LANEFOLD_BLAS_CONSTANT(name) HIPBLAS_##name
#define __LANEFOLD_BLAS_CONSTANT_PREFIX "HIPBLAS_"
#define __LANEFOLD_BLAS_HALF hipblasHalf
#include "api.h"

#define hipblasStatusToString __lanefold_blas_status_name
#define hipblasGemmEx_v2 hipblasGemmEx
#define hipblasGemmBatchedEx_v2 hipblasGemmBatchedEx
#define hipblasGemmStridedBatchedEx_v2 hipblasGemmStridedBatchedEx
#define hipblasDotEx_v2 hipblasDotEx
