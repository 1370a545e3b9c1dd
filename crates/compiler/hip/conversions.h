// Conversions between numbers, and arithmetic, in each rounding mode.

#pragma once

#define __LANEFOLD_REINTERPRET(A, a, B, b)                                                         \
    __LANEFOLD_DEVICE B __##a##_as_##b(A x) { return __builtin_bit_cast(B, x); }                   \
    __LANEFOLD_DEVICE A __##b##_as_##a(B x) { return __builtin_bit_cast(A, x); }

__LANEFOLD_REINTERPRET(float, float, int, int)
__LANEFOLD_REINTERPRET(float, float, unsigned, uint)
__LANEFOLD_REINTERPRET(double, double, long long, longlong)

__LANEFOLD_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__LANEFOLD_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }

__LANEFOLD_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double(uint64_t(high) << 32 | unsigned(low));
}

// To integers. A cast clamps as the GPU does.

#ifdef __LANEFOLD_SM
#define __LANEFOLD_WHOLE(x, instruction, rounded) __nvvm_##instruction(x)
#else
#define __LANEFOLD_WHOLE(x, instruction, rounded) rounded
#endif

#define __LANEFOLD_TO_INTEGER(name, From, To, nvvm)                                                \
    __LANEFOLD_DEVICE To name##_rn(From x) { return __LANEFOLD_WHOLE(x, nvvm##_rn, __builtin_elementwise_rint(x)); } \
    __LANEFOLD_DEVICE To name##_ru(From x) { return __LANEFOLD_WHOLE(x, nvvm##_rp, __builtin_elementwise_ceil(x)); } \
    __LANEFOLD_DEVICE To name##_rd(From x) { return __LANEFOLD_WHOLE(x, nvvm##_rm, __builtin_elementwise_floor(x)); } \
    __LANEFOLD_DEVICE To name##_rz(From x) { return x; }

// To floating point. `Same` is OpenCL's type for `From`.

#define __LANEFOLD_DIRECTED(name, From, Same, To, opencl)                                          \
    __device__ __attribute__((const)) To __opencl_convert_##To##opencl(Same);                      \
    __LANEFOLD_DEVICE To name(From x) { return __opencl_convert_##To##opencl(Same(x)); }
#define __LANEFOLD_TO_REAL(name, From, Same, To)                                                   \
    __LANEFOLD_DEVICE To name##_rn(From x) { return x; }                                           \
    __LANEFOLD_DIRECTED(name##_rz, From, Same, To, _rtz)                                           \
    __LANEFOLD_DIRECTED(name##_ru, From, Same, To, _rtp)                                           \
    __LANEFOLD_DIRECTED(name##_rd, From, Same, To, _rtn)

#define __LANEFOLD_BOTH_WAYS(Real, Integer, Same, name, nvvm)                                      \
    __LANEFOLD_TO_INTEGER(__##Real##2##name, Real, Integer, nvvm)                                  \
    __LANEFOLD_TO_REAL(__##name##2##Real, Integer, Same, Real)
#define __LANEFOLD_CONVERSIONS(Real, letter)                                                       \
    __LANEFOLD_BOTH_WAYS(Real, int, int32_t, int, letter##2i)                                      \
    __LANEFOLD_BOTH_WAYS(Real, unsigned, uint32_t, uint, letter##2ui)                              \
    __LANEFOLD_BOTH_WAYS(Real, long long, int64_t, ll, letter##2ll)                                \
    __LANEFOLD_BOTH_WAYS(Real, unsigned long long, uint64_t, ull, letter##2ull)

__LANEFOLD_CONVERSIONS(float, f)
__LANEFOLD_CONVERSIONS(double, d)
__LANEFOLD_TO_REAL(__double2float, double, double, float)

// Arithmetic. Each operation is rounded by itself, and never fused with another.

#define __LANEFOLD_ROUNDED(T, name, op)                                                            \
    __LANEFOLD_DEVICE T name##_rn(T x, T y) { _Pragma("clang fp contract(off)") return x op y; }
#define __LANEFOLD_ARITHMETIC(T, prefix, f)                                                        \
    __LANEFOLD_ROUNDED(T, prefix##add, +)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##sub, -)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##mul, *)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##div, /)                                                          \
    __LANEFOLD_DEVICE T prefix##rcp_rn(T x) { return prefix##div_rn(1, x); }                       \
    __LANEFOLD_DEVICE T prefix##sqrt_rn(T x) { _Pragma("clang fp contract(off)") return __builtin_sqrt##f(x); } \
    __LANEFOLD_DEVICE T __fma##f##_rn(T x, T y, T z) { return fma##f(x, y, z); }

__LANEFOLD_ARITHMETIC(float, __f, f)
__LANEFOLD_ARITHMETIC(double, __d, )
__LANEFOLD_YIELDING __LANEFOLD_DEVICE float __fmaf_ieee_rn(float x, float y, float z) { return fmaf(x, y, z); }
__LANEFOLD_DEVICE float __frsqrt_rn(float x) { return __drcp_rn(__dsqrt_rn(x)); }

// `mode` is CUDA's suffix, and `opencl` the library's.
#define __LANEFOLD_DIRECTED_ARITHMETIC(T, prefix, f, mode, opencl)                                 \
    __device__ __attribute__((const)) T __opencl_add##opencl(T, T), __opencl_mul##opencl(T, T),    \
        __opencl_div##opencl(T, T), __opencl_sqrt##opencl(T), __opencl_fma##opencl(T, T, T);       \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##add##mode(T x, T y) { return __opencl_add##opencl(x, y); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##sub##mode(T x, T y) { return __opencl_add##opencl(x, -y); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##mul##mode(T x, T y) { return __opencl_mul##opencl(x, y); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##div##mode(T x, T y) { return __opencl_div##opencl(x, y); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##rcp##mode(T x) { return __opencl_div##opencl(T(1), x); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T prefix##sqrt##mode(T x) { return __opencl_sqrt##opencl(x); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T __fma##f##mode(T x, T y, T z) { return __opencl_fma##opencl(x, y, z); }

#define __LANEFOLD_DIRECTION(mode, opencl)                                                         \
    __LANEFOLD_DIRECTED_ARITHMETIC(float, __f, f, mode, opencl)                                    \
    __LANEFOLD_DIRECTED_ARITHMETIC(double, __d, , mode, opencl)                                    \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE float __fmaf_ieee##mode(float x, float y, float z) { return __fmaf##mode(x, y, z); }

__LANEFOLD_DIRECTION(_rd, _rtn)
__LANEFOLD_DIRECTION(_ru, _rtp)
__LANEFOLD_DIRECTION(_rz, _rtz)
