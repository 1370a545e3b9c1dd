// What only kernels can do with the types in half.h: the maths functions, and atomic sums.

#pragma once

namespace __lanefold {
template <class Bits, class T> __LANEFOLD_DEVICE T add_atomically(T *at, T value) {
    auto *word = reinterpret_cast<Bits *>(at);
    Bits assumed, old = __LANEFOLD_IN(load_n, word, __ATOMIC_RELAXED);
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __builtin_bit_cast(Bits, __builtin_bit_cast(T, assumed) + value));
    } while (old != assumed);
    return __builtin_bit_cast(T, old);
}
}

#define __LANEFOLD_NARROW_FUNCTION(T, T2, name, result)                                            \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T h##name(T a) {                                         \
        float x = a;                                                                               \
        return result;                                                                             \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T2 h2##name(T2 a) { return {h##name(a.x), h##name(a.y)}; }

#define __LANEFOLD_NARROW_FUNCTIONS(T, T2)                                                         \
    __LANEFOLD_NARROW_FUNCTION(T, T2, ceil, ceilf(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, cos, cosf(x))                                                \
    __LANEFOLD_NARROW_FUNCTION(T, T2, exp, expf(x))                                                \
    __LANEFOLD_NARROW_FUNCTION(T, T2, exp10, exp10f(x))                                            \
    __LANEFOLD_NARROW_FUNCTION(T, T2, exp2, exp2f(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, floor, floorf(x))                                            \
    __LANEFOLD_NARROW_FUNCTION(T, T2, log, logf(x))                                                \
    __LANEFOLD_NARROW_FUNCTION(T, T2, log10, log10f(x))                                            \
    __LANEFOLD_NARROW_FUNCTION(T, T2, log2, log2f(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, rcp, 1 / x)                                                  \
    __LANEFOLD_NARROW_FUNCTION(T, T2, rint, rintf(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, rsqrt, rsqrtf(x))                                            \
    __LANEFOLD_NARROW_FUNCTION(T, T2, sin, sinf(x))                                                \
    __LANEFOLD_NARROW_FUNCTION(T, T2, sqrt, sqrtf(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, tanh, tanhf(x))                                              \
    __LANEFOLD_NARROW_FUNCTION(T, T2, tanh_approx, tanhf(x))                                       \
    __LANEFOLD_NARROW_FUNCTION(T, T2, trunc, truncf(x))                                            \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T atomicAdd(T *at, T value) {                            \
        return __lanefold::add_atomically<unsigned short>(at, value);                              \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T2 atomicAdd(T2 *at, T2 value) {                         \
        return __lanefold::add_atomically<unsigned>(at, value);                                    \
    }                                                                                              \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T unsafeAtomicAdd(T *at, T value) { return atomicAdd(at, value); } \
    __LANEFOLD_YIELDING __LANEFOLD_DEVICE T2 unsafeAtomicAdd(T2 *at, T2 value) { return atomicAdd(at, value); }

__LANEFOLD_NARROW_FUNCTIONS(__half, __half2)
__LANEFOLD_NARROW_FUNCTIONS(__nv_bfloat16, __nv_bfloat162)
