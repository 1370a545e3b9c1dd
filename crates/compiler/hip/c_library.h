// The part of the C library that kernels may call. The maths functions that are only declared here
// become OpenCL's.

#pragma once

__device__ __attribute__((const)) int __opencl_ilogb(float), __opencl_ilogb(double);

#ifdef __HIP__
#define __LANEFOLD_ILOGB_OF_NAN __INT_MAX__
#else
#define __LANEFOLD_ILOGB_OF_NAN (-__INT_MAX__ - 1)
#endif

// For a function that <cmath> calls through a built-in. Were it `nodebug`, clang would write invalid
// debug information.
#define __LANEFOLD_CALLED __device__ __attribute__((always_inline)) inline

#define __LANEFOLD_C_MATHS(T, f)                                                                   \
    __device__ T acos##f(T), acosh##f(T), asin##f(T), asinh##f(T), atan##f(T), atanh##f(T),        \
        cbrt##f(T), cos##f(T), cosh##f(T), erf##f(T), erfc##f(T), exp##f(T), exp10##f(T),          \
        exp2##f(T), expm1##f(T), lgamma##f(T), log##f(T), log10##f(T), log1p##f(T), log2##f(T),    \
        logb##f(T), sin##f(T), sinh##f(T), tan##f(T), tanh##f(T), tgamma##f(T), atan2##f(T, T),    \
        fdim##f(T, T), fmod##f(T, T), hypot##f(T, T), nextafter##f(T, T), pow##f(T, T),            \
        remainder##f(T, T), ldexp##f(T, int), scalbn##f(T, int), frexp##f(T, int *),               \
        modf##f(T, T *), remquo##f(T, T, int *), sinpi##f(T), cospi##f(T);                         \
    __LANEFOLD_CALLED int ilogb##f(T x) { return x == x ? __opencl_ilogb(x) : __LANEFOLD_ILOGB_OF_NAN; } \
    __LANEFOLD_CALLED T scalbln##f(T x, long n) { return ldexp##f(x, n < -9999 ? -9999 : n > 9999 ? 9999 : n); } \
    __LANEFOLD_DEVICE int __finite##f(T x) { return __builtin_isfinite(x); }                       \
    __LANEFOLD_DEVICE int __isinf##f(T x) { return __builtin_isinf(x); }                           \
    __LANEFOLD_DEVICE int __isnan##f(T x) { return __builtin_isnan(x); }                           \
    __LANEFOLD_DEVICE int __signbit##f(T x) { return __builtin_signbit(x); }                       \
    __LANEFOLD_DEVICE T ceil##f(T x) { return __builtin_ceil##f(x); }                              \
    __LANEFOLD_DEVICE T fabs##f(T x) { return __builtin_fabs##f(x); }                              \
    __LANEFOLD_DEVICE T floor##f(T x) { return __builtin_floor##f(x); }                            \
    __LANEFOLD_DEVICE T nearbyint##f(T x) { return __builtin_rint##f(x); }                         \
    __LANEFOLD_DEVICE T rint##f(T x) { return __builtin_rint##f(x); }                              \
    __LANEFOLD_DEVICE T round##f(T x) { return __builtin_round##f(x); }                            \
    __LANEFOLD_DEVICE T sqrt##f(T x) { return __builtin_sqrt##f(x); }                              \
    __LANEFOLD_DEVICE T trunc##f(T x) { return __builtin_trunc##f(x); }                            \
    __LANEFOLD_DEVICE T copysign##f(T x, T y) { return __builtin_copysign##f(x, y); }              \
    __LANEFOLD_DEVICE T fmax##f(T x, T y) { return __builtin_fmax##f(x, y); }                      \
    __LANEFOLD_DEVICE T fmin##f(T x, T y) { return __builtin_fmin##f(x, y); }                      \
    __LANEFOLD_DEVICE T fma##f(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                \
    __LANEFOLD_DEVICE T nan##f(const char *) { return __builtin_nan##f(""); }                      \
    __LANEFOLD_DEVICE long lrint##f(T x) { return rint##f(x); }                                    \
    __LANEFOLD_DEVICE long lround##f(T x) { return round##f(x); }                                  \
    __LANEFOLD_DEVICE long long llrint##f(T x) { return rint##f(x); }                              \
    __LANEFOLD_DEVICE long long llround##f(T x) { return round##f(x); }                            \
    __LANEFOLD_DEVICE void sincos##f(T x, T *sine, T *cosine) {                                    \
        *sine = sin##f(x);                                                                         \
        *cosine = cos##f(x);                                                                       \
    }

extern "C" {
__LANEFOLD_C_MATHS(float, f)
__LANEFOLD_C_MATHS(double, )

// The CPU has the C library's.
__device__ __attribute__((const)) double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
__LANEFOLD_DEVICE float j0f(float x) { return j0(x); }
__LANEFOLD_DEVICE float j1f(float x) { return j1(x); }
__LANEFOLD_DEVICE float jnf(int order, float x) { return jn(order, x); }
__LANEFOLD_DEVICE float y0f(float x) { return y0(x); }
__LANEFOLD_DEVICE float y1f(float x) { return y1(x); }
__LANEFOLD_DEVICE float ynf(int order, float x) { return yn(order, x); }

__LANEFOLD_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
__LANEFOLD_DEVICE long labs(long x) { return x < 0 ? 0ul - x : x; }
__LANEFOLD_DEVICE long long llabs(long long x) { return labs(x); }
__LANEFOLD_DEVICE long clock() { return __builtin_readcyclecounter(); }

__LANEFOLD_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}

__LANEFOLD_DEVICE void *memset(void *to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}

#ifdef __HIP__
[[noreturn]] __LANEFOLD_DEVICE void abort() noexcept { __builtin_trap(); }
#endif

// Clang puts this in the tables of abstract classes.
__device__ __attribute__((used, nodebug)) inline void __cxa_pure_virtual() { __builtin_trap(); }
}

// The other overloads in <cmath> and <cstdlib> are `constexpr`, which opens them to kernels.
__LANEFOLD_YIELDING __LANEFOLD_DEVICE long abs(long x) { return labs(x); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE long long abs(long long x) { return llabs(x); }
// An unsigned argument is as a rule a difference, and counts as signed.
__LANEFOLD_YIELDING __LANEFOLD_DEVICE int abs(unsigned x) { return abs(int(x)); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE long abs(unsigned long x) { return labs(x); }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE long long abs(unsigned long long x) { return llabs(x); }
__LANEFOLD_DEVICE float frexp(float x, int *exponent) { return frexpf(x, exponent); }
__LANEFOLD_DEVICE float modf(float x, float *whole) { return modff(x, whole); }
__LANEFOLD_DEVICE float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }

#ifdef __LANEFOLD_WAVE_SIZE
extern "C" __device__ int printf(const char *format, ...);
#else
// With C linkage, clang would pack the arguments as NVIDIA's run time wants them.
__device__ int printf(const char *format, ...) __asm__("printf");
#endif

extern "C" __device__ void __assertfail(const char *condition, const char *file, unsigned line,
                                        const char *function, size_t character_size);

extern "C" [[noreturn]] __LANEFOLD_DEVICE void
__assert_fail(const char *condition, const char *file, unsigned line, const char *function) noexcept {
    // On AMD's GPUs printing needs ROCm's libraries, which a mere assertion should not call for.
#ifndef __LANEFOLD_WAVE_SIZE
    __assertfail(condition, file, line, function, 1);
#endif
    __builtin_trap();
}
