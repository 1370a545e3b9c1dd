// CUDA's 8-bit floating-point numbers, alone and packed. They are for storage, and have no arithmetic.

#pragma once

#include "half.h"

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

namespace __lanefold {
// E4M3 has no infinity. The code above its greatest number is its NaN.
struct fp8_format {
    int mantissa_bits, bias, greatest;

    __LANEFOLD_BOTH fp8_format(__nv_fp8_interpretation_t kind)
        : mantissa_bits(kind == __NV_E4M3 ? 3 : 2), bias(kind == __NV_E4M3 ? 7 : 15), greatest(kind == __NV_E4M3 ? 0x7e : 0x7b) {}

    __LANEFOLD_BOTH float widen(__nv_fp8_storage_t bits) const {
        int code = bits & 0x7f, exponent = at_least_one(code >> mantissa_bits), digits = code - ((exponent - 1) << mantissa_bits);
        float finite = digits * power_of_two(exponent - bias - mantissa_bits);
        float size = code <= greatest ? finite : code == 0x7c ? INFINITY : NAN;
        return bits & 0x80 ? -size : size;
    }

    __LANEFOLD_BOTH __nv_fp8_storage_t narrow(float x, bool saturates) const {
        float size = fminf(fabsf(x), 1e6f);
        int exponent = at_least_one(int(__builtin_bit_cast(unsigned, size) >> 23) - 127 + bias);
        int code = ((exponent - 1) << mantissa_bits) + int(rintf(size * power_of_two(bias + mantissa_bits - exponent)));
        return x != x ? 0x7f : (code > greatest ? greatest + !saturates : code) | __builtin_bit_cast(unsigned, x) >> 31 << 7;
    }

    static __LANEFOLD_BOTH int at_least_one(int exponent) { return exponent > 1 ? exponent : 1; }
    static __LANEFOLD_BOTH float power_of_two(int exponent) { return __builtin_bit_cast(float, (exponent + 127) << 23); }
};
}

// `From` is a number that a float can be made of, and `From2` a pair with such members.
#define __LANEFOLD_TO_FP8(name, From, name2, From2, as_float)                                      \
    __LANEFOLD_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(From x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) { \
        return __lanefold::fp8_format(kind).narrow(as_float(x), saturation);                       \
    }                                                                                              \
    __LANEFOLD_BOTH __nv_fp8x2_storage_t __nv_cvt_##name2##_to_fp8x2(From2 pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) { \
        return __nv_cvt_##name##_to_fp8(From{pair.x}, saturation, kind) | __nv_cvt_##name##_to_fp8(From{pair.y}, saturation, kind) << 8; \
    }

__LANEFOLD_TO_FP8(float, float, float2, float2, )
__LANEFOLD_TO_FP8(double, double, double2, double2, __lanefold::to_odd)
__LANEFOLD_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw, __half2float)
__LANEFOLD_TO_FP8(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __bfloat162float)

__LANEFOLD_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t kind) {
    return __half(__lanefold::fp8_format(kind).widen(bits));
}

__LANEFOLD_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits, __nv_fp8_interpretation_t kind) {
    return {__nv_cvt_fp8_to_halfraw(bits, kind).x, __nv_cvt_fp8_to_halfraw(bits >> 8, kind).x};
}

#define __LANEFOLD_FP8(name, kind)                                                                 \
    struct __nv_fp8_##name {                                                                       \
        __nv_fp8_storage_t __x;                                                                    \
        __nv_fp8_##name() = default;                                                               \
        template <class N, class = __lanefold::if_number<N>>                                       \
        __LANEFOLD_BOTH explicit __nv_fp8_##name(N x) : __x(__nv_cvt_double_to_fp8(x, __NV_SATFINITE, kind)) {} \
        __LANEFOLD_BOTH explicit __nv_fp8_##name(__half x) : __nv_fp8_##name(float(x)) {}          \
        __LANEFOLD_BOTH explicit __nv_fp8_##name(__nv_bfloat16 x) : __nv_fp8_##name(float(x)) {}   \
        template <class N, class = __lanefold::if_number<N>> __LANEFOLD_BOTH explicit operator N() const { return N(__half(*this)); } \
        __LANEFOLD_BOTH explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, kind); } \
        __LANEFOLD_BOTH explicit operator __nv_bfloat16() const { return __nv_bfloat16(__half(*this)); } \
    };                                                                                             \
    struct __nv_fp8x2_##name {                                                                     \
        __nv_fp8x2_storage_t __x;                                                                  \
        __nv_fp8x2_##name() = default;                                                             \
        __LANEFOLD_BOTH explicit __nv_fp8x2_##name(float2 a) : __x(__nv_cvt_float2_to_fp8x2(a, __NV_SATFINITE, kind)) {} \
        __LANEFOLD_BOTH explicit __nv_fp8x2_##name(double2 a) : __x(__nv_cvt_double2_to_fp8x2(a, __NV_SATFINITE, kind)) {} \
        __LANEFOLD_BOTH explicit __nv_fp8x2_##name(__half2 a) : __nv_fp8x2_##name(__half22float2(a)) {} \
        __LANEFOLD_BOTH explicit __nv_fp8x2_##name(__nv_bfloat162 a) : __nv_fp8x2_##name(__bfloat1622float2(a)) {} \
        __LANEFOLD_BOTH explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, kind); } \
        __LANEFOLD_BOTH explicit operator float2() const { return __half22float2(__half2(*this)); } \
    };                                                                                             \
    struct __nv_fp8x4_##name {                                                                     \
        __nv_fp8x4_storage_t __x;                                                                  \
        __nv_fp8x4_##name() = default;                                                             \
        template <class Pair> __LANEFOLD_BOTH explicit __nv_fp8x4_##name(Pair low, Pair high)      \
            : __x(__nv_fp8x2_##name(low).__x | unsigned(__nv_fp8x2_##name(high).__x) << 16) {}     \
        __LANEFOLD_BOTH explicit __nv_fp8x4_##name(float4 a) : __nv_fp8x4_##name(float2{a.x, a.y}, float2{a.z, a.w}) {} \
        __LANEFOLD_BOTH explicit __nv_fp8x4_##name(double4 a) : __nv_fp8x4_##name(double2{a.x, a.y}, double2{a.z, a.w}) {} \
        __LANEFOLD_BOTH explicit operator float4() const {                                         \
            __lanefold::fp8_format format(kind);                                                   \
            return {format.widen(__x), format.widen(__x >> 8), format.widen(__x >> 16), format.widen(__x >> 24)}; \
        }                                                                                          \
    };

__LANEFOLD_FP8(e4m3, __NV_E4M3)
__LANEFOLD_FP8(e5m2, __NV_E5M2)
