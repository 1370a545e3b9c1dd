// The words that say where a function runs and where a variable lives. To a compiler of plain C or C++ most mean nothing.

#pragma once

#if defined __clang__ && (defined __CUDACC__ || defined __HIPCC__)
#define __LANEFOLD_QUALIFIER(...) __attribute__((__VA_ARGS__))
#else
#define __LANEFOLD_QUALIFIER(...)
#endif

#define __host__ __LANEFOLD_QUALIFIER(host)
#define __device__ __LANEFOLD_QUALIFIER(device)
#define __global__ __LANEFOLD_QUALIFIER(global)
#define __shared__ __LANEFOLD_QUALIFIER(shared)
#define __constant__ __LANEFOLD_QUALIFIER(constant)
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// In a whole program, the section tells the variables that host and device share.
#ifdef __LANEFOLD_PROGRAM
#define __managed__ __LANEFOLD_QUALIFIER(device, section("lanefold.managed"))
#else
#define __managed__ __device__
#endif

#ifdef __LANEFOLD_WAVE_SIZE
#define __launch_bounds__(threads, ...) __LANEFOLD_QUALIFIER(amdgpu_flat_work_group_size(1, threads))
#else
#define __launch_bounds__(...) __LANEFOLD_QUALIFIER(launch_bounds(__VA_ARGS__))
#endif

// With no debug information of their own, these count as the line that calls them.
#ifndef __cplusplus
#define __LANEFOLD_INLINE static __inline__
#elif defined __clang__
#define __LANEFOLD_INLINE __attribute__((always_inline, nodebug)) inline
#else
#define __LANEFOLD_INLINE inline
#endif
#define __LANEFOLD_DEVICE __device__ __LANEFOLD_INLINE
#define __LANEFOLD_BOTH __host__ __device__ __LANEFOLD_INLINE
// As a template, a function yields to a program's own of the same name and type.
#define __LANEFOLD_YIELDING template <int = 0>
