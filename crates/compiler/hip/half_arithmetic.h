// Arithmetic on the types in half.h. It is done on floats, whose extra bits make rounding twice harmless.

#pragma once

#define __LANEFOLD_PAIR_1(T2, name, single)                                                        \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 name(T2 a) { return {single(a.x), single(a.y)}; }
#define __LANEFOLD_PAIR_2(T2, name, single)                                                        \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 name(T2 a, T2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define __LANEFOLD_PAIR_3(T2, name, single)                                                        \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 name(T2 a, T2 b, T2 c) { return {single(a.x, b.x, c.x), single(a.y, b.y, c.y)}; }

#define __LANEFOLD_NARROW_OPERATOR(T, T2, name, op)                                                \
    __LANEFOLD_BOTH T __h##name(T a, T b) { return float(a) op float(b); }                         \
    __LANEFOLD_PAIR_2(T2, __h##name##2, __h##name)                                                 \
    __LANEFOLD_BOTH T operator op(T a, T b) { return __h##name(a, b); }                            \
    __LANEFOLD_BOTH T2 operator op(T2 a, T2 b) { return __h##name##2(a, b); }                      \
    __LANEFOLD_BOTH T &operator op##=(T &a, T b) { return a = a op b; }                            \
    __LANEFOLD_BOTH T2 &operator op##=(T2 &a, T2 b) { return a = a op b; }

// The `_rn` form is never fused with another operation, and `_sat` clamps to the range from 0 to 1.
#define __LANEFOLD_NARROW_VARIANTS(T, T2, name, op)                                                \
    __LANEFOLD_NARROW_OPERATOR(T, T2, name, op)                                                    \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T __h##name##_rn(T a, T b) { _Pragma("clang fp contract(off)") return float(a) op float(b); } \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T __h##name##_sat(T a, T b) { return __lanefold::within_unit(a op b); } \
    __LANEFOLD_PAIR_2(T2, __h##name##2_rn, __h##name##_rn)                                         \
    __LANEFOLD_PAIR_2(T2, __h##name##2_sat, __h##name##_sat)

#define __LANEFOLD_NARROW_STEP(T, op, one)                                                         \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T &operator op##op(T &a) { return a op##= one; }           \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T operator op##op(T &a, int) {                             \
        T old = a;                                                                                 \
        op##op a;                                                                                  \
        return old;                                                                                \
    }

// `holds` is written in the floats x and y.
#define __LANEFOLD_NARROW_TEST(T, T2, name, holds)                                                 \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool __h##name(T a, T b) {                                 \
        float x = a, y = b;                                                                        \
        return holds;                                                                              \
    }                                                                                              \
    __LANEFOLD_PAIR_2(T2, __h##name##2, __h##name)                                                 \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool __hb##name##2(T2 a, T2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH unsigned __h##name##2_mask(T2 a, T2 b) {                   \
        return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                  \
    }

// The form that ends in `u` also holds for NaN.
#define __LANEFOLD_NARROW_COMPARISON(T, T2, name, holds)                                           \
    __LANEFOLD_NARROW_TEST(T, T2, name, holds)                                                     \
    __LANEFOLD_NARROW_TEST(T, T2, name##u, holds || __builtin_isunordered(x, y))

// HIP negates a comparison of pairs, where CUDA asks for the opposite of both halves.
#ifdef __HIP__
#define __LANEFOLD_BY_DIALECT(cuda, hip) hip
#else
#define __LANEFOLD_BY_DIALECT(cuda, hip) cuda
#endif

// Of two zeros, -0 is the lesser. Two NaNs give the canonical one.
#define __LANEFOLD_NARROW_EXTREME(T, T2, one, name, op)                                            \
    __LANEFOLD_BOTH T __h##name(T a, T b) {                                                        \
        if (__heq(a, b)) return __ushort_as_##one(__##one##_as_ushort(a) op __##one##_as_ushort(b)); \
        return __hisnan(a) && __hisnan(b) ? __ushort_as_##one(0x7fff) : T(f##name##f(a, b));       \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T __h##name##_nan(T a, T b) {                              \
        return __hisnan(a) || __hisnan(b) ? __ushort_as_##one(0x7fff) : __h##name(a, b);           \
    }                                                                                              \
    __LANEFOLD_PAIR_2(T2, __h##name##2, __h##name)                                                 \
    __LANEFOLD_PAIR_2(T2, __h##name##2_nan, __h##name##_nan)

#define __LANEFOLD_NARROW_ARITHMETIC(T, T2, one)                                                   \
    __LANEFOLD_NARROW_VARIANTS(T, T2, add, +)                                                      \
    __LANEFOLD_NARROW_VARIANTS(T, T2, sub, -)                                                      \
    __LANEFOLD_NARROW_VARIANTS(T, T2, mul, *)                                                      \
    __LANEFOLD_NARROW_OPERATOR(T, T2, div, /)                                                      \
    __LANEFOLD_PAIR_2(T2, __h2div, __hdiv)                                                         \
    __LANEFOLD_NARROW_STEP(T, +, T(1.f))                                                           \
    __LANEFOLD_NARROW_STEP(T, -, T(1.f))                                                           \
    __LANEFOLD_NARROW_STEP(T2, +, T2(1.f, 1.f))                                                    \
    __LANEFOLD_NARROW_STEP(T2, -, T2(1.f, 1.f))                                                    \
    __LANEFOLD_BOTH T __hneg(T a) { return __ushort_as_##one(__##one##_as_ushort(a) ^ 0x8000); }   \
    __LANEFOLD_BOTH T __habs(T a) { return __ushort_as_##one(__##one##_as_ushort(a) & 0x7fff); }   \
    __LANEFOLD_PAIR_1(T2, __hneg2, __hneg)                                                         \
    __LANEFOLD_PAIR_1(T2, __habs2, __habs)                                                         \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T operator+(T a) { return a; }                             \
    __LANEFOLD_BOTH T operator-(T a) { return __hneg(a); }                                         \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 operator+(T2 a) { return a; }                           \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 operator-(T2 a) { return __hneg2(a); }                  \
    __LANEFOLD_NARROW_COMPARISON(T, T2, eq, x == y)                                                \
    __LANEFOLD_NARROW_COMPARISON(T, T2, ne, x < y || x > y)                                        \
    __LANEFOLD_NARROW_COMPARISON(T, T2, lt, x < y)                                                 \
    __LANEFOLD_NARROW_COMPARISON(T, T2, le, x <= y)                                                \
    __LANEFOLD_NARROW_COMPARISON(T, T2, gt, x > y)                                                 \
    __LANEFOLD_NARROW_COMPARISON(T, T2, ge, x >= y)                                                \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator==(T2 a, T2 b) { return __hbeq2(a, b); }      \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator<(T2 a, T2 b) { return __hblt2(a, b); }       \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator>(T2 a, T2 b) { return __hbgt2(a, b); }       \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator!=(T2 a, T2 b) { return __LANEFOLD_BY_DIALECT(__hbneu2(a, b), !(a == b)); } \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator<=(T2 a, T2 b) { return __LANEFOLD_BY_DIALECT(__hble2(a, b), !(a > b)); } \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH bool operator>=(T2 a, T2 b) { return __LANEFOLD_BY_DIALECT(__hbge2(a, b), !(a < b)); } \
    __LANEFOLD_BOTH bool __hisnan(T a) { return !__heq(a, a); }                                    \
    __LANEFOLD_PAIR_1(T2, __hisnan2, __hisnan)                                                     \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH auto __hisinf(T a) -> __LANEFOLD_BY_DIALECT(int, bool) {   \
        return (float(a) == INFINITY) - (float(a) == -INFINITY);                                   \
    }                                                                                              \
    __LANEFOLD_NARROW_EXTREME(T, T2, one, min, |)                                                  \
    __LANEFOLD_NARROW_EXTREME(T, T2, one, max, &)                                                  \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T __hfma_sat(T a, T b, T c) { return __lanefold::within_unit(__hfma(a, b, c)); } \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T __hfma_relu(T a, T b, T c) { return __hmax_nan(__hfma(a, b, c), T(0.f)); } \
    __LANEFOLD_PAIR_3(T2, __hfma2, __hfma)                                                         \
    __LANEFOLD_PAIR_3(T2, __hfma2_sat, __hfma_sat)                                                 \
    __LANEFOLD_PAIR_3(T2, __hfma2_relu, __hfma_relu)                                               \
    __LANEFOLD_YIELDING __LANEFOLD_BOTH T2 __hcmadd(T2 a, T2 b, T2 c) {                            \
        return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))}; \
    }

namespace __lanefold {
// NaN becomes 0.
__LANEFOLD_BOTH float within_unit(float x) { return x > 0 ? fminf(x, 1) : 0; }
}

// The product is exact, in a float or for the wide range of bfloat16 in a double. A plain sum could round to a tie that it is not.
__LANEFOLD_BOTH __half __hfma(__half a, __half b, __half c) {
#if defined __LANEFOLD_SM && __LANEFOLD_SM >= 53
    return __builtin_bit_cast(__half, __builtin_fmaf16(a.__value, b.__value, c.__value));
#else
    return __lanefold::odd_sum_of<uint32_t>(float(a) * float(b), float(c));
#endif
}

__LANEFOLD_BOTH __nv_bfloat16 __hfma(__nv_bfloat16 a, __nv_bfloat16 b, __nv_bfloat16 c) {
    return __lanefold::odd_sum(double(a) * double(b), c);
}

__LANEFOLD_NARROW_ARITHMETIC(__half, __half2, half)
__LANEFOLD_NARROW_ARITHMETIC(__nv_bfloat16, __nv_bfloat162, bfloat16)
