// The simpler maths functions that C lacks, and the fast forms.

#pragma once

// For host code. The C library has these only in its newer releases.
#if __GLIBC__ * 100 + __GLIBC_MINOR__ < 241
inline double sinpi(double x) {
    double rest = remainder(x, 2), mirrored = fabs(rest) > 0.5 ? copysign(1, rest) - rest : rest;
    return mirrored == 0 ? copysign(0, x) : double(sinl(mirrored * M_PIl));
}

inline double cospi(double x) { return double(sinl((0.5L - fabs(remainder(x, 2))) * M_PIl)); }
inline float sinpif(float x) { return sinpi(x); }
inline float cospif(float x) { return cospi(x); }
#endif

#if __GLIBC__ * 100 + __GLIBC_MINOR__ < 242
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
#endif

__LANEFOLD_BOTH void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
__LANEFOLD_BOTH void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
__LANEFOLD_DEVICE double rsqrt(double x) { return 1 / sqrt(x); }

#ifdef __LANEFOLD_SM
__LANEFOLD_DEVICE float rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
__LANEFOLD_DEVICE float __fdividef(float x, float y) { return __nvvm_div_approx_f(x, y); }
#else
__LANEFOLD_DEVICE float rsqrtf(float x) { return 1 / sqrtf(x); }
__LANEFOLD_DEVICE float __fdividef(float x, float y) { return x / y; }
#endif

__LANEFOLD_BOTH float rsqrt(float x) { return rsqrtf(x); }
__LANEFOLD_BOTH float sinpi(float x) { return sinpif(x); }
__LANEFOLD_BOTH float cospi(float x) { return cospif(x); }
__LANEFOLD_BOTH float exp10(float x) { return exp10f(x); }
__LANEFOLD_BOTH void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__LANEFOLD_YIELDING __LANEFOLD_BOTH void sincospi(float x, float *sine, float *cosine) { sincospif(x, sine, cosine); }
__LANEFOLD_DEVICE float fdividef(float x, float y) { return x / y; }
__LANEFOLD_YIELDING __LANEFOLD_DEVICE double fdivide(double x, double y) { return x / y; }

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
__LANEFOLD_DEVICE float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

__LANEFOLD_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

// `min` and `max` take any two numbers. As templates they yield to a program's own, and to the
// more special `std::min` and `std::max`.
namespace __lanefold {
template <class A, class B>
using if_numbers = typename only_if<(__is_arithmetic(A) || __is_enum(A)) && (__is_arithmetic(B) || __is_enum(B)),
                                A>::type;
}

#define __LANEFOLD_EXTREME(name, op)                                                               \
    template <class A, class B, class = __lanefold::if_numbers<A, B>>                              \
    __LANEFOLD_BOTH constexpr auto name(A a, B b) -> decltype(a + b) {                             \
        decltype(a + b) x = a, y = b;                                                              \
        if constexpr (__is_same(decltype(x), float)) return __builtin_f##name##f(x, y);            \
        else if constexpr (__is_same(decltype(x), double)) return __builtin_f##name(x, y);         \
        else return y op x || x != x ? y : x;                                                      \
    }                                                                                              \
    __LANEFOLD_BOTH unsigned u##name(unsigned a, unsigned b) { return name(a, b); }                \
    __LANEFOLD_BOTH long long ll##name(long long a, long long b) { return name(a, b); }            \
    __LANEFOLD_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) {     \
        return name(a, b);                                                                         \
    }

__LANEFOLD_EXTREME(min, <)
__LANEFOLD_EXTREME(max, >)
