// The language of HIP and CUDA kernels. This is included before every source, as the vendors' compilers
// include their own. The command line defines __LANEFOLD_WARP_SIZE, and for an AMD GPU also
// __LANEFOLD_WAVE_SIZE, which is no smaller. For an NVIDIA GPU, __LANEFOLD_SM is its generation, such as 90.
//
// A function declared as `__opencl_NAME` becomes OpenCL's built-in NAME.

#pragma once

#include "qualifiers.h"

#include <stddef.h>

// These come first, so that the standard headers take their overloads into `std`.
#include "c_library.h"
#include "heap.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ptx.h"
#include "vectors.h"

#include "atomics.h"
#include "caches.h"
#include "conversions.h"
#include "extra_maths.h"
#include "intrinsics.h"
#include "maths.h"
#include "spaces.h"
#include "threads.h"
#include "warps.h"

#ifdef __HIP__
#include "hip_host.h"
#ifndef __LANEFOLD_WAVE_SIZE
#include "hip_builtins.h"
#endif
#else
#include "constants.h"
#include "cuda_host.h"
#include "device_runtime.h"
#include "packed.h"
#endif

#if !defined __LANEFOLD_SM && !defined __LANEFOLD_WAVE_SIZE
#include "surfaces.h"
#include "textures.h"
#endif

// To clang, a lambda for the device is like any other.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false

// NVIDIA's Thrust, CUB and libcu++ must take this compiler for the clang that it is.
#if defined __NVCC__ && __has_include(<cuda/std/__cccl/compiler.h>)
#pragma push_macro("__NVCC__")
#undef __NVCC__
#include <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")
#endif
