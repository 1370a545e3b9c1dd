// 16-bit floating-point numbers, alone and in pairs. Compilers of plain C++ read this too, if they have `_Float16`.

#pragma once

#include <math.h>

#include <type_traits>

#include "exact_sums.h"
#include "vectors.h"

#define __CUDA_FP16_TYPES_EXIST__
#define __CUDA_BF16_TYPES_EXIST__

struct alignas(2) __half_raw { unsigned short x; };
struct alignas(4) __half2_raw { unsigned short x, y; };
struct alignas(2) __nv_bfloat16_raw { unsigned short x; };
struct alignas(4) __nv_bfloat162_raw { unsigned short x, y; };

namespace __lanefold {

struct half_format {
    using storage = _Float16;
    static __LANEFOLD_BOTH float widen(storage x) { return x; }
    static __LANEFOLD_BOTH storage narrow(float x) { return x; }
};

struct bfloat_format {
    using storage = unsigned short;
    static __LANEFOLD_BOTH float widen(storage x) { return __builtin_bit_cast(float, unsigned(x) << 16); }

    static __LANEFOLD_BOTH storage narrow(float x) {
        unsigned bits = __builtin_bit_cast(unsigned, x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

// Rounds to an odd float if inexact, so that rounding further gives what rounding once would.
template <class N> __LANEFOLD_BOTH float to_odd(N number) {
    if constexpr (std::is_integral<N>::value && sizeof(N) == 8) {
        // A double would round it too, unless one odd bit stands for the lowest ones.
        bool is_long = fabs(double(number)) > double(1ll << 52);
        if (is_long && number & 0x7ff) number = (number & ~N(0x7ff)) | 0x800;
    }
    double x = number;
    float near = x;
    unsigned odd = (__builtin_bit_cast(unsigned, near) - (fabs(double(near)) > fabs(x))) | 1;
    return near == x || x != x ? near : __builtin_bit_cast(float, odd);
}

// Unlike a float, a 16-bit number saturates at the limits of a `char` or a `short`.
template <class Integer> __LANEFOLD_BOTH Integer clamped(float x) {
    if constexpr (sizeof(Integer) >= sizeof(int)) {
        return x;
    } else {
        constexpr int count = 1 << 8 * sizeof(Integer), least = Integer(-1) < 0 ? -count / 2 : 0;
        return x >= least + count ? least + count - 1 : x > least ? int(x) : x == x ? least : 0;
    }
}

template <class N> using if_number = typename only_if<std::is_arithmetic<N>::value, N>::type;
template <class N>
using if_short = typename only_if<std::is_integral<N>::value && sizeof(N) < sizeof(int) && !__is_same(N, bool), N>::type;
}

#ifdef __HIP_PLATFORM_AMD__
// AMD's pair takes a number for both of its halves.
#define __LANEFOLD_PAIR_OF_ONE(T2) \
    template <class N, class = __lanefold::if_number<N>> __LANEFOLD_BOTH explicit T2(N both) : x(both), y(both) {}
#else
#define __LANEFOLD_PAIR_OF_ONE(T2)
#endif

// `Other` is the other type of 16 bits.
#define __LANEFOLD_NARROW_TYPES(T, T2, format, Other)                                              \
    struct T {                                                                                     \
        format::storage __value;                                                                   \
        T() = default;                                                                             \
        __LANEFOLD_BOTH T(float x) : __value(format::narrow(x)) {}                                 \
        template <class N, class = __lanefold::if_number<N>> __LANEFOLD_BOTH T(N x) : T(__lanefold::to_odd(x)) {} \
        __LANEFOLD_BOTH constexpr T(const T##_raw &raw) : __value(__builtin_bit_cast(format::storage, raw.x)) {} \
        __LANEFOLD_BOTH explicit T(const Other &x);                                                \
        __LANEFOLD_BOTH operator float() const { return format::widen(__value); }                  \
        template <class N, class = __lanefold::if_short<N>> __LANEFOLD_BOTH operator N() const {   \
            return __lanefold::clamped<N>(format::widen(__value));                                 \
        }                                                                                          \
        __LANEFOLD_BOTH operator T##_raw() const { return {__builtin_bit_cast(unsigned short, __value)}; } \
        __LANEFOLD_BOTH operator T##_raw() const volatile {                                        \
            return {__builtin_bit_cast(unsigned short, format::storage(__value))};                 \
        }                                                                                          \
        template <int = 0> __LANEFOLD_BOTH volatile T &operator=(const T##_raw &raw) volatile {    \
            __value = T(raw).__value;                                                              \
            return *this;                                                                          \
        }                                                                                          \
        template <int = 0> __LANEFOLD_BOTH T &operator=(const T##_raw &raw) { return *this = T(raw); } \
    };                                                                                             \
    struct alignas(4) T2 {                                                                         \
        T x, y;                                                                                    \
        T2() = default;                                                                            \
        __LANEFOLD_PAIR_OF_ONE(T2)                                                                 \
        __LANEFOLD_BOTH constexpr T2(const T &x, const T &y) : x(x), y(y) {}                       \
        __LANEFOLD_BOTH constexpr T2(const T2##_raw &raw) : x(T##_raw{raw.x}), y(T##_raw{raw.y}) {} \
        __LANEFOLD_BOTH operator T2##_raw() const { return __builtin_bit_cast(T2##_raw, *this); }  \
    };

struct __nv_bfloat16;
__LANEFOLD_NARROW_TYPES(__half, __half2, __lanefold::half_format, __nv_bfloat16)
__LANEFOLD_NARROW_TYPES(__nv_bfloat16, __nv_bfloat162, __lanefold::bfloat_format, __half)
__LANEFOLD_BOTH __half::__half(const __nv_bfloat16 &x) : __half(float(x)) {}
__LANEFOLD_BOTH __nv_bfloat16::__nv_bfloat16(const __half &x) : __nv_bfloat16(float(x)) {}

#include "half_conversions.h"

#include "half_arithmetic.h"

#if defined __CUDACC__ || defined __HIPCC__
#include "half_functions.h"
#endif

using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
using nv_half = __half;
using nv_half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using __hip_bfloat16 = __nv_bfloat16;
using hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
using __hip_bfloat16_raw = __nv_bfloat16_raw;
using __hip_bfloat162_raw = __nv_bfloat162_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
