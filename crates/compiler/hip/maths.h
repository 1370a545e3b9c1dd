// The maths functions that C lacks.

#pragma once

#define __LANEFOLD_MATHS(T, f)                                                                     \
    __device__ __attribute__((const)) T __opencl_sinpi(T), __opencl_cospi(T);                      \
    __LANEFOLD_DEVICE T rcbrt##f(T x) { return 1 / cbrt##f(x); }                                   \
    __LANEFOLD_DEVICE T rhypot##f(T x, T y) { return 1 / hypot##f(x, y); }                         \
    __LANEFOLD_DEVICE T norm3d##f(T x, T y, T z) { return hypot##f(hypot##f(x, y), z); }           \
    __LANEFOLD_DEVICE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }               \
    __LANEFOLD_DEVICE T norm4d##f(T x, T y, T z, T w) { return hypot##f(norm3d##f(x, y, z), w); }  \
    __LANEFOLD_DEVICE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }       \
    __LANEFOLD_DEVICE T normcdf##f(T x) { return erfc##f(-x * T(M_SQRT1_2)) / 2; }                 \
    __LANEFOLD_DEVICE T sinpi##f(T x) { return __opencl_sinpi(x); }                                \
    __LANEFOLD_DEVICE T cospi##f(T x) { return __opencl_cospi(x); }                                \
    __LANEFOLD_DEVICE void sincospi##f(T x, T *sine, T *cosine) {                                  \
        *sine = sinpi##f(x);                                                                       \
        *cosine = cospi##f(x);                                                                     \
    }

__LANEFOLD_MATHS(float, f)
__LANEFOLD_MATHS(double, )

__LANEFOLD_BOTH double rsqrt(double x) { return 1 / sqrt(x); }

#ifdef __LANEFOLD_SM
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
__LANEFOLD_DEVICE float rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
__LANEFOLD_DEVICE float __fdividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
#else
__LANEFOLD_BOTH float rsqrtf(float x) { return 1 / sqrtf(x); }
__LANEFOLD_DEVICE float __fdividef(float x, float y) { return x / y; }
#endif

__LANEFOLD_BOTH float rsqrt(float x) { return rsqrtf(x); }
__LANEFOLD_DEVICE float sinpi(float x) { return sinpif(x); }
__LANEFOLD_DEVICE float cospi(float x) { return cospif(x); }
__LANEFOLD_DEVICE float exp10(float x) { return exp10f(x); }
__LANEFOLD_DEVICE void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__LANEFOLD_DEVICE float fdividef(float x, float y) { return x / y; }

// The fast forms. Only a GPU gains from being less exact.
#if defined __LANEFOLD_WAVE_SIZE || defined __LANEFOLD_SM
#define __LANEFOLD_FAST(name)                                                                      \
    __device__ __attribute__((const)) float __opencl_native_##name(float);                         \
    __LANEFOLD_DEVICE float __##name##f(float x) { return __opencl_native_##name(x); }
#else
#define __LANEFOLD_FAST(name) __LANEFOLD_DEVICE float __##name##f(float x) { return name##f(x); }
#endif

__LANEFOLD_FAST(cos)
__LANEFOLD_FAST(exp)
__LANEFOLD_FAST(exp10)
__LANEFOLD_FAST(exp2)
__LANEFOLD_FAST(log)
__LANEFOLD_FAST(log10)
__LANEFOLD_FAST(log2)
__LANEFOLD_FAST(sin)
__LANEFOLD_DEVICE float __tanf(float x) { return __sinf(x) / __cosf(x); }
__LANEFOLD_DEVICE float __tanhf(float x) { return tanhf(x); }
__LANEFOLD_DEVICE float __powf(float x, float y) { return powf(x, y); }
__LANEFOLD_DEVICE float __frsqrt_rn(float x) { return rsqrt(double(x)); }
__LANEFOLD_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

__LANEFOLD_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

// Each is rounded by itself, and never fused with another.
#define __LANEFOLD_ROUNDED(T, name, op)                                                            \
    __LANEFOLD_DEVICE T name##_rn(T x, T y) { _Pragma("clang fp contract(off)") return x op y; }
#define __LANEFOLD_ARITHMETIC(T, prefix, f)                                                        \
    __LANEFOLD_ROUNDED(T, prefix##add, +)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##sub, -)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##mul, *)                                                          \
    __LANEFOLD_ROUNDED(T, prefix##div, /)                                                          \
    __LANEFOLD_DEVICE T prefix##rcp_rn(T x) { return 1 / x; }                                      \
    __LANEFOLD_DEVICE T prefix##sqrt_rn(T x) { return sqrt##f(x); }                                \
    __LANEFOLD_DEVICE T __fma##f##_rn(T x, T y, T z) { return fma##f(x, y, z); }

__LANEFOLD_ARITHMETIC(float, __f, f)
__LANEFOLD_ARITHMETIC(double, __d, )

// `min` and `max` take any two numbers. As templates they yield to a program's own, and to the
// more special `std::min` and `std::max`.
namespace __lanefold {
template <class A, class B>
using if_numbers = typename only_if<(__is_arithmetic(A) || __is_enum(A)) && (__is_arithmetic(B) || __is_enum(B)),
                                A>::type;
}

#define __LANEFOLD_EXTREME(name, op)                                                               \
    template <class A, class B, class = __lanefold::if_numbers<A, B>>                                  \
    __LANEFOLD_BOTH constexpr auto name(A a, B b) -> decltype(a + b) {                             \
        decltype(a + b) x = a, y = b;                                                              \
        return y op x || x != x ? y : x;                                                           \
    }                                                                                              \
    __LANEFOLD_BOTH unsigned u##name(unsigned a, unsigned b) { return name(a, b); }                \
    __LANEFOLD_BOTH long long ll##name(long long a, long long b) { return name(a, b); }            \
    __LANEFOLD_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) {     \
        return name(a, b);                                                                         \
    }

__LANEFOLD_EXTREME(min, <)
__LANEFOLD_EXTREME(max, >)
