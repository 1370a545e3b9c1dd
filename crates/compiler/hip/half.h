// 16-bit floating-point numbers, alone and in pairs. Arithmetic is done on floats, whose extra bits
// make rounding twice harmless.

#pragma once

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
__LANEFOLD_BOTH float to_odd(double x) {
    float near = x;
    unsigned bits = __builtin_bit_cast(unsigned, near);
    unsigned odd = (bits - (fabs(double(near)) > fabs(x))) | 1;
    return near == x || x != x ? near : __builtin_bit_cast(float, odd);
}
}

#define __LANEFOLD_PAIRWISE(T2, name, single)                                                      \
    __LANEFOLD_BOTH T2 name(T2 a, T2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }

#define __LANEFOLD_NARROW_OPERATOR(T, T2, name, op)                                                \
    __LANEFOLD_BOTH T __h##name(T a, T b) { return float(a) op float(b); }                         \
    __LANEFOLD_PAIRWISE(T2, __h##name##2, __h##name)                                               \
    __LANEFOLD_BOTH T operator op(T a, T b) { return __h##name(a, b); }                            \
    __LANEFOLD_BOTH T2 operator op(T2 a, T2 b) { return __h##name##2(a, b); }                      \
    __LANEFOLD_BOTH T &operator op##=(T &a, T b) { return a = a op b; }                            \
    __LANEFOLD_BOTH T2 &operator op##=(T2 &a, T2 b) { return a = a op b; }

#define __LANEFOLD_NARROW_COMPARISON(T, name, op)                                                  \
    __LANEFOLD_BOTH bool __h##name(T a, T b) { return float(a) op float(b); }

#define __LANEFOLD_NARROW_FUNCTION(T, T2, name)                                                    \
    __LANEFOLD_DEVICE T h##name(T a) { return name##f(a); }                                        \
    __LANEFOLD_DEVICE T2 h2##name(T2 a) { return {h##name(a.x), h##name(a.y)}; }

// `one` and `two` are how the names of conversions spell the types.
#define __LANEFOLD_NARROW_FLOAT(T, T2, format, one, two)                                           \
    struct T {                                                                                     \
        format::storage __value;                                                                   \
        T() = default;                                                                             \
        __LANEFOLD_BOTH T(float x) : __value(format::narrow(x)) {}                                 \
        template <class N, class = typename __lanefold::only_if<__is_arithmetic(N), N>::type>      \
        __LANEFOLD_BOTH T(N x) : T(__lanefold::to_odd(x)) {}                                       \
        __LANEFOLD_BOTH operator float() const { return format::widen(__value); }                  \
    };                                                                                             \
    struct alignas(4) T2 { T x, y; };                                                              \
    __LANEFOLD_BOTH T __float2##one(float x) { return x; }                                         \
    __LANEFOLD_BOTH T __float2##one##_rn(float x) { return x; }                                    \
    __LANEFOLD_BOTH T __double2##one(double x) { return x; }                                       \
    __LANEFOLD_BOTH T __int2##one##_rn(int x) { return x; }                                        \
    __LANEFOLD_BOTH float __##one##2float(T x) { return x; }                                       \
    __LANEFOLD_DEVICE int __##one##2int_rn(T x) { return __float2int_rn(x); }                      \
    __LANEFOLD_DEVICE int __##one##2int_rz(T x) { return __float2int_rz(x); }                      \
    __LANEFOLD_REINTERPRET(T, one, short, short)                                                   \
    __LANEFOLD_REINTERPRET(T, one, unsigned short, ushort)                                         \
    __LANEFOLD_BOTH T2 make_##two(T x, T y) { return {x, y}; }                                     \
    __LANEFOLD_BOTH T2 __halves2##two(T x, T y) { return {x, y}; }                                 \
    __LANEFOLD_BOTH T2 __##one##2##two(T x) { return {x, x}; }                                     \
    __LANEFOLD_BOTH T2 __float2##two##_rn(float x) { return {x, x}; }                              \
    __LANEFOLD_BOTH T2 __floats2##two##_rn(float x, float y) { return {x, y}; }                    \
    __LANEFOLD_BOTH T2 __float22##two##_rn(float2 a) { return {a.x, a.y}; }                        \
    __LANEFOLD_BOTH float2 __##two##2float2(T2 a) { return {a.x, a.y}; }                           \
    __LANEFOLD_BOTH T __low2##one(T2 a) { return a.x; }                                            \
    __LANEFOLD_BOTH T __high2##one(T2 a) { return a.y; }                                           \
    __LANEFOLD_BOTH float __low2float(T2 a) { return a.x; }                                        \
    __LANEFOLD_BOTH float __high2float(T2 a) { return a.y; }                                       \
    __LANEFOLD_NARROW_OPERATOR(T, T2, add, +)                                                      \
    __LANEFOLD_NARROW_OPERATOR(T, T2, sub, -)                                                      \
    __LANEFOLD_NARROW_OPERATOR(T, T2, mul, *)                                                      \
    __LANEFOLD_NARROW_OPERATOR(T, T2, div, /)                                                      \
    __LANEFOLD_NARROW_COMPARISON(T, eq, ==)                                                        \
    __LANEFOLD_NARROW_COMPARISON(T, lt, <)                                                         \
    __LANEFOLD_NARROW_COMPARISON(T, le, <=)                                                        \
    __LANEFOLD_NARROW_COMPARISON(T, gt, >)                                                         \
    __LANEFOLD_NARROW_COMPARISON(T, ge, >=)                                                        \
    __LANEFOLD_BOTH bool __hne(T a, T b) { return __hlt(a, b) || __hgt(a, b); }                    \
    __LANEFOLD_BOTH bool __hisnan(T a) { return !__heq(a, a); }                                    \
    __LANEFOLD_BOTH T __hneg(T a) { return -float(a); }                                            \
    __LANEFOLD_BOTH T operator-(T a) { return __hneg(a); }                                         \
    __LANEFOLD_BOTH T __habs(T a) { return fabsf(a); }                                             \
    __LANEFOLD_BOTH T __hmin(T a, T b) { return fminf(a, b); }                                     \
    __LANEFOLD_BOTH T __hmax(T a, T b) { return fmaxf(a, b); }                                     \
    __LANEFOLD_PAIRWISE(T2, __hmin2, __hmin)                                                       \
    __LANEFOLD_PAIRWISE(T2, __hmax2, __hmax)                                                       \
    __LANEFOLD_PAIRWISE(T2, __h2div, __hdiv)                                                       \
    __LANEFOLD_BOTH T __hfma(T a, T b, T c) { return double(a) * double(b) + double(c); }          \
    __LANEFOLD_BOTH T2 __hfma2(T2 a, T2 b, T2 c) {                                                 \
        return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                                     \
    }                                                                                              \
    __LANEFOLD_DEVICE T hrcp(T a) { return 1 / float(a); }                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, ceil)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, cos)                                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, exp)                                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, exp2)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, floor)                                                       \
    __LANEFOLD_NARROW_FUNCTION(T, T2, log)                                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, log2)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, rint)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, rsqrt)                                                       \
    __LANEFOLD_NARROW_FUNCTION(T, T2, sin)                                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, sqrt)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, tanh)                                                        \
    __LANEFOLD_NARROW_FUNCTION(T, T2, trunc)                                                       \
    __LANEFOLD_DEVICE T atomicAdd(T *at, T value) {                                                \
        auto *word = reinterpret_cast<unsigned short *>(at);                                       \
        unsigned short assumed, old = __atomic_load_n(word, __ATOMIC_RELAXED);                     \
        do {                                                                                       \
            assumed = old;                                                                         \
            old = atomicCAS(word, assumed, __##one##_as_ushort(__ushort_as_##one(assumed) + value)); \
        } while (old != assumed);                                                                  \
        return __ushort_as_##one(old);                                                             \
    }

__LANEFOLD_NARROW_FLOAT(__half, __half2, __lanefold::half_format, half, half2)
__LANEFOLD_NARROW_FLOAT(__nv_bfloat16, __nv_bfloat162, __lanefold::bfloat_format, bfloat16, bfloat162)

using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
